/* A triple buffer of scenes, and a fourth that the drawing thread holds. */
#include <truespin/relay.h>

#include "store.h"

#include <stdatomic.h>

/* Set beside the index of the middle parcel until it is taken. */
#define FRESH 4U

typedef struct parcel {
    tsp_scene *scene;
    double time;
    uint64_t number;     /* of the publication, from 1 */
    uint64_t *jumped_in; /* by slot: the publication in which the node last jumped */
    size_t jump_capacity;
} parcel;

struct tsp_relay {
    tsp_host host;
    parcel parcels[3];
    atomic_uint middle;
    /* The simulation thread's. */
    parcel source;
    unsigned back;
    /* The drawing thread's. */
    parcel shown;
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
    tsp_scene_def def = {.host = scene->host};
    tsp_result result = tsp_scene_create(&def, &made->shown.scene, error);
    for (int i = 0; i < 3 && result == TSP_OK; i++) {
        result = tsp_scene_create(&def, &made->parcels[i].scene, error);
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
        const parcel *each = i < 3 ? &relay->parcels[i] : &relay->shown;
        tsp_scene_destroy(each->scene);
        tsp_release(&host, each->jumped_in);
    }
    tsp_release(&host, relay->source.jumped_in);
    tsp_release(&host, relay);
}

tsp_result tsp_relay_publish(tsp_relay *relay, double time) {
    parcel *source = &relay->source;
    parcel *back = &relay->parcels[relay->back];
    tsp_scene *scene = source->scene;
    if (scene->in_tick) {
        return TSP_WRONG_STATE;
    }
    if (!RESERVE(&relay->host, source->jumped_in, source->jump_capacity, scene->capacity) ||
        !RESERVE(&relay->host, back->jumped_in, back->jump_capacity, scene->capacity)) {
        return TSP_NO_MEMORY;
    }
    tspi_scene_close_frame(scene);
    TRY(tspi_scene_copy(back->scene, scene));
    back->time = time;
    back->number = ++source->number;
    FOR_MARKED (scene, place) {
        if (scene->at.flags[scene->at.listed[place]] & JUMPED) {
            source->jumped_in[scene->at.listed[place]] = source->number;
        }
    }
    memcpy(back->jumped_in, source->jumped_in, scene->slot_count * sizeof *back->jumped_in);
    relay->back = atomic_exchange(&relay->middle, relay->back | FRESH) & ~FRESH;

    /* A frame on this side keeps the matrices of idle nodes right for later copies. */
    tsp_scene_update(scene, 1);
    tspi_scene_close_frame(scene);
    return TSP_OK;
}

/* Makes a new copy go on from the last frame of the old one. */
static void hand_over(const parcel *old, const parcel *fresh) {
    const tsp_scene *before = old->scene;
    tsp_scene *scene = fresh->scene;
    tsp_vec3 shift = origin_shift(before->origin, scene->origin);
    for (uint32_t slot = 1; slot < scene->slot_count; slot++) {
        bool known = slot < before->slot_count;
        if (!known || before->at.generation[slot] != scene->at.generation[slot] ||
            fresh->jumped_in[slot] > old->number) {
            mark(scene, slot, scene->at.generation[slot] % 2 ? JUMPED : 0);
        } else if (before->at.traits[slot] != scene->at.traits[slot] ||
                   memcmp((const char *)&before->at.matrices[slot],
                          (const char *)&scene->at.matrices[slot], sizeof(tsp_mat4)) != 0) {
            enlist(scene, slot);
        }
        if (known && scene->at.previous) {
            scene->at.previous[slot] = before->at.matrices[slot];
            shift_matrix(&scene->at.previous[slot], shift);
        }
    }
    scene->shown_time = before->shown_time;
}

tsp_relayed tsp_relay_take(tsp_relay *relay) {
    if (atomic_load(&relay->middle) & FRESH) {
        relay->front = atomic_exchange(&relay->middle, relay->front) & ~FRESH;
        parcel fresh = relay->parcels[relay->front];
        hand_over(&relay->shown, &fresh);
        relay->parcels[relay->front] = relay->shown;
        relay->shown = fresh;
    }
    return (tsp_relayed){relay->shown.number ? relay->shown.scene : NULL, relay->shown.time};
}
