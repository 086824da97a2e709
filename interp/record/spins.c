/* Operations that have rates follow the spin curve of interp/curve.h.
 *
 * In each frame, the curve's value is written over the operation's starting value in its block, and
 * the block's change of rotation is zero. So the pass that draws the operations needs no special
 * case. */
#include "state.h"

enum {
    /* Parts 0 to 2 are the three Euler angles. */
    PART_ROTATION = 3,
    PART_POSE
};

/* The operation, and the part of it, that a curve drives. */
typedef struct spin_target {
    uint32_t operation;
    int part;
    float first_angle; /* rad, for an Euler angle */
} spin_target;

/* The keyframes of the block of curves that is being filled. */
typedef struct spin_batch {
    tsp_recorder *recorder;
    curve_batch ends;
} spin_batch;

/* Solves the curves in the batch as the next block, and empties the batch. */
static void solve_batch(spin_batch *batch) {
    tsp_recorder *recorder = batch->recorder;
    curve_ends ends = ends_in(&batch->ends);
    KERNEL_PICK(tspi_curves_solve, recorder->def.host.simd)
    (&recorder->spins, (recorder->spin_count - 1) / BLOCK, &ends, TSP_METHOD_SPIN,
     (float)recorder->tick_seconds);
    batch->ends.count = 0;
}

/* Adds the curve whose keyframes have just been written to the batch's next lane. */
static void add_curve(spin_batch *batch, spin_target target) {
    batch->recorder->spin_targets[batch->recorder->spin_count++] = target;
    if (++batch->ends.count == BLOCK) {
        solve_batch(batch);
    }
}

/* One of an operation's angles with its rates, or an angle with no rates if it has no payload. */
static const tsp_angle *angle_of(const tick_recording *recording, const operation *op, int which) {
    static const tsp_angle without_rate = {0};
    return op->payload == NONE ? &without_rate : &recording->payloads[op->payload].angles[which];
}

static inline tsp_vec3 unit_axis(const operation *op) {
    tsp_vec3 axis = {op->rotation.x, op->rotation.y, op->rotation.z};
    float length = tsp_vec3_length(axis);
    return tsp_vec3_scale(axis, length > 1e-15F ? 1 / length : 0);
}

/* Writes a keyframe with only a rotation, and with the angle's rate about `axis` if that is
 * known. */
static inline void set_end(keyframe *end, tsp_quat rotation, tsp_vec3 axis,
                           const tsp_angle *angle) {
    *end = keyframe_at((tsp_pose){.rotation = rotation});
    if (angle->known & TSP_KNOWN_ANGULAR_VELOCITY) {
        end->angular_velocity = tsp_vec3_scale(axis, angle->rate);
    }
}

/* Writes the next curve's later keyframe: a rotation of `radians` about a unit axis. */
static inline void set_later_end(spin_batch *batch, tsp_vec3 axis, float radians,
                                 const tsp_angle *angle) {
    int lane = batch->ends.count;
    bool turns = tsp_vec3_dot(axis, axis) > 0;
    tsp_vec3 v = tsp_vec3_scale(axis, sinf(radians / 2));
    set_end(&batch->ends.to[lane], (tsp_quat){v.x, v.y, v.z, turns ? cosf(radians / 2) : 1}, axis,
            angle);
    batch->ends.hints[lane] =
        (spin_hint){axis, angle->known & TSP_KNOWN_TURNED ? angle->turned : NAN};
}

/* Adds a curve for each Euler angle that has a rate. Each is solved as a rotation about X that
 * starts at zero. */
static void add_euler_curves(spin_batch *batch, const payload *later, const operation *from) {
    const tsp_recorder *recorder = batch->recorder;
    const tsp_vec3 x = {1, 0, 0};
    tsp_quat to = recorder->now.ops[later->operation].rotation;
    const float first[3] = {from->rotation.x, from->rotation.y, from->rotation.z};
    const float change[3] = {to.x - first[0], to.y - first[1], to.z - first[2]};
    for (int i = 0; i < 3; i++) {
        float *turn = &recorder->blocks[later->operation / BLOCK].turn[i][later->operation % BLOCK];
        if (later->angles[i].known) {
            *turn = 0;
            set_end(&batch->ends.from[batch->ends.count], (tsp_quat){0, 0, 0, 1}, x,
                    angle_of(&recorder->before, from, i));
            set_later_end(batch, x, change[i], &later->angles[i]);
            add_curve(batch, (spin_target){later->operation, i, first[i]});
        } else if (*turn != change[i]) {
            /* The kernel may have switched to the equivalent set of angles, to which the rates do
             * not apply. */
            *turn = remainderf(change[i], (float)TSP_TAU);
        }
    }
}

