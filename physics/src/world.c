/* Creating and destroying a world, and the order of work in a tick. */
#include "stages.h"

#include "base/key_budget.h"
#include "require.h"

static const double MOST_GRAVITY = 1e4;
/* The part by which a world's tick may differ from its scene's, as the scene keeps a float. */
static const double TICK_TOLERANCE = 1e-4;

tsp_world_def tsp_default_world_def(void) {
    return (tsp_world_def){.stamp = STAMP(tsp_world_def),
                           .host = tsp_default_host(),
                           .gravity = {0, -9.81F, 0},
                           .step_hz = 60,
                           .solver_iterations = 8,
                           .impact_speed = 1,
                           .low_rate_hz = 10,
                           .key_tolerance = USUAL_KEY_TOLERANCE,
                           .rollback_seconds = 60};
}

tsp_result tspi_check_world_def(const tsp_world_def *def, tsp_error *error) {
    TRY(REQUIRE_STAMP(error, def, world_def));
    TRY(tsp_require_host(error, &def->host));
    TRY(tspi_require_within(error, "gravity", dv_from(def->gravity), MOST_GRAVITY));
    TRY(tsp_require_range(error, "rollback_seconds", def->rollback_seconds, 0, TSP_MAX_VALUE));
    TRY(tsp_require_range(error, "step_hz", def->step_hz, 1, 10000));
    TRY(tsp_require_range(error, "low_rate_hz", def->low_rate_hz, 5, 10000));
    TRY(tsp_require_range(error, "solver_iterations", def->solver_iterations, 1, 1000));
    TRY(tsp_require_range(error, "key_tolerance", def->key_tolerance, 0, TSP_MAX_VALUE));
    return tsp_require_range(error, "impact_speed", def->impact_speed, 0, TSP_MAX_SPEED);
}

void tspi_apply_settings(tsp_world *world) {
    tsp_vec3 gravity = world->def.gravity;
    world->longest_step = 1 / world->def.step_hz;
    world->coasting_seconds = world->longest_step * tsp_world_coasting_period(world);
    world->step.gravity = dv_from(gravity);
    dWorldSetGravity(world->ode, gravity.x, gravity.y, gravity.z);
}

tsp_result tsp_world_create(const tsp_world_def *def, tsp_world **world, tsp_error *error) {
    tsp_world_def settings = def ? *def : tsp_default_world_def();
    TRY(tspi_check_world_def(&settings, error));
    tsp_world *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->def = settings;
    tsp_simd simd = tsp_simd_resolve(settings.host.simd);
    made->meets_box = KERNEL_PICK(tspi_block_meets_box, simd);
    made->meets_ray = KERNEL_PICK(tspi_block_meets_ray, simd);
    made->leaf_meets_box = KERNEL_PICK(tspi_leaf_meets_box, simd);
    made->leaf_stops_balls = KERNEL_PICK(tspi_leaf_stops_balls, simd);
    if (tspi_reserve_body(made, error) != TSP_OK || !RESERVE_ONE(made, made->islands) ||
        !tspi_solver_create(made)) {
        tsp_world_destroy(made);
        return FAIL_NO_MEMORY(error);
    }
    made->body_count = 1;
    made->bodies[0].kind = TSP_BODY_STATIC;
    made->rigids[0].rotation.w = 1;
    made->rigids[0].axes = dm_diagonal(dv_splat(1));
    tspi_apply_settings(made);
    *world = made;
    return TSP_OK;
}

void tsp_world_destroy(tsp_world *world) {
    if (!world) {
        return;
    }
    for (size_t i = world->participants.count; i-- > 0;) {
        const tsp_participant *hooks = &world->participants.items[i].hooks;
        if (hooks->destroy) {
            hooks->destroy(hooks->context);
        }
    }
    tspi_solver_destroy(world);
    tspi_free_slots(world);
    tsp_host host = world->def.host;
    tsp_release(&host, world->key_log.items);
    tsp_release(&host, world->preview.snapshot);
    tsp_release(&host, world->reports.items);
    void *lists[] = {world->planes.items,
                     world->joints.items,
                     world->pairs.items,
                     world->contacts.items,
                     world->touches.items,
                     world->next_touches.items,
                     world->events.items,
                     world->participants.items,
                     world->dormant.items,
                     world->pushes.items,
                     world->islands.items,
                     world->feedbacks.items,
                     world->heights.items,
                     world->stack.items,
                     world->linked.items,
                     world->matrix.items,
                     world};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        tsp_release(&host, lists[i]);
    }
}

const tsp_world_def *tsp_world_settings(const tsp_world *world) {
    return &world->def;
}

tsp_result tsp_world_set_gravity(tsp_world *world, tsp_vec3 gravity) {
    TRY(tspi_require_within(NULL, "gravity", dv_from(gravity), MOST_GRAVITY));
    world->def.gravity = gravity;
    tspi_apply_settings(world);
    for (uint32_t i = 1; i < world->body_count; i++) {
        tspi_wake(world, i);
    }
    return TSP_OK;
}

#define CALL_PARTICIPANTS(world, hook)                                                             \
    for (size_t told = 0; told < (world)->participants.count; told++) {                            \
        const tsp_participant *hooks = &(world)->participants.items[told].hooks;                   \
        if (hooks->hook) {                                                                         \
            hooks->hook(hooks->context, &(world)->step);                                           \
        }                                                                                          \
    }

