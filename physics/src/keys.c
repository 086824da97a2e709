/* Gives bodies' nodes keys inside the tick, where a curve between its ends would stray.
 *
 * Each awake body's sample is logged at the end of each step and at the instant of each impact, and
 * a jointed one's after each substep. When the tick ends, the scene keeps those that the node
 * needs. The simulation reads none of it.
 */
#include "stages.h"

#include "base/key_budget.h"

enum {
    /* In a chain of jointed bodies, the errors of this many links each way are allowed for. */
    MOST_LINKS = 16,
    MOST_EXTRA_KEYS = TSP_MAX_TICK_KEYS - MOST_STEP_KEYS
};

static bool makes_keys(const tsp_world *world) {
    return world->def.scene && world->def.key_tolerance > 0;
}

/* A body's latest item in this tick's log, or NULL. */
static logged_key *last_logged(const tsp_world *world, uint32_t index) {
    uint32_t at = world->bodies[index].last_key;
    return at < world->key_log.count && world->key_log.items[at].body == index
               ? &world->key_log.items[at]
               : NULL;
}

/* Adds an item to the log for the caller to fill in, or returns NULL if memory runs out. */
static inline logged_key *add_to_log(tsp_world *world, uint32_t index, uint32_t parent) {
    if (!RESERVE_ONE(world, world->key_log)) {
        return NULL;
    }
    const logged_key *last = last_logged(world, index);
    logged_key *added = &world->key_log.items[world->key_log.count];
    added->body = index;
    added->parent = parent;
    added->back = last ? (uint32_t)(added - last) : 0;
    world->bodies[index].last_key = (uint32_t)world->key_log.count++;
    return added;
}

/* The number of steps from one logged step to the next. */
static uint32_t step_stride(const tsp_world *world) {
    return 1 + (world->step.count - 1) / MOST_STEP_KEYS;
}

static float step_fraction(const tsp_world *world, uint32_t steps) {
    return (float)steps / (float)world->step.count;
}

static inline void log_body(tsp_world *world, uint32_t index, uint32_t parent, float fraction,
                            key_kind kind) {
    logged_key *added = add_to_log(world, index, parent);
    if (added) {
        added->kind = kind;
        added->key.fraction = fraction;
        tspi_sample_body(world, index, &world->rigids[index], parent, &world->rigids[parent],
                         &added->key.sample);
    }
}

void tspi_begin_keys(tsp_world *world) {
    world->key_log.count = 0;
    if (world->def.scene) {
        world->key_origin = tsp_scene_origin(world->def.scene);
    }
}

void tspi_log_step(tsp_world *world) {
    uint32_t steps = world->step.index + 1;
    if (!makes_keys(world) || steps == world->step.count || steps % step_stride(world) != 0) {
        return;
    }
    float fraction = step_fraction(world, steps);
    for (uint32_t i = 0; i < world->awake_count; i++) {
        const body *self = &world->bodies[world->awake[i]];
        uint32_t parent = parent_body_of(world, self);
        log_body(world, world->awake[i], parent, fraction, KEY_OF_STEP);
        /* If its joint breaks later in the tick, its keys must be in the world's frame. */
        if (parent) {
            log_body(world, world->awake[i], 0, fraction, KEY_OF_STEP);
        }
    }
}

/* A body `seconds` into the substep, had nothing stopped it. */
static tsp_rigid moved_freely(const tsp_world *world, uint32_t index, double seconds) {
    tsp_rigid later = world->rigids[index];
    if (is_active(world, index)) {
        later.velocity = world->bodies[index].next_velocity;
        later.spin = world->bodies[index].next_spin;
        later.position = dv_add_scaled(later.position, later.velocity, seconds);
        tspi_integrate_rotation(&later, seconds);
    }
    return later;
}

static float tick_fraction(const tsp_world *world, double time) {
    return (float)dclamp((time - world->step.tick_time) / world->step.tick_seconds, 0, 1);
}

/* A chain's nodes are children of each other, so their errors add up along it. One that swings fast
 * enough to need substeps also needs their keys. */
void tspi_log_substep(tsp_world *world) {
    for (uint32_t i = 0; makes_keys(world) && world->live_joints && i < world->awake_count; i++) {
        uint32_t index = world->awake[i];
        const body *self = &world->bodies[index];
        uint32_t parent = parent_body_of(world, self);
        if (self->jointed && !self->paused && !is_out_of_phase(world, parent)) {
            log_body(world, index, parent, tick_fraction(world, world->substep_time),
                     KEY_OF_SUBSTEP);
        }
    }
}

/* What a struck body hangs from gets the key too, since its node carries the struck one's. */
void tspi_log_impact(tsp_world *world, uint32_t index, double seconds) {
    float fraction = tick_fraction(world, world->substep_time + seconds);
    for (int link = 0; link < MOST_LINKS && makes_keys(world); link++) {
        uint32_t parent = parent_body_of(world, &world->bodies[index]);
        if (world->bodies[index].kind != TSP_BODY_DYNAMIC || is_out_of_phase(world, parent)) {
            return;
        }
        /* Only a substep's first impact counts, as the body does not move freely after it. */
        logged_key *item = last_logged(world, index);
        if (!item || item->kind != KEY_OF_IMPACT ||
            item->key.fraction < tick_fraction(world, world->substep_time)) {
            item = add_to_log(world, index, parent);
        } else if (item->key.fraction <= fraction) {
            item = NULL;
        }
        if (item) {
            tsp_rigid own = moved_freely(world, index, seconds);
            tsp_rigid frame = moved_freely(world, parent, seconds);
            item->kind = KEY_OF_IMPACT;
            item->key.fraction = fraction;
            tspi_sample_body(world, index, &own, parent, &frame, &item->key.sample);
            item->key.sample.known &= TSP_KNOWN_VELOCITY | TSP_KNOWN_ANGULAR_VELOCITY;
        }
        index = parent;
    }
}

