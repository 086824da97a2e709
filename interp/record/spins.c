/* Steps that have rates go along the spin curve.
 *
 * Each frame, the curve's value is written over the step's start in its block, whose turn is zero,
 * so the sweep knows nothing of it. */
#include "state.h"

enum {
    /* 0 to 2 are Euler angles. */
    PART_ROTATION = 3,
    PART_POSE
};

/* What a curve drives. */
typedef struct spin_target {
    uint32_t step;
    int part;
    float first_angle; /* rad, for an Euler angle */
} spin_target;

/* The ends of the block of curves that is being filled. */
typedef struct spin_batch {
    tsp_recorder *recorder;
    knot from[BLOCK], to[BLOCK];
    spin_hint hints[BLOCK];
    curve_ends ends;
} spin_batch;

static void solve_batch(spin_batch *batch) {
    tsp_recorder *recorder = batch->recorder;
    KERNEL_PICK(tspi_curves_solve, recorder->def.host.simd)
    (&recorder->spins, (recorder->spin_count - 1) / BLOCK, &batch->ends, TSP_METHOD_SPIN,
     (float)recorder->tick_seconds);
    batch->ends.count = 0;
}

static void add_curve(spin_batch *batch, tsp_sample from, tsp_sample to, spin_target target) {
    int lane = batch->ends.count;
    knot_from_sample(&from, &batch->from[lane], &batch->hints[lane]);
    knot_from_sample(&to, &batch->to[lane], &batch->hints[lane]);
    curve_ends_add(&batch->ends, &batch->from[lane], &batch->to[lane], &batch->hints[lane]);
    batch->recorder->spin_targets[batch->recorder->spin_count++] = target;
    if (batch->ends.count == BLOCK) {
        solve_batch(batch);
    }
}

static tsp_sample sample_about(tsp_vec3 axis, float radians, const tape *recording,
                               const step *held, int which) {
    tsp_angle angle =
        held->detail == NONE ? tsp_radians(0) : recording->details[held->detail].angles[which];
    axis = tsp_vec3_normalize(axis);
    return (tsp_sample){.pose.rotation = tsp_quat_about(axis, radians),
                        .angular_velocity = tsp_vec3_scale(axis, angle.rate),
                        .axle = axis,
                        .turned = angle.turned,
                        .known = angle.known | TSP_KNOWN_AXLE};
}

static tsp_sample sample_of(const tape *recording, const step *held, unsigned kind) {
    tsp_quat q = held->rotation;
    if (kind == STEP_AXIS) {
        return sample_about(tsp_v3(q.x, q.y, q.z), q.w, recording, held, 0);
    }
    return held->detail == NONE ? tsp_sample_at(step_pose(held))
                                : recording->details[held->detail].sample;
}

static void add_step_curves(spin_batch *batch, const detail *later, const step *from) {
    tsp_recorder *recorder = batch->recorder;
    const step *to = &recorder->now.steps[later->step];
    unsigned kind = recorder->now.kinds[later->step];
    const float first[3] = {from->rotation.x, from->rotation.y, from->rotation.z};
    const float last[3] = {to->rotation.x, to->rotation.y, to->rotation.z};
    for (int i = 0; i < 3; i++) {
        float *turn = &recorder->blocks[later->step / BLOCK].turn[i][later->step % BLOCK];
        *turn = 0;
        if (kind >= STEP_EULER && later->angles[i].known) {
            tsp_vec3 x = {1, 0, 0};
            add_curve(batch, sample_about(x, first[i], &recorder->before, from, i),
                      sample_about(x, last[i], &recorder->now, to, i),
                      (spin_target){later->step, i, first[i]});
        } else if (kind >= STEP_EULER) {
            /* The kernel may have chosen the other set of angles, of which the rates say nothing.
             */
            *turn = remainderf(last[i] - first[i], (float)TSP_TAU);
        }
    }
    if (kind < STEP_EULER) {
        add_curve(batch, sample_of(&recorder->before, from, kind),
                  sample_of(&recorder->now, to, kind),
                  (spin_target){later->step, kind == STEP_POSE ? PART_POSE : PART_ROTATION, 0});
    }
}

static size_t most_curves(unsigned kind) {
    return kind >= STEP_EULER ? 3 : kind == STEP_POSE || kind == STEP_AXIS ? 1 : 0;
}

bool tspi_solve_spins(tsp_recorder *recorder) {
    const tsp_host *host = &recorder->def.host;
    const tape *now = &recorder->now;
    size_t most = 0;
    for (size_t i = 0; i < now->detail_count; i++) {
        most += most_curves(now->kinds[now->details[i].step]);
    }
    size_t blocks = (most + BLOCK - 1) / BLOCK;
    if (!RESERVE(host, recorder->spins.blocks, recorder->spin_capacity, blocks) ||
        !RESERVE(host, recorder->spins.needs, recorder->spin_needs_capacity, blocks) ||
        !RESERVE(host, recorder->spin_targets, recorder->spin_target_capacity, blocks * BLOCK)) {
        return false;
    }
    spin_batch batch;
    batch.recorder = recorder;
    batch.ends.count = 0;
    recorder->spin_count = 0;
    for (size_t i = 0; i < now->detail_count; i++) {
        const detail *later = &now->details[i];
        uint32_t match = recorder->matches[later->step];
        if (match != NONE && most_curves(now->kinds[later->step]) > 0) {
            add_step_curves(&batch, later, &recorder->before.steps[match]);
        }
    }
    if (batch.ends.count > 0) {
        solve_batch(&batch);
    }
    return true;
}

static void write_pose(step_block *block, uint32_t lane, const tsp_pose *pose, int part, float t) {
    const float rotation[4] = {pose->rotation.x, pose->rotation.y, pose->rotation.z,
                               pose->rotation.w};
    for (int i = 0; i < 4; i++) {
        block->rotation[i][lane] = rotation[i];
    }
    /* The travel stays, as the next tick's matching reads it. */
    const float position[3] = {pose->position.x, pose->position.y, pose->position.z};
    for (int i = 0; part == PART_POSE && i < 3; i++) {
        block->position[i][lane] = position[i] - t * block->travel[i][lane];
    }
}

void tspi_draw_spins(tsp_recorder *recorder, float t) {
    tsp_simd simd = recorder->def.host.simd;
    for (size_t first = 0; first < recorder->spin_count; first += BLOCK) {
        size_t left = recorder->spin_count - first;
        int count = left < BLOCK ? (int)left : BLOCK;
        tsp_pose poses[BLOCK];
        KERNEL_PICK(tspi_curves_poses, simd)(&recorder->spins, first, count, t, poses);
        for (int i = 0; i < count; i++) {
            spin_target target = recorder->spin_targets[first + i];
            step_block *block = &recorder->blocks[target.step / BLOCK];
            if (target.part >= PART_ROTATION) {
                write_pose(block, target.step % BLOCK, &poses[i], target.part, t);
            } else {
                block->rotation[target.part][target.step % BLOCK] =
                    target.first_angle +
                    KERNEL_PICK(tspi_curves_angle, simd)(&recorder->spins, first + i, t);
            }
        }
    }
}