static void run_step(tsp_world *world) {
    if (world->tree_changes > 4 * (size_t)world->body_count + BLOCK) {
        tspi_reorder_tree(world);
    }
    world->step.time = world->time;
    world->pushes.count = 0;
    CALL_PARTICIPANTS(world, before_step)
    tspi_move_bodies(world);
    CALL_PARTICIPANTS(world, after_step)
    tspi_log_step(world);
    world->time += world->step.seconds;
}

/* Reads back what the user changed through ODE's handles. */
static void read_exposed_bodies(tsp_world *world) {
    for (uint32_t i = 0; i < world->awake_count; i++) {
        uint32_t index = world->awake[i];
        const body *self = &world->bodies[index];
        tsp_rigid *rigid = &world->rigids[index];
        if (self->exposed) {
            tspi_read_from_ode(world, index);
            tspi_refit(world, index, dv3(0, 0, 0));
            rigid->force = dv_add(rigid->force, load_vector(self->ode.force));
            rigid->torque = dv_add(rigid->torque, load_vector(self->ode.torque));
        }
    }
}

/* A node is given the turns and rates of one tick of the world, so that tick must be the scene's.
 */
static tsp_result require_scene_tick(const tsp_world *world, double seconds) {
    const tsp_scene *scene = world->def.scene;
    if (!tsp_scene_in_tick(scene)) {
        return REFUSE(TSP_WRONG_STATE,
                      "the world's scene is not in a tick; call tsp_scene_begin_tick() first");
    }
    if (tsp_scene_tick_count(scene) == world->scene_tick) {
        return REFUSE(TSP_WRONG_STATE,
                      "the world was already ticked in this tick of its scene; tick it once for "
                      "the whole length, and raise step_hz for shorter steps");
    }
    double expected = tsp_scene_tick_seconds(scene);
    if (fabs(seconds - expected) > TICK_TOLERANCE * expected) {
        return REFUSE(TSP_INVALID,
                      "seconds is %g, but the scene's tick is %g s; give both the same length, and "
                      "scale the clock for slow motion",
                      seconds, expected);
    }
    return TSP_OK;
}

static tsp_result prepare_participants(tsp_world *world) {
    for (size_t i = 0; i < world->participants.count; i++) {
        const tsp_participant *hooks = &world->participants.items[i].hooks;
        TRY(hooks->before_tick ? hooks->before_tick(hooks->context) : TSP_OK);
    }
    return TSP_OK;
}

tsp_result tsp_world_tick(tsp_world *world, double seconds) {
    TRY(tsp_require_range(NULL, "seconds", seconds, TSP_MIN_TICK_SECONDS, TSP_MAX_TICK_SECONDS));
    TRY(require_between_ticks(world, NULL));
    TRY(world->def.scene ? require_scene_tick(world, seconds) : TSP_OK);
    /* Rounding must not add a step to a tick that is a whole number of them, nor change their
     * length by a bit: ticks of 1/10 s and of 1/60 s then give the very same steps. */
    double exact = seconds * world->def.step_hz;
    double count = ceil(exact * (1 - 1e-6));
    TRY(tsp_require_count(NULL, "the tick's number of steps", count, 1, TSP_MAX_STEPS));
    TRY(prepare_participants(world));
    tspi_age_remains(world);
    tsp_step *step = &world->step;
    step->seconds = count <= exact * (1 + 1e-6) ? world->longest_step : seconds / count;
    step->time = step->tick_time = world->time;
    step->tick_seconds = seconds;
    step->index = 0;
    step->count = (uint32_t)count;
    step->rigids = world->rigids;
    world->in_tick = true;
    world->out_of_memory = false;
    world->events.count = 0;
    if (world->exposed) {
        read_exposed_bodies(world);
    }
    tspi_begin_keys(world);
    CALL_PARTICIPANTS(world, begin_tick)
    for (uint32_t i = 0; i < step->count; i++) {
        step->index = i;
        run_step(world);
    }
    if (world->def.scene) {
        world->scene_tick = tsp_scene_tick_count(world->def.scene);
        tspi_write_nodes(world);
    }
    tspi_drop_repeated_events(world);
    CALL_PARTICIPANTS(world, end_tick)
    world->in_tick = false;
    CALL_PARTICIPANTS(world, after_tick)
    return world->out_of_memory
               ? REFUSE(TSP_NO_MEMORY,
                        "out of memory in a tick; some contacts, events, steps or keys are missing")
               : TSP_OK;
}

double tsp_world_time(const tsp_world *world) {
    return world->time;
}

const tsp_contact_event *tsp_world_events(const tsp_world *world, size_t *count) {
    *count = world->events.count;
    return world->events.items;
}

tsp_result tsp_world_join(tsp_world *world, const void *key, const tsp_participant *participant) {
    TRY(require_between_ticks(world, NULL));
    if (!RESERVE_ONE(world, world->participants)) {
        return FAIL_NO_MEMORY(NULL);
    }
    participant_slot *slot = &world->participants.items[world->participants.count++];
    for (; slot > world->participants.items && slot[-1].hooks.runs_last; slot--) {
        *slot = slot[-1];
    }
    *slot = (participant_slot){key, *participant};
    return TSP_OK;
}

void *tsp_world_participant(const tsp_world *world, const void *key) {
    for (size_t i = 0; i < world->participants.count; i++) {
        if (world->participants.items[i].key == key) {
            return world->participants.items[i].hooks.context;
        }
    }
    return NULL;
}

void tsp_world_note_result(tsp_world *world, tsp_result result) {
    world->out_of_memory |= result == TSP_NO_MEMORY;
}

bool tsp_world_in_tick(const tsp_world *world) {
    return world->in_tick;
}