/* Finds how long a chain of nodes each awake body is in, and how far it swings those under it. */
static void measure_chains(tsp_world *world) {
    for (uint32_t i = 0; i < world->awake_count; i++) {
        body *self = &world->bodies[world->awake[i]];
        self->lever = (float)(self->reach + dv_length(self->pivot));
        self->links_above = self->links_below = 0;
    }
    for (uint32_t i = 0; world->live_joints > 0 && i < world->awake_count; i++) {
        body *self = &world->bodies[world->awake[i]];
        for (uint32_t up = parent_body_of(world, self);
             is_active(world, up) && self->links_above < MOST_LINKS;
             up = parent_body_of(world, &world->bodies[up])) {
            body *above = &world->bodies[up];
            double apart = dv_distance(rigid_point(&world->rigids[up], above->pivot),
                                       world->rigids[world->awake[i]].position);
            above->lever = at_least(above->lever, (float)(apart + self->reach));
            if (++self->links_above > above->links_below) {
                above->links_below = self->links_above;
            }
        }
    }
}

/* The key just after an impact. The solver brings a body to the surface only at the end of the
 * substep, so from the impact on it is drawn going straight to its next key. */
static tsp_tick_key after_impact(const tsp_tick_key *impact, const tsp_tick_key *next,
                                 double tick_seconds) {
    tsp_tick_key after = *impact;
    tsp_vec3 way = tsp_vec3_sub(next->sample.pose.position, impact->sample.pose.position);
    after.sample.velocity =
        tsp_vec3_scale(way, (float)(1 / ((next->fraction - impact->fraction) * tick_seconds)));
    after.sample.angular_velocity = next->sample.angular_velocity;
    return after;
}

/* Puts a body's logged keys before `end`, which holds its sample at the tick's end. Returns the
 * first of them. */
static tsp_tick_key *gather_keys(const tsp_world *world, uint32_t index, tsp_tick_key *end) {
    const float SAME_INSTANT = 1e-3F;
    uint32_t parent = parent_body_of(world, &world->bodies[index]);
    tsp_tick_key *first = end;
    int extra_keys = 0;
    for (const logged_key *item = last_logged(world, index); item;
         item = item->back ? item - item->back : NULL) {
        if (item->parent != parent) {
            continue;
        }
        if (item->kind != KEY_OF_STEP) {
            if (extra_keys + 2 > MOST_EXTRA_KEYS ||
                first->fraction - item->key.fraction < SAME_INSTANT) {
                continue;
            }
            extra_keys++;
        }
        if (item->kind == KEY_OF_IMPACT) {
            extra_keys++;
            first[-1] = after_impact(&item->key, first, world->step.tick_seconds);
            first--;
        }
        *--first = item->key;
        first->fraction = at_most(first->fraction, first[1].fraction);
    }
    return first;
}

/* A body that woke in this tick was at rest in the steps before `first`. Adds their keys, and
 * returns the new first. Its node must not have been written yet. */
static tsp_tick_key *add_resting_keys(const tsp_world *world, const body *self,
                                      tsp_tick_key *first) {
    uint32_t stride = step_stride(world);
    if (step_fraction(world, stride) >= first->fraction) {
        return first;
    }
    tsp_sample rest = tsp_node_sample(world->def.scene, self->driven_node);
    if (tsp_vec3_length(rest.velocity) + tsp_vec3_length(rest.angular_velocity) > 0 ||
        self->parented != (parent_body_of(world, self) != 0)) {
        return first;
    }
    for (uint32_t steps = (world->step.count - 1) / stride * stride; steps > 0; steps -= stride) {
        if (step_fraction(world, steps) < first->fraction) {
            *--first = (tsp_tick_key){step_fraction(world, steps), rest};
        }
    }
    return first;
}

static void write_with_keys(tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    uint32_t parent = parent_body_of(world, self);
    tsp_tick_key keys[TSP_MAX_TICK_KEYS + 1];
    tsp_tick_key *end = &keys[TSP_MAX_TICK_KEYS];
    end->fraction = 1;
    const logged_key *last = last_logged(world, index);
    if (last && last->kind == KEY_OF_IMPACT) {
        tspi_sample_body(world, index, &world->rigids[index], parent, &world->rigids[parent],
                         &end->sample);
    }
    tsp_tick_key *first = add_resting_keys(world, self, gather_keys(world, index, end));
    tspi_write_node(world, index, NODE_MOVES);
    if (first < end && self->driven_node.generation) {
        float share = 1 / (float)(1 + self->links_above + self->links_below);
        float distance = share * KEY_DISTANCE_SHARE * world->def.key_tolerance;
        float angle = at_most(distance / self->lever, share * BODY_KEY_ANGLE);
        tsp_tick_keys steps = {first, (size_t)(end - first)};
        tsp_world_note_result(
            world, tsp_node_fit_keys(world->def.scene, self->driven_node, steps, distance, angle));
    }
}

void tspi_write_nodes(tsp_world *world) {
    /* If an observer has shifted the origin, the log is in two frames, and of no use. */
    bool keyed = makes_keys(world) && (world->step.count > 1 || world->key_log.count > 0) &&
                 dv_distance(world->key_origin, tsp_scene_origin(world->def.scene)) == 0;
    if (keyed) {
        measure_chains(world);
    }
    for (uint32_t i = 0; i < world->awake_count; i++) {
        if (keyed) {
            write_with_keys(world, world->awake[i]);
        } else {
            tspi_write_node(world, world->awake[i], NODE_MOVES);
        }
    }
}
