/* Particle systems and their emitters. */
#include "particles.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/report.h"
#include "scene/internal.h"

/* The limit of drag × tick length. A new particle is stored as if it had existed at the start of
 * the tick, which magnifies rounding errors by the exponential of that product. */
static const double MOST_DRAG_A_TICK = 6;

struct tsp_particles {
    tsp_particles_def def;
    particle_block *blocks;
    tsp_particle *drawn;
    size_t count;
    double tick_seconds; /* 0 before the first tick */
    double next_seconds; /* of a tick that has begun but has moved nothing yet, or 0 */
    uint64_t seed;
};

tsp_particles_def tsp_default_particles_def(void) {
    return (tsp_particles_def){.stamp = STAMP(tsp_particles_def),
                               .host = tsp_default_host(),
                               .capacity = 4096,
                               .lifetime = 1};
}

tsp_result tsp_particles_create(const tsp_particles_def *def, tsp_particles **particles,
                                tsp_error *error) {
    tsp_particles_def defaults = tsp_default_particles_def();
    def = def ? def : &defaults;
    TRY(REQUIRE_STAMP(error, def, particles_def));
    TRY(tsp_require_host(error, &def->host));
    TRY(tsp_require_count(error, "capacity", def->capacity, 1, TSP_MAX_PARTICLES));
    TRY(tsp_require_range(error, "acceleration", tsp_vec3_length(def->acceleration), 0, 1e6));
    TRY(tsp_require_range(error, "drag", def->drag, 0, 1e6));
    TRY(tsp_require_range(error, "lifetime", def->lifetime, 1e-6, 1e6));
    TRY(tsp_require_range(error, "lifetime_spread", def->lifetime_spread, 0, 0.99F));
    tsp_particles *made = tsp_allocate(&def->host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    size_t blocks = (def->capacity + BLOCK - 1) / BLOCK;
    made->def = *def;
    made->def.host.simd = tsp_simd_resolve(def->host.simd);
    made->seed = def->seed;
    made->blocks = tsp_allocate(&def->host, blocks, sizeof *made->blocks);
    made->drawn = tsp_allocate_raw(&def->host, blocks * BLOCK, sizeof *made->drawn);
    if (!made->blocks || !made->drawn) {
        tsp_particles_destroy(made);
        return FAIL_NO_MEMORY(error);
    }
    *particles = made;
    return TSP_OK;
}

void tsp_particles_destroy(tsp_particles *particles) {
    if (particles) {
        tsp_host host = particles->def.host;
        tsp_release(&host, particles->blocks);
        tsp_release(&host, particles->drawn);
        tsp_release(&host, particles);
    }
}

/* The effect of a fraction of the tick on any particle. The fraction may be negative. */
static particle_step step_over(const tsp_particles *particles, double fraction) {
    double seconds = fraction * particles->tick_seconds;
    double decay = fraction * fmin(particles->def.drag * particles->tick_seconds, MOST_DRAG_A_TICK);
    bool slight = fabs(decay) < 1e-4;
    double coast = slight ? 1 - decay / 2 : -expm1(-decay) / decay;
    double fall = slight ? 0.5 - decay / 6 : (1 - coast) / decay;
    tsp_vec3 acceleration = particles->def.acceleration;
    return (particle_step){(float)seconds, (float)(coast * seconds), (float)(1 - coast * decay),
                           tsp_vec3_scale(acceleration, (float)(fall * seconds * seconds)),
                           tsp_vec3_scale(acceleration, (float)(coast * seconds))};
}

/* Writes the eight floats of one particle, in the order of particle_block. */
static void store_particle(particle_block *blocks, size_t index, const float values[8]) {
    float(*rows)[BLOCK] = (float(*)[BLOCK]) & blocks[index / BLOCK];
    for (int row = 0; row < 8; row++) {
        rows[row][index % BLOCK] = values[row];
    }
}

/* Removes a particle by moving the last one into its place. The last place is zeroed, because a
 * velocity left there would decay into slow subnormal numbers. */
static void remove_particle(tsp_particles *particles, size_t index) {
    size_t last = --particles->count;
    float(*rows)[BLOCK] = (float(*)[BLOCK]) & particles->blocks[last / BLOCK];
    float values[8];
    for (int row = 0; row < 8; row++) {
        values[row] = rows[row][last % BLOCK];
    }
    store_particle(particles->blocks, index, values);
    store_particle(particles->blocks, last, (float[8]){0});
}

/* Moves the particles on to the tick that has begun. This waits for the first call that needs it,
 * because an emitter may yet show that the tick repeats another. */
static void catch_up(tsp_particles *particles) {
    if (particles->next_seconds == 0) {
        return;
    }
    particle_step whole = step_over(particles, 1);
    KERNEL_PICK(tspi_particles_move, particles->def.host.simd)
    (particles->blocks, particles->count, &whole);
    for (size_t i = particles->count; i-- > 0;) {
        if (particles->blocks[i / BLOCK].age[i % BLOCK] >= 1) {
            remove_particle(particles, i);
        }
    }
    particles->tick_seconds = particles->next_seconds;
    particles->next_seconds = 0;
}

tsp_result tsp_particles_tick(tsp_particles *particles, double tick_seconds) {
    TRY(tspi_check_tick(TSP_METHOD_SPIN, tick_seconds));
    catch_up(particles);
    particles->next_seconds = tick_seconds;
    return TSP_OK;
}

tsp_result tsp_particles_spawn(tsp_particles *particles, tsp_vec3 position, tsp_vec3 velocity,
                               float fraction) {
    TRY(check_vector("a particle's position", position));
    TRY(check_vector("a particle's velocity", velocity));
    TRY(tspi_check_floats("fraction", &fraction, 1));
    catch_up(particles);
    if (particles->count == particles->def.capacity) {
        return REFUSE(TSP_LIMIT, "the particle system is full; its capacity is %zu",
                      particles->count);
    }
    particle_step back = step_over(particles, -curve_fraction(TSP_METHOD_SPIN, fraction));
    tsp_vec3 p = tsp_vec3_add(position, tsp_vec3_add_scaled(back.fall, velocity, back.coast));
    tsp_vec3 v = tsp_vec3_add_scaled(back.gain, velocity, back.kept);
    float spread = particles->def.lifetime_spread;
    float ageing =
        1 / (particles->def.lifetime * random_between(&particles->seed, 1 - spread, 1 + spread));
    store_particle(particles->blocks, particles->count++,
                   (float[8]){p.x, p.y, p.z, v.x, v.y, v.z, back.seconds * ageing, ageing});
    return TSP_OK;
}

static tsp_vec3 random_in_ball(uint64_t *seed) {
    tsp_vec3 point;
    do {
        point.x = random_between(seed, -1, 1);
        point.y = random_between(seed, -1, 1);
        point.z = random_between(seed, -1, 1);
    } while (tsp_vec3_dot(point, point) > 1);
    return point;
}

/* Spawns one particle of an emitter, where its node is drawn at `fraction` of the tick. */
static tsp_result emit_one(tsp_particles *particles, const tsp_emitter *emitter,
                           const tsp_scene *scene, tsp_node_id node, float fraction) {
    tsp_mat4 world;
    TRY(tsp_node_matrix_at(scene, node, fraction, &world));
    tsp_vec3 position = tsp_mat4_point(&world, emitter->offset);
    tsp_vec3 velocity = tsp_vec3_add_scaled(tsp_mat4_direction(&world, emitter->velocity),
                                            random_in_ball(&particles->seed), emitter->spread);
    if (emitter->inherit != 0) {
        float nudge = fraction < 0.5F ? 0.05F : -0.05F;
        TRY(tsp_node_matrix_at(scene, node, fraction + nudge, &world));
        tsp_vec3 moved = tsp_vec3_sub(tsp_mat4_point(&world, emitter->offset), position);
        velocity = tsp_vec3_add_scaled(velocity, moved,
                                       emitter->inherit / (nudge * (float)particles->tick_seconds));
    }
    return tsp_particles_spawn(particles, position, velocity, fraction);
}

tsp_result tsp_particles_emit(tsp_particles *particles, tsp_emitter *emitter,
                              const tsp_scene *scene, tsp_node_id node) {
    TRY(check_vector("the emitter's offset", emitter->offset));
    TRY(check_vector("the emitter's velocity", emitter->velocity));
    TRY(check_vector("the emitter's rate, spread or inherit",
                     tsp_v3(emitter->rate, emitter->spread, emitter->inherit)));
    TRY(check_finite("the emitter's progress", emitter->progress));
    TRY(require_node(scene, node));
    TRY(require_outside_tick(scene, __func__));
    if (tsp_scene_tick_repeats(scene)) {
        particles->next_seconds = 0;
        return TSP_OK;
    }
    catch_up(particles);
    double progress = emitter->progress - floor(emitter->progress);
    double due = fmax(emitter->rate, 0) * particles->tick_seconds;
    double births = floor(progress + due);
    size_t fitting = (size_t)fmin(births, (double)(particles->def.capacity - particles->count));
    /* When not all fit, those that do are still spread over the whole tick. */
    for (size_t i = 1; i <= fitting; i++) {
        double number = (double)i * births / (double)fitting;
        TRY(emit_one(particles, emitter, scene, node, (float)((number - progress) / due)));
    }
    emitter->progress = progress + due - births;
    return TSP_OK;
}

tsp_result tsp_particles_shift_origin(tsp_particles *particles, tsp_vec3 offset) {
    TRY(check_vector("the origin's offset", offset));
    particle_step shift = {.kept = 1, .fall = tsp_vec3_scale(offset, -1)};
    KERNEL_PICK(tspi_particles_move, particles->def.host.simd)
    (particles->blocks, particles->count, &shift);
    return TSP_OK;
}

size_t tsp_particles_draw(tsp_particles *particles, float alpha, const tsp_particle **drawn) {
    catch_up(particles);
    particle_step part = step_over(particles, curve_fraction(TSP_METHOD_SPIN, alpha));
    *drawn = particles->drawn;
    return KERNEL_PICK(tspi_particles_evaluate, particles->def.host.simd)(
        particles->blocks, particles->count, &part, particles->drawn);
}
