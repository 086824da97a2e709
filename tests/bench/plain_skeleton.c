#include "plain_skeleton.h"

#include "base/glm.h"
#include "bench.h"

enum {
    END = JOINTS - 1, /* the joint that reaches, and the number of bones before it */
    MIDDLE = JOINTS / 2
};

static const float TOLERANCE = 1e-4F; /* m */
static const float SPRING_STEPS_A_SECOND = 180;

/* Rotations and positions of all joints: each relative to its parent, or all to the skeleton. */
typedef struct pose {
    versors rotations[JOINTS];
    vec3s positions[JOINTS];
} pose;

/* A spring bone's direction in the world. interp/skeleton/spring_kernel.c has the method. */
typedef struct bead {
    vec3s posed, direction, strain, momentum;
} bead;

typedef struct skeleton {
    pose from, to;
    bead beads[END];
    vec3s root, root_velocity;
    int frames;
    mat4s bones[JOINTS], skin[JOINTS];
} skeleton;

struct plain_skeletons {
    size_t count;
    int solver;
    tsp_spring_settings spring;
    float coupling; /* the stiffness between two bones */
    mat4s inverse_binds[JOINTS];
    skeleton items[];
};

/* cglm's own glm_quat_rotatev() normalises the quaternion first, which is not needed here. */
static vec3s rotate(versors q, vec3s v) {
    vec3s axis = {{q.raw[0], q.raw[1], q.raw[2]}};
    vec3s twice = glms_vec3_scale(glms_vec3_cross(axis, v), 2);
    return glms_vec3_muladds(twice, q.raw[3], glms_vec3_add(v, glms_vec3_cross(axis, twice)));
}

static versors shortest_turn(vec3s from, vec3s to) {
    vec3s axis = glms_vec3_cross(from, to);
    float w = sqrtf(glms_vec3_norm2(from) * glms_vec3_norm2(to)) + glms_vec3_dot(from, to);
    return glms_quat_normalize(glms_quat_init(axis.raw[0], axis.raw[1], axis.raw[2], w));
}

static vec3s between(const pose *p, int from, int to) {
    return glms_vec3_sub(p->positions[to], p->positions[from]);
}

/* Turns a joint, and all joints after it, about that joint. */
static void turn_joint(pose *p, int joint, versors turn) {
    p->rotations[joint] = glms_quat_mul(turn, p->rotations[joint]);
    for (int i = joint + 1; i < JOINTS; i++) {
        p->rotations[i] = glms_quat_mul(turn, p->rotations[i]);
        p->positions[i] = glms_vec3_add(p->positions[joint], rotate(turn, between(p, joint, i)));
    }
}

static void aim_joint(pose *p, int joint, vec3s goal) {
    turn_joint(p, joint,
               shortest_turn(between(p, joint, END), glms_vec3_sub(goal, p->positions[joint])));
}

static bool reaches(vec3s point, vec3s goal) {
    return glms_vec3_distance2(point, goal) <= TOLERANCE * TOLERANCE;
}

/* Bends the middle joint by the law of cosines, and then aims the root. */
static void bend_and_aim(pose *p, vec3s goal) {
    vec3s upper = between(p, 0, MIDDLE);
    vec3s lower = between(p, MIDDLE, END);
    float product = sqrtf(glms_vec3_norm2(upper) * glms_vec3_norm2(lower));
    float wanted = (glms_vec3_distance2(goal, p->positions[0]) - glms_vec3_norm2(upper) -
                    glms_vec3_norm2(lower)) /
                   2;
    float angle = acosf(glm_clamp(wanted / product, -1, 1)) -
                  acosf(glm_clamp(glms_vec3_dot(upper, lower) / product, -1, 1));
    turn_joint(p, MIDDLE, glms_quatv(angle, glms_vec3_cross(upper, lower)));
    aim_joint(p, 0, goal);
}

static vec3s across(vec3s v, vec3s unit) {
    return glms_vec3_muladds(unit, -glms_vec3_dot(v, unit), v);
}

static void solve_two_bone(pose *p, vec3s goal, vec3s pole) {
    bend_and_aim(p, goal);
    vec3s line = glms_vec3_normalize(between(p, 0, END));
    vec3s elbow = across(between(p, 0, MIDDLE), line);
    pole = across(glms_vec3_sub(pole, p->positions[0]), line);
    float angle =
        atan2f(glms_vec3_dot(glms_vec3_cross(elbow, pole), line), glms_vec3_dot(elbow, pole));
    turn_joint(p, 0, glms_quatv(angle, line));
}

