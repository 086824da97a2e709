/* The loop/ rows: all that a game pays for interpolation, ticks and frames together.
 *
 * The scene holds car bodies with four wheels each. Every node is written in every tick, with one
 * call and with its rates. The yardstick stores each tick's poses and draws the same frames.
 *
 * The simulation that produces the poses is not timed. So that it needs no memory for a whole
 * second of poses, a timed run is the shortest cycle of ticks and frames that repeats, such as 5
 * ticks and 12 frames at 60 and 144. Times are given for one node and one second of game time. */
#include <truespin/node.h>

#include "bench.h"
#include "groups.h"

#include <stdlib.h>

enum {
    NODES_PER_CAR = 5
};

static const float WHEEL_RADIUS = 0.3F; /* m */

typedef struct loop_rates {
    int ticks_per_second;
    int cycle_ticks, cycle_frames;
} loop_rates;

/* One side of a row. It has a scene and samples, or else a yardstick and poses. */
typedef struct game {
    loop_rates rates;
    size_t count;
    long ticks, frames; /* run so far */
    tsp_scene *scene;
    tsp_node_id *nodes;
    tsp_sample *samples; /* for each tick of the coming cycle */
    yardstick *stick;
    tsp_pose *poses; /* for each tick of the coming cycle */
} game;

static long parent_of(size_t index) {
    return index % NODES_PER_CAR ? (long)(index - index % NODES_PER_CAR) : -1;
}

/* A body drives round a circle of 60 m and rolls. Its wheels bounce and spin, and the front pair
 * steers. */
static tsp_sample sample_of(size_t index, float time, float tick_seconds) {
    const tsp_vec3 x = {1, 0, 0};
    const tsp_vec3 y = {0, 1, 0};
    const tsp_vec3 z = {0, 0, 1};
    const float circle = 60;
    size_t car = index / NODES_PER_CAR;
    float speed = 15 + (float)(car % 16);
    float phase = 3 * time + (float)car;
    float sway = 0.05F * sinf(phase);
    float sway_rate = 0.15F * cosf(phase);
    if (parent_of(index) < 0) {
        tsp_quat yaw = tsp_quat_about(y, speed / circle * time + (float)car);
        tsp_vec3 forward = tsp_quat_rotate(yaw, z);
        return tsp_sample_moving(
            tsp_pose_make(tsp_quat_rotate(yaw, tsp_v3(-circle, 0.5F, 0)),
                          tsp_quat_mul(yaw, tsp_quat_about(z, sway))),
            tsp_vec3_scale(forward, speed),
            tsp_vec3_add_scaled(tsp_vec3_scale(y, speed / circle), forward, sway_rate));
    }
    size_t wheel = index % NODES_PER_CAR - 1;
    float steers = wheel < 2 ? 1 : 0;
    float spin_rate = speed / WHEEL_RADIUS;
    tsp_quat steer = tsp_quat_about(y, steers * sway);
    tsp_sample sample = tsp_sample_moving(
        tsp_pose_make(tsp_v3(wheel % 2 ? -0.8F : 0.8F, sway, 2.6F * steers - 1.3F),
                      tsp_quat_mul(steer, tsp_quat_about(x, spin_rate * time))),
        tsp_vec3_scale(y, sway_rate),
        tsp_vec3_add_scaled(tsp_vec3_scale(y, steers * sway_rate), tsp_quat_rotate(steer, x),
                            spin_rate));
    sample.axle = x;
    sample.turned = spin_rate * tick_seconds;
    sample.known |= TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
    return sample;
}

/* Simulates the ticks of the coming cycle. The yardstick gets only the poses, packed tightly. */
static void simulate_cycle(void *context) {
    game *g = context;
    float tick_seconds = 1 / (float)g->rates.ticks_per_second;
    for (size_t tick = 0; tick < (size_t)g->rates.cycle_ticks; tick++) {
        /* Time starts again after 100 s, before a float gets too coarse for the wheels' angles. */
        long number = (g->ticks + (long)tick + 1) % (100L * g->rates.ticks_per_second);
        for (size_t i = 0; i < g->count; i++) {
            tsp_sample sample = sample_of(i, (float)number * tick_seconds, tick_seconds);
            if (g->scene) {
                g->samples[tick * g->count + i] = sample;
            } else {
                g->poses[tick * g->count + i] = sample.pose;
            }
        }
    }
}

static void run_tick(game *g, size_t tick) {
    g->ticks++;
    if (!g->scene) {
        yardstick_tick(g->stick, &g->poses[tick * g->count]);
        return;
    }
    const tsp_sample *samples = &g->samples[tick * g->count];
    BENCH_OK(tsp_scene_begin_tick(g->scene, 1.0 / g->rates.ticks_per_second));
    for (size_t i = 0; i < g->count; i++) {
        tsp_node_set_sample(g->scene, g->nodes[i], &samples[i]);
    }
    BENCH_OK(tsp_scene_end_tick(g->scene));
}

