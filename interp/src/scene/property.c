/* Blended values other than poses. A property is blended when it is read, so one that is not read
 * costs nothing. */
#include <truespin/property.h>

#include "internal.h"

#include "base/scalar.h"

/* One property. Index 0 of the array is never used, so that 0 can end a linked list. */
struct property {
    tsp_value from, to;
    uint64_t set_tick, cut_tick;
    uint32_t generation; /* odd while in use */
    uint32_t node;
    uint32_t next;     /* the next property of the same node, or the next free one */
    uint32_t previous; /* 0 for the first of the node */
    tsp_property_kind kind;
};

static property *find_property(const tsp_scene *scene, tsp_property_id id) {
    bool exists = id.index < scene->property_count && id.generation % 2 == 1 &&
                  scene->properties[id.index].generation == id.generation;
    return exists ? &scene->properties[id.index] : NULL;
}

static tsp_result check_value(tsp_property_kind kind, tsp_value value) {
    static const int floats[] = {[TSP_PROPERTY_FLOAT] = 1,
                                 [TSP_PROPERTY_VECTOR] = 3,
                                 [TSP_PROPERTY_COLOR] = 4,
                                 [TSP_PROPERTY_ANGLE] = 1,
                                 [TSP_PROPERTY_STEPPED] = 0};
    float parts[4];
    memcpy(parts, &value, sizeof parts);
    return tspi_check_floats("a property's value", parts, floats[kind]);
}

static tsp_result refuse_missing(tsp_property_id id) {
    return REFUSE(TSP_STALE_ID,
                  "property %u (generation %u) is not in this scene: it or its node was destroyed, "
                  "or it was never made",
                  id.index, id.generation);
}

tsp_result tsp_property_create(tsp_scene *scene, tsp_node_id node, tsp_property_kind kind,
                               tsp_value value, tsp_property_id *id) {
    TRY(require_node_or_world(scene, "node", node));
    TRY(tsp_require_range(NULL, "a property's kind", kind, 0, TSP_PROPERTY_STEPPED));
    TRY(check_value(kind, value));
    TRY(require_columns(scene, node.index ? HAS_PROPERTIES : 0));
    uint32_t index = scene->free_property;
    if (index) {
        scene->free_property = scene->properties[index].next;
    } else {
        index = scene->property_count ? scene->property_count : 1;
        if (!RESERVE(&scene->host, scene->properties, scene->property_capacity, index + 1)) {
            return FAIL_NO_MEMORY(NULL);
        }
        scene->property_count = index + 1;
    }
    property *made = &scene->properties[index];
    *made = (property){.from = value,
                       .to = value,
                       .set_tick = scene->new_ticks,
                       .cut_tick = scene->new_ticks,
                       .generation = made->generation + 1,
                       .node = node.index,
                       .kind = kind};
    if (node.index) {
        made->next = scene->nodes.first_property[node.index];
        scene->nodes.first_property[node.index] = index;
        scene->properties[made->next].previous = index;
    }
    *id = (tsp_property_id){index, made->generation};
    return TSP_OK;
}

static void free_property(tsp_scene *scene, uint32_t index) {
    property *freed = &scene->properties[index];
    if (freed->node) {
        *(freed->previous ? &scene->properties[freed->previous].next
                          : &scene->nodes.first_property[freed->node]) = freed->next;
        scene->properties[freed->next].previous = freed->previous;
    }
    freed->generation++;
    freed->next = scene->free_property;
    scene->free_property = index;
}

tsp_result tsp_property_destroy(tsp_scene *scene, tsp_property_id id) {
    if (!find_property(scene, id)) {
        return refuse_missing(id);
    }
    free_property(scene, id.index);
    return TSP_OK;
}

void tspi_properties_destroy(tsp_scene *scene, uint32_t slot) {
    while (scene->nodes.first_property && scene->nodes.first_property[slot]) {
        free_property(scene, scene->nodes.first_property[slot]);
    }
}

void tspi_properties_cut(tsp_scene *scene, uint32_t slot) {
    for (uint32_t index = scene->nodes.first_property ? scene->nodes.first_property[slot] : 0;
         index; index = scene->properties[index].next) {
        scene->properties[index].cut_tick = scene->new_ticks;
    }
}

tsp_result tspi_properties_copy(tsp_scene *copy, const tsp_scene *scene) {
    if (!RESERVE(&copy->host, copy->properties, copy->property_capacity, scene->property_count)) {
        return FAIL_NO_MEMORY(NULL);
    }
    if (scene->property_count) {
        memcpy(copy->properties, scene->properties, scene->property_count * sizeof(property));
    }
    return TSP_OK;
}

tsp_result tsp_property_set(tsp_scene *scene, tsp_property_id id, tsp_value value) {
    property *found = find_property(scene, id);
    if (!found) {
        return refuse_missing(id);
    }
    TRY_ABOUT(check_value(found->kind, value), "property %u", id.index);
    if (!scene->in_tick) {
        found->cut_tick = scene->new_ticks;
    } else if (found->set_tick != scene->new_ticks) {
        found->from = found->to;
        found->set_tick = scene->new_ticks;
    }
    found->to = value;
    return TSP_OK;
}

tsp_result tsp_property_cut(tsp_scene *scene, tsp_property_id id) {
    property *found = find_property(scene, id);
    if (!found) {
        return refuse_missing(id);
    }
    found->cut_tick = scene->new_ticks;
    return TSP_OK;
}

tsp_value tsp_property_latest(const tsp_scene *scene, tsp_property_id id) {
    const property *found = find_property(scene, id);
    return found ? found->to : (tsp_value){.color = {0, 0, 0, 0}};
}

static float mix(float from, float to, float s) {
    return from * (1 - s) + to * s;
}

static tsp_value blend(tsp_property_kind kind, tsp_value from, tsp_value to, float s) {
    const float turn = (float)TSP_TAU;
    switch (kind) {
    case TSP_PROPERTY_FLOAT:
        return (tsp_value){.number = mix(from.number, to.number, s)};
    case TSP_PROPERTY_VECTOR:
        return (tsp_value){.vector = tsp_vec3_lerp(from.vector, to.vector, s)};
    case TSP_PROPERTY_ANGLE: {
        float left = remainderf(to.number - from.number, turn) * (1 - s);
        return (tsp_value){.number = remainderf(to.number - left, turn)};
    }
    case TSP_PROPERTY_COLOR: {
        tsp_color a = from.color;
        tsp_color b = to.color;
        float opacity = mix(a.a, b.a, s);
        float share = opacity > 0 ? clamp(b.a * s / opacity, 0, 1) : s;
        return (tsp_value){
            .color = {mix(a.r, b.r, share), mix(a.g, b.g, share), mix(a.b, b.b, share), opacity}};
    }
    default:
        return s < 1 ? from : to;
    }
}

tsp_value tsp_property_drawn(const tsp_scene *scene, tsp_property_id id) {
    const property *found = find_property(scene, id);
    if (!found) {
        return tsp_property_latest(scene, id);
    }
    bool blended = found->set_tick == scene->new_ticks && found->cut_tick != scene->new_ticks &&
                   mode_of(scene, found->node) != TSP_MODE_OFF;
    return blend(found->kind, blended ? found->from : found->to, found->to,
                 blended ? scene->fraction : 1);
}