/* A pass moves only the end until all its turns are known, and then applies them from the root. */
static void solve_ccd(pose *p, vec3s goal) {
    for (int round = 0; round < ITERATIONS && !reaches(p->positions[END], goal); round++) {
        versors turns[END];
        vec3s end = p->positions[END];
        for (int i = END - 1; i >= 0; i--) {
            vec3s arm = glms_vec3_sub(end, p->positions[i]);
            turns[i] = shortest_turn(arm, glms_vec3_sub(goal, p->positions[i]));
            end = glms_vec3_add(p->positions[i], rotate(turns[i], arm));
        }
        versors turn = glms_quat_identity();
        vec3s before = p->positions[0];
        for (int i = 0; i < END; i++) {
            vec3s bone = glms_vec3_sub(p->positions[i + 1], before);
            before = p->positions[i + 1];
            turn = glms_quat_mul(turn, turns[i]);
            p->rotations[i] = glms_quat_mul(turn, p->rotations[i]);
            p->positions[i + 1] = glms_vec3_add(p->positions[i], rotate(turn, bone));
        }
        p->rotations[END] = glms_quat_mul(turn, p->rotations[END]);
    }
}

/* Aims each bone at the next point, from the root on. */
static void follow(pose *p, const vec3s points[JOINTS]) {
    versors turn = glms_quat_identity();
    for (int i = 0; i < END; i++) {
        vec3s bone = rotate(turn, between(p, i, i + 1));
        turn = glms_quat_mul(shortest_turn(bone, glms_vec3_sub(points[i + 1], points[i])), turn);
        p->rotations[i] = glms_quat_mul(turn, p->rotations[i]);
    }
    p->rotations[END] = glms_quat_mul(turn, p->rotations[END]);
    memcpy(p->positions, points, sizeof p->positions);
}

static vec3s towards(vec3s from, vec3s to, float length) {
    return glms_vec3_add(from, glms_vec3_scale_as(glms_vec3_sub(to, from), length));
}

static void solve_fabrik(pose *p, vec3s goal) {
    vec3s points[JOINTS];
    float lengths[END];
    memcpy(points, p->positions, sizeof points);
    for (int i = 0; i < END; i++) {
        lengths[i] = glms_vec3_norm(between(p, i, i + 1));
    }
    for (int round = 0; round < ITERATIONS && !reaches(points[END], goal); round++) {
        points[END] = goal;
        for (int i = END - 1; i > 0; i--) {
            points[i] = towards(points[i + 1], points[i], lengths[i]);
        }
        for (int i = 0; i < END; i++) {
            points[i + 1] = towards(points[i], points[i + 1], lengths[i]);
        }
    }
    follow(p, points);
}

static void kick(bead *beads, vec3s push, float coupling, float seconds) {
    vec3s inner = beads[0].strain;
    for (int i = 0; i < END; i++) {
        vec3s outer =
            i + 1 < END ? glms_vec3_sub(beads[i + 1].strain, beads[i].strain) : glms_vec3_zero();
        vec3s force = glms_vec3_muladds(glms_vec3_sub(outer, inner), coupling, push);
        beads[i].momentum = glms_vec3_muladds(force, seconds, beads[i].momentum);
        inner = outer;
    }
}

static void drift(bead *b, vec3s posed, const tsp_spring_settings *spring, float seconds) {
    float reach = seconds / (1 + seconds * (spring->damping + spring->drag) / 2);
    vec3s damped = glms_vec3_scale(glms_vec3_add(b->strain, glms_vec3_sub(b->direction, posed)),
                                   spring->damping / 2);
    vec3s aside = across(glms_vec3_scale(glms_vec3_sub(b->momentum, damped), reach), b->direction);
    vec3s end = glms_vec3_normalize(
        glms_vec3_muladds(b->direction, sqrtf(glm_max(1 - glms_vec3_norm2(aside), 0)), aside));
    b->momentum =
        glms_vec3_muladds(glms_vec3_sub(end, b->direction), 1 / reach - spring->drag, damped);
    b->direction = end;
    b->strain = glms_vec3_sub(end, posed);
}