/* Adds the curve of an axis-angle operation, or of a whole sample. */
static void add_pose_curve(spin_batch *batch, const payload *later, const operation *from) {
    const tsp_recorder *recorder = batch->recorder;
    op_block *block = &recorder->blocks[later->operation / BLOCK];
    uint32_t place = later->operation % BLOCK;
    block_set(block->turn, place, tsp_v3(0, 0, 0));
    tsp_quat start = {block->rotation[0][place], block->rotation[1][place],
                      block->rotation[2][place], block->rotation[3][place]};
    int lane = batch->ends.count;
    if (recorder->now.kinds[later->operation] == OP_AXIS) {
        const operation *to = &recorder->now.ops[later->operation];
        set_end(&batch->ends.from[lane], start, unit_axis(from),
                angle_of(&recorder->before, from, 0));
        set_later_end(batch, unit_axis(to), to->rotation.w, &later->angles[0]);
        add_curve(batch, (spin_target){later->operation, PART_ROTATION, 0});
        return;
    }
    if (from->payload == NONE) {
        batch->ends.from[lane] = keyframe_at((tsp_pose){from->position, start, from->scale});
    } else {
        keyframe_from_sample(&recorder->before.payloads[from->payload].sample,
                             &batch->ends.from[lane], &batch->ends.hints[lane]);
    }
    keyframe_from_sample(&later->sample, &batch->ends.to[lane], &batch->ends.hints[lane]);
    add_curve(batch, (spin_target){later->operation, PART_POSE, 0});
}

/* The most curves that an operation of this kind can need. */
static size_t most_curves(unsigned kind) {
    return kind >= OP_EULER ? 3 : kind == OP_POSE || kind == OP_AXIS ? 1 : 0;
}

bool tspi_solve_spins(tsp_recorder *recorder) {
    const tsp_host *host = &recorder->def.host;
    const tick_recording *now = &recorder->now;
    size_t most = 0;
    for (size_t i = 0; i < now->payload_count; i++) {
        most += most_curves(now->kinds[now->payloads[i].operation]);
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
    for (size_t i = 0; i < now->payload_count; i++) {
        const payload *later = &now->payloads[i];
        uint32_t match = recorder->matches[later->operation];
        unsigned kind = now->kinds[later->operation];
        if (match != NONE && kind >= OP_EULER) {
            add_euler_curves(&batch, later, &recorder->before.ops[match]);
        } else if (match != NONE && most_curves(kind) > 0) {
            add_pose_curve(&batch, later, &recorder->before.ops[match]);
        }
    }
    if (batch.ends.count > 0) {
        solve_batch(&batch);
    }
    return true;
}

/* Writes a curve's value into an operation's block. */
static void write_pose(op_block *block, uint32_t lane, const tsp_pose *pose, int part, float t) {
    block_set_rotation(block, lane, pose->rotation);
    if (part == PART_POSE) {
        /* The next tick's matching reads `travel`, so keep it, and cancel its effect here. */
        tsp_vec3 travel = block_get((const float(*)[BLOCK])block->travel, lane);
        block_set(block->position, lane, tsp_vec3_add_scaled(pose->position, travel, -t));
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
            op_block *block = &recorder->blocks[target.operation / BLOCK];
            if (target.part >= PART_ROTATION) {
                write_pose(block, target.operation % BLOCK, &poses[i], target.part, t);
            } else {
                block->rotation[target.part][target.operation % BLOCK] =
                    target.first_angle +
                    KERNEL_PICK(tspi_curves_angle, simd)(&recorder->spins, first + i, t);
            }
        }
    }
}
