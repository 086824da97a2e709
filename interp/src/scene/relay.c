/* Hands ticks to a drawing thread, through a triple buffer of scenes. The drawing thread holds a
 * fourth scene. */
#include <truespin/relay.h>

#include "internal.h"

#include <stdatomic.h>

/* A flag beside the index of the middle buffer. It is set from publishing until the buffer is
 * taken. */
#define FRESH 4U

/* One published copy of the scene. */
typedef struct scene_buffer {
    tsp_scene *scene;
    double time;
    uint64_t number;     /* of the publication, from 1 */
    uint64_t *jumped_in; /* by slot: the publication in which the node last jumped */
    size_t jump_capacity;
} scene_buffer;

struct tsp_relay {
    tsp_host host;
    scene_buffer buffers[3];
    atomic_uint middle;
    /* Only the simulation thread uses these. */
    scene_buffer source;
    unsigned back;
    /* Only the drawing thread uses these. */
    scene_buffer shown;
    unsigned front;
};

tsp_result tsp_relay_create(tsp_scene *scene, tsp_relay **relay, tsp_error *error) {
    tsp_relay *made = tsp_allocate(&scene->host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = scene->host;
    made->source.scene = scene;
    made->back = 1;
    made->front = 2;
    atomic_init(&made->middle, 0);
    tsp_scene_def def = {.stamp = STAMP(tsp_scene_def), .host = scene->host};
    /* The simulation thread may be using the host's threads while a copy is drawn. */
    def.host.parallel_for = NULL;
    tsp_result result = tsp_scene_create(&def, &made->shown.scene, error);
    for (int i = 0; i < 3 && result == TSP_OK; i++) {
        result = tsp_scene_create(&def, &made->buffers[i].scene, error);
    }
    if (result != TSP_OK) {
        tsp_relay_destroy(made);
        return result;
    }
    *relay = made;
    return TSP_OK;
}

void tsp_relay_destroy(tsp_relay *relay) {
    if (!relay) {
        return;
    }
    tsp_host host = relay->host;
    for (int i = 0; i <= 3; i++) {
        const scene_buffer *each = i < 3 ? &relay->buffers[i] : &relay->shown;
        tsp_scene_destroy(each->scene);
        tsp_release(&host, each->jumped_in);
    }
    tsp_release(&host, relay->source.jumped_in);
    tsp_release(&host, relay);
}

tsp_result tsp_relay_publish(tsp_relay *relay, double time) {
    scene_buffer *source = &relay->source;
    scene_buffer *back = &relay->buffers[relay->back];
    tsp_scene *scene = source->scene;
    TRY(require_outside_tick(scene, __func__));
    if (!RESERVE(&relay->host, source->jumped_in, source->jump_capacity, scene->capacity) ||
        !RESERVE(&relay->host, back->jumped_in, back->jump_capacity, scene->capacity)) {
        return FAIL_NO_MEMORY(NULL);
    }
    tspi_scene_close_frame(scene);
    TRY(tspi_properties_copy(back->scene, scene));
    TRY(tspi_scene_copy(back->scene, scene));
    back->time = time;
    back->number = ++source->number;
    FOR_MARKED (scene, list_index) {
        if (scene->nodes.flags[scene->nodes.active[list_index]] & JUMPED) {
            source->jumped_in[scene->nodes.active[list_index]] = source->number;
        }
    }
    memcpy(back->jumped_in, source->jumped_in, scene->slot_count * sizeof *back->jumped_in);
    relay->back = atomic_exchange(&relay->middle, relay->back | FRESH) & ~FRESH;

    /* Draw a frame on this side too, so that later copies hold the right matrices for nodes that
     * have stopped. */
    tsp_scene_update(scene, 1);
    tspi_scene_close_frame(scene);
    return TSP_OK;
}

/* Marks what differs between the last frame of the old copy and the new copy, and gives the new one
 * its previous matrices, so that frames follow on from each other. */
static void continue_from(const scene_buffer *old, const scene_buffer *fresh) {
    const tsp_scene *before = old->scene;
    tsp_scene *scene = fresh->scene;
    tsp_vec3 shift = origin_shift(before->origin, scene->origin);
    for (uint32_t slot = 1; slot < scene->slot_count; slot++) {
        bool known = slot < before->slot_count;
        if (!known || before->nodes.generation[slot] != scene->nodes.generation[slot] ||
            fresh->jumped_in[slot] > old->number) {
            mark(scene, slot, scene->nodes.generation[slot] % 2 ? JUMPED : 0);
        } else if (before->nodes.traits[slot] != scene->nodes.traits[slot] ||
                   memcmp((const char *)&before->nodes.matrices[slot],
                          (const char *)&scene->nodes.matrices[slot], sizeof(tsp_mat4)) != 0) {
            activate(scene, slot);
        }
        if (known && scene->nodes.previous) {
            scene->nodes.previous[slot] = before->nodes.matrices[slot];
            shift_matrix(&scene->nodes.previous[slot], shift);
        }
    }
    scene->shown_time = before->shown_time;
}

tsp_relayed tsp_relay_take(tsp_relay *relay) {
    if (atomic_load(&relay->middle) & FRESH) {
        relay->front = atomic_exchange(&relay->middle, relay->front) & ~FRESH;
        scene_buffer fresh = relay->buffers[relay->front];
        continue_from(&relay->shown, &fresh);
        relay->buffers[relay->front] = relay->shown;
        relay->shown = fresh;
    }
    return (tsp_relayed){relay->shown.number ? relay->shown.scene : NULL, relay->shown.time};
}