static void draw_frame(game *g, float alpha) {
    g->frames++;
    if (g->scene) {
        BENCH_OK(tsp_scene_update(g->scene, alpha));
        tsp_scene_finish_frame(g->scene);
    } else {
        yardstick_draw(g->stick, alpha);
    }
}

/* The frames are out of phase with the ticks, so that none falls on a tick's start or end. */
static void run_cycle(void *context) {
    game *g = context;
    size_t ticks = 0;
    for (int frame = 0; frame < g->rates.cycle_frames; frame++) {
        float time_in_ticks =
            ((float)frame + 0.37F) * (float)g->rates.cycle_ticks / (float)g->rates.cycle_frames;
        while ((float)ticks < time_in_ticks) {
            run_tick(g, ticks++);
        }
        draw_frame(g, time_in_ticks - floorf(time_in_ticks));
    }
}

/* Compares every `stride`th node as the two sides last drew it. */
static void require_same_matrices(const game *ours, const game *theirs, size_t stride,
                                  float tolerance) {
    for (size_t i = 0; i < ours->count; i += stride) {
        tsp_mat4 drawn = tsp_node_drawn_matrix(ours->scene, ours->nodes[i]);
        yardstick_require(theirs->stick, i, drawn.m, tolerance);
    }
}

/* Plays one second on both sides. In mid-tick the bodies must agree, apart from the corner that a
 * straight blend cuts (19 mm at most). The wheels must agree at the tick's end, where slerp is
 * right too. */
static void require_same_work(game *ours, game *theirs, int frames_per_second) {
    for (int side = 0; side < 2; side++) {
        game *g = side ? theirs : ours;
        while (g->ticks < g->rates.ticks_per_second) {
            simulate_cycle(g);
            run_cycle(g);
        }
        bench_require(g->ticks == g->rates.ticks_per_second && g->frames == frames_per_second,
                      "a second has the ticks and frames that the row's name gives");
    }
    require_same_matrices(ours, theirs, NODES_PER_CAR, 0.02F);
    draw_frame(ours, 1);
    draw_frame(theirs, 1);
    require_same_matrices(ours, theirs, 1, 0.001F);
}

static void compare_loops(bench *run, const char *name, double target, size_t count,
                          loop_rates rates) {
    if (!bench_wants(run, name)) {
        return;
    }
    size_t cycle_samples = count * (size_t)rates.cycle_ticks;
    game ours = {.rates = rates,
                 .count = count,
                 .nodes = bench_allocate(count, sizeof(tsp_node_id)),
                 .samples = bench_allocate(cycle_samples, sizeof(tsp_sample))};
    game theirs = {.rates = rates,
                   .count = count,
                   .stick = yardstick_create(count),
                   .poses = bench_allocate(cycle_samples, sizeof(tsp_pose))};
    BENCH_OK(tsp_scene_create(NULL, &ours.scene, NULL));
    for (size_t i = 0; i < count; i++) {
        tsp_pose pose = sample_of(i, 0, 0).pose;
        long parent = parent_of(i);
        BENCH_OK(tsp_node_create(ours.scene, parent < 0 ? TSP_NO_NODE : ours.nodes[parent], pose,
                                 &ours.nodes[i]));
        yardstick_set(theirs.stick, i, parent, pose, pose);
    }
    require_same_work(&ours, &theirs,
                      rates.ticks_per_second * rates.cycle_frames / rates.cycle_ticks);

    double node_seconds = (double)cycle_samples / rates.ticks_per_second;
    bench_compare(run, name, target,
                  (bench_side){NULL, run_cycle, simulate_cycle, &ours, node_seconds},
                  &(bench_side){"yardstick", run_cycle, simulate_cycle, &theirs, node_seconds}, 1);
    tsp_scene_destroy(ours.scene);
    yardstick_destroy(theirs.stick);
    free(ours.nodes);
    free(ours.samples);
    free(theirs.poses);
}

void bench_loop(bench *run) {
    compare_loops(run, "loop/60-60/1k", 2.5, 1000, (loop_rates){60, 1, 1});
    compare_loops(run, "loop/60-60/30k", 2.5, 30000, (loop_rates){60, 1, 1});
    compare_loops(run, "loop/60-144/1k", 4, 1000, (loop_rates){60, 5, 12});
    compare_loops(run, "loop/60-144/30k", 4, 30000, (loop_rates){60, 5, 12});
    compare_loops(run, "loop/10-60/1k", 6, 1000, (loop_rates){10, 1, 6});
    compare_loops(run, "loop/10-60/30k", 6, 30000, (loop_rates){10, 1, 6});
}