/* Leapfrog substeps, with the pose blended linearly between two frames. */
static void swing(const plain_skeletons *all, skeleton *s, pose *p, mat4s world, mat4s inverse,
                  float seconds) {
    vec3s posed[END];
    float lengths[END];
    float total = 0;
    for (int i = 0; i < END; i++) {
        vec3s bone = glms_mat4_mulv3(world, between(p, i, i + 1), 0);
        lengths[i] = glms_vec3_norm(bone);
        total += lengths[i];
        posed[i] = glms_vec3_divs(bone, lengths[i]);
    }
    float gain = 3.0F * END / (2 * END + 1) / total;
    vec3s root = glms_mat4_mulv3(world, p->positions[0], 1);
    vec3s velocity = glms_vec3_divs(glms_vec3_sub(root, s->root), seconds);
    vec3s jolt =
        glms_vec3_scale(glms_vec3_sub(s->root_velocity, velocity), s->frames > 1 ? gain : 0);
    s->root = root;
    s->root_velocity = velocity;
    if (s->frames++ == 0) {
        for (int i = 0; i < END; i++) {
            s->beads[i] = (bead){.posed = posed[i], .direction = posed[i]};
        }
        return;
    }
    for (int i = 0; i < END; i++) {
        s->beads[i].momentum = glms_vec3_add(s->beads[i].momentum, jolt);
    }
    vec3s push = glms_vec3_scale(
        glms_vec3_muladds(velocity, -all->spring.drag, vec3_to_glm(all->spring.gravity)), gain);
    int steps = (int)(seconds * SPRING_STEPS_A_SECOND + 0.999F);
    float each = seconds / (float)steps;
    kick(s->beads, push, all->coupling, each / 2);
    for (int done = 1; done <= steps; done++) {
        for (int i = 0; i < END; i++) {
            vec3s now = glms_vec3_lerp(s->beads[i].posed, posed[i], (float)done / (float)steps);
            drift(&s->beads[i], now, &all->spring, each);
        }
        kick(s->beads, push, all->coupling, done < steps ? each : each / 2);
    }
    vec3s points[JOINTS] = {p->positions[0]};
    for (int i = 0; i < END; i++) {
        s->beads[i].posed = posed[i];
        points[i + 1] = glms_vec3_muladds(glms_mat4_mulv3(inverse, s->beads[i].direction, 0),
                                          lengths[i], points[i]);
    }
    follow(p, points);
}

/* The pose between the two ticks, in the skeleton's frame. */
static void blend(const skeleton *s, float fraction, pose *p) {
    for (int i = 0; i < JOINTS; i++) {
        p->rotations[i] = glms_quat_slerp(s->from.rotations[i], s->to.rotations[i], fraction);
        p->positions[i] = glms_vec3_lerp(s->from.positions[i], s->to.positions[i], fraction);
        if (i > 0) {
            p->positions[i] =
                glms_vec3_add(p->positions[i - 1], rotate(p->rotations[i - 1], p->positions[i]));
            p->rotations[i] = glms_quat_mul(p->rotations[i - 1], p->rotations[i]);
        }
    }
}

static mat4s matrix_of(const pose *p, int joint) {
    mat4s matrix = glms_quat_mat4(p->rotations[joint]);
    matrix.col[3] = glms_vec4(p->positions[joint], 1);
    return matrix;
}

/* All that it calls is inlined, so that no structure is passed through memory. */
__attribute__((flatten)) void plain_skeletons_update(plain_skeletons *all,
                                                     const skeleton_inputs *inputs, float fraction,
                                                     float seconds) {
    for (size_t index = 0; index < all->count; index++) {
        skeleton *s = &all->items[index];
        pose p;
        blend(s, fraction, &p);
        mat4s world = mat4_to_glm(&inputs[index].world);
        mat4s inverse = world;
        glm_inv_tr(inverse.raw);
        vec3s goal = glms_mat4_mulv3(inverse, vec3_to_glm(inputs[index].target), 1);
        if (all->solver == SPRING) {
            swing(all, s, &p, world, inverse, seconds);
        } else if (all->solver == TSP_IK_TWO_BONE) {
            solve_two_bone(&p, goal, vec3_to_glm(inputs[index].pole));
        } else {
            if (all->solver == TSP_IK_CCD) {
                solve_ccd(&p, goal);
            } else {
                solve_fabrik(&p, goal);
            }
            if (!reaches(p.positions[END], goal)) {
                bend_and_aim(&p, goal);
            }
        }
        for (int i = 0; i < JOINTS; i++) {
            s->bones[i] = matrix_of(&p, i);
            glm_mul(s->bones[i].raw, all->inverse_binds[i].raw, s->skin[i].raw);
        }
    }
}

void plain_skeleton_set_poses(plain_skeletons *all, size_t index, const tsp_pose poses[JOINTS]) {
    skeleton *s = &all->items[index];
    s->from = s->to;
    for (int i = 0; i < JOINTS; i++) {
        s->to.rotations[i] = quat_to_glm(poses[i].rotation);
        s->to.positions[i] = vec3_to_glm(poses[i].position);
    }
}

plain_skeletons *plain_skeletons_create(size_t count, int solver, const tsp_pose rest[JOINTS],
                                        tsp_spring_settings spring) {
    plain_skeletons *all = bench_allocate(1, sizeof *all + count * sizeof(skeleton));
    float slowest = 2 * sinf(GLM_PIf / (4 * END + 2));
    all->count = count;
    all->solver = solver;
    all->spring = spring;
    all->coupling = spring.stiffness / (slowest * slowest);
    for (size_t index = 0; index < 2 * count; index++) {
        plain_skeleton_set_poses(all, index / 2, rest);
    }
    pose bound;
    blend(all->items, 1, &bound);
    for (int i = 0; i < JOINTS; i++) {
        all->inverse_binds[i] = glms_mat4_inv(matrix_of(&bound, i));
    }
    return all;
}

tsp_mat4 plain_skin_matrix(const plain_skeletons *all, size_t index, int joint) {
    return mat4_from_glm(all->items[index].skin[joint]);
}
