/* Instance sets and particles. */
#include <truespin/instances.h>
#include <truespin/particles.h>

#include "base/hash.h"
#include "bench.h"
#include "groups.h"

#include <stdlib.h>

enum {
    COUNT = 100000
};

typedef struct debris {
    tsp_instances *set;
    tsp_mat4 *matrices;
} debris;

static void draw_debris(void *context) {
    const debris *d = context;
    tsp_instances_draw(d->set, 0.37F, TSP_LAYOUT_COLUMNS, d->matrices, sizeof *d->matrices);
}

/* Pieces in free fall, each spinning about its own axis. */
static tsp_sample piece_at(uint64_t seed, float time) {
    tsp_vec3 velocity = {random_between(&seed, -9, 9), 0, 0};
    velocity.y = random_between(&seed, 0, 9);
    tsp_vec3 spin = {random_between(&seed, -60, 60), 20, -30};
    tsp_vec3 mean = tsp_vec3_add(velocity, tsp_v3(0, -4.905F * time, 0));
    tsp_pose pose =
        tsp_pose_make(tsp_vec3_scale(mean, time), tsp_quat_from_turn(tsp_vec3_scale(spin, time)));
    return tsp_sample_moving(pose, tsp_vec3_add(velocity, tsp_v3(0, -9.81F * time, 0)), spin);
}

static void instances_row(bench *run) {
    debris d = {.matrices = bench_allocate(COUNT, sizeof(tsp_mat4))};
    tsp_sample *pieces = bench_allocate(COUNT, sizeof *pieces);
    BENCH_OK(tsp_instances_create(NULL, &d.set, NULL));
    tsp_instance_arrays items = {COUNT,
                                 {&pieces->pose.position, sizeof *pieces},
                                 {&pieces->pose.rotation, sizeof *pieces},
                                 .velocity = {&pieces->velocity, sizeof *pieces},
                                 .angular_velocity = {&pieces->angular_velocity, sizeof *pieces}};
    for (int tick = 1; tick <= 2; tick++) {
        for (size_t i = 0; i < COUNT; i++) {
            pieces[i] = piece_at(i, 0.1F * (float)tick);
        }
        BENCH_OK(tsp_instances_tick(d.set, &items, 0.1, NULL));
    }
    bench_side ours = {.run = draw_debris, .context = &d, .units = COUNT};
    yardstick *stick = yardstick_create(COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        yardstick_set(stick, i, -1, piece_at(i, 0.1F).pose, pieces[i].pose);
    }
    bench_side baseline = yardstick_side(stick);
    bench_compare(run, "instances/100k", 8, ours, &baseline, 1);
    for (size_t i = 0; i < COUNT; i++) {
        tsp_mat4 truth = tsp_pose_matrix(piece_at(i, 0.137F).pose);
        for (int k = 0; k < 16; k++) {
            bench_require(fabsf(d.matrices[i].m[k] - truth.m[k]) < 1e-4F,
                          "the instances are right");
        }
    }
    /* At the tick's end, slerp is right too. */
    BENCH_OK(tsp_instances_draw(d.set, 1, TSP_LAYOUT_COLUMNS, d.matrices, sizeof *d.matrices));
    yardstick_draw(stick, 1);
    for (size_t i = 0; i < COUNT; i++) {
        yardstick_require(stick, i, d.matrices[i].m, 1e-3F);
    }
    yardstick_destroy(stick);
    tsp_instances_destroy(d.set);
    free(d.matrices);
    free(pieces);
}

static void draw_particles(void *context) {
    const tsp_particle *drawn;
    size_t count = tsp_particles_draw(context, 0.37F, &drawn);
    bench_require(count > COUNT * 0.95 && count < COUNT * 1.05, "about 100k particles are drawn");
}

/* A fountain in its steady state, with births and deaths in the tick being drawn. */
static void particles_row(bench *run) {
    tsp_particles_def def = tsp_default_particles_def();
    def.capacity = 2 * COUNT;
    def.acceleration.y = -9.81F;
    def.drag = 0.5F;
    def.lifetime = 2;
    def.lifetime_spread = 0.3F;
    tsp_particles *particles;
    BENCH_OK(tsp_particles_create(&def, &particles, NULL));
    for (int tick = 0; tick < 40; tick++) {
        BENCH_OK(tsp_particles_tick(particles, 0.1));
        for (int i = 0; i < COUNT / 20; i++) {
            BENCH_OK(tsp_particles_spawn(particles, tsp_v3(0, 0, 0), piece_at(i, 0).velocity,
                                         (float)i * 20 / COUNT));
        }
    }
    bench_side ours = {.run = draw_particles, .context = particles, .units = COUNT};
    yardstick *stick = yardstick_create(COUNT);
    bench_side baseline = yardstick_side(stick);
    bench_compare(run, "particles/100k", 25, ours, &baseline, 1);
    yardstick_destroy(stick);
    tsp_particles_destroy(particles);
}

void bench_crowds(bench *run) {
    if (bench_wants(run, "instances/100k")) {
        instances_row(run);
    }
    if (bench_wants(run, "particles/100k")) {
        particles_row(run);
    }
}
