/* The skeleton/ rows: a frame of 1000 skinned skeletons of 5 joints. */
#include "bench.h"

#include <truespin/node.h>

#include "base/memory.h"
#include "plain_skeleton.h"

#include <stdlib.h>

void bench_skeleton(bench *run);

enum {
    SKELETONS = 1000,
    FRAMES_A_TICK = 6
};

static const float BONE_LENGTH = 0.25F;
static const double FRAME_SECONDS = 1.0 / 60;

typedef struct crowd {
    tsp_scene *scene;
    tsp_rig *rig;
    tsp_skeleton *skeletons[SKELETONS];
    tsp_node_id targets[SKELETONS];
    long frame;
    /* The baseline has these, and takes its inputs from the scene, which is not timed. */
    plain_skeletons *plain;
    skeleton_inputs inputs[SKELETONS];
} crowd;

static const tsp_vec3 POLE = {0, 0, -1};

static tsp_spring_settings spring_settings(void) {
    tsp_spring_settings settings = tsp_default_spring_def().settings;
    settings.gravity = tsp_v3(0, -9.81F, 0);
    return settings;
}

static void bend_bones(tsp_quat rotation, tsp_pose poses[JOINTS]) {
    for (int bone = 0; bone < JOINTS; bone++) {
        poses[bone] = tsp_pose_make(tsp_v3(0, bone > 0 ? BONE_LENGTH : 0, 0), rotation);
    }
}

static void add_modifier(crowd *c, int i, int solver, bool mutable_axes) {
    if (solver == SPRING) {
        tsp_spring_def def = tsp_default_spring_def();
        def.root = 0;
        def.end = JOINTS - 1;
        def.settings = spring_settings();
        BENCH_OK(tsp_spring_create(c->skeletons[i], &def, NULL, NULL));
        return;
    }
    tsp_ik_def def = tsp_default_ik_def();
    def.solver = (tsp_ik_solver)solver;
    def.root = 0;
    def.middle = JOINTS / 2;
    def.end = JOINTS - 1;
    def.target.node = c->targets[i];
    def.use_pole = solver == TSP_IK_TWO_BONE;
    def.pole = tsp_anchor_on_node(tsp_skeleton_node(c->skeletons[i]), POLE);
    def.iterations = ITERATIONS;
    def.mutable_axes = mutable_axes;
    BENCH_OK(tsp_ik_create(c->skeletons[i], &def, NULL, NULL));
}

static crowd *crowd_create(int solver, bool mutable_axes) {
    crowd *c = bench_allocate(1, sizeof *c);
    tsp_bone bones[JOINTS];
    int32_t joints[JOINTS];
    tsp_pose rest[JOINTS];
    bend_bones(tsp_quat_identity(), rest);
    for (int i = 0; i < JOINTS; i++) {
        bones[i] = (tsp_bone){NULL, i - 1, rest[i]};
        joints[i] = i;
    }
    tsp_skin skin = {JOINTS, joints, NULL};
    tsp_rig_def rig = tsp_default_rig_def();
    rig.bones = bones;
    rig.bone_count = JOINTS;
    rig.skins = &skin;
    rig.skin_count = 1;
    BENCH_OK(tsp_rig_create(&rig, &c->rig, NULL));
    BENCH_OK(tsp_scene_create(NULL, &c->scene, NULL));
    tsp_skeleton_def def = tsp_default_skeleton_def();
    def.rig = c->rig;
    for (int i = 0; i < SKELETONS; i++) {
        BENCH_OK(tsp_node_create(c->scene, TSP_NO_NODE, tsp_pose_identity(), &def.node));
        BENCH_OK(tsp_node_create(c->scene, def.node, tsp_pose_identity(), &c->targets[i]));
        BENCH_OK(tsp_skeleton_create(c->scene, &def, &c->skeletons[i], NULL));
        add_modifier(c, i, solver, mutable_axes);
    }
    return c;
}

static crowd *plain_crowd_create(int solver) {
    crowd *c = crowd_create(solver, true);
    tsp_pose rest[JOINTS];
    bend_bones(tsp_quat_identity(), rest);
    c->plain = plain_skeletons_create(SKELETONS, solver, rest, spring_settings());
    return c;
}

static void crowd_destroy(crowd *c) {
    free(c->plain);
    for (int i = 0; i < SKELETONS; i++) {
        tsp_skeleton_destroy(c->skeletons[i]);
    }
    tsp_rig_destroy(c->rig);
    tsp_scene_destroy(c->scene);
    free(c);
}

/* Every skeleton sways on a circle, bends each bone, and has its target go round it. */
static void tick(crowd *c) {
    BENCH_OK(tsp_scene_begin_tick(c->scene, FRAMES_A_TICK * FRAME_SECONDS));
    for (int i = 0; i < SKELETONS; i++) {
        float phase = (float)fmod(3 * FRAME_SECONDS * (double)c->frame + i, TSP_TAU);
        tsp_vec3 round = {0.5F * cosf(phase), 0, 0.5F * sinf(phase)};
        tsp_quat sway = tsp_quat_about(round, 0.2F);
        BENCH_OK(tsp_node_set_pose(c->scene, tsp_skeleton_node(c->skeletons[i]),
                                   tsp_pose_make(round, sway)));
        BENCH_OK(tsp_node_set_position(c->scene, c->targets[i],
                                       tsp_v3(round.z, 0.6F, 0.3F + round.x / 2)));
        tsp_pose poses[JOINTS];
        bend_bones(sway, poses);
        if (c->plain) {
            plain_skeleton_set_poses(c->plain, (size_t)i, poses);
        } else {
            BENCH_OK(tsp_skeleton_set_poses(c->skeletons[i], poses));
        }
    }
    BENCH_OK(tsp_scene_end_tick(c->scene));
}

static void move_scene(void *context) {
    crowd *c = context;
    if (c->frame % FRAMES_A_TICK == 0) {
        tick(c);
    }
    BENCH_OK(tsp_scene_update(c->scene, (float)(c->frame++ % FRAMES_A_TICK) / FRAMES_A_TICK));
    for (int i = 0; c->plain && i < SKELETONS; i++) {
        tsp_mat4 target = tsp_node_drawn_matrix(c->scene, c->targets[i]);
        c->inputs[i] =
            (skeleton_inputs){tsp_node_drawn_matrix(c->scene, tsp_skeleton_node(c->skeletons[i])),
                              tsp_mat4_column(&target, 3), POLE};
    }
}

static void update_plainly(void *context) {
    crowd *c = context;
    plain_skeletons_update(c->plain, c->inputs, tsp_scene_alpha(c->scene), (float)FRAME_SECONDS);
}

static void update(void *context) {
    crowd *c = context;
    BENCH_OK(tsp_skeleton_update_many(c->skeletons, SKELETONS, FRAME_SECONDS));
}

static void update_singly(void *context) {
    crowd *c = context;
    for (int i = 0; i < SKELETONS; i++) {
        BENCH_OK(tsp_skeleton_update(c->skeletons[i], FRAME_SECONDS));
    }
}

static void require_work_done(const crowd *c, int solver) {
    for (int i = 0; i < SKELETONS; i++) {
        tsp_mat4 end = tsp_skeleton_drawn_matrix(c->skeletons[i], JOINTS - 1);
        if (solver == SPRING) {
            /* The pose alone would tilt the first bone by 0.2 rad or less. */
            float upright = tsp_skeleton_bone_matrices(c->skeletons[i])[0].m[5];
            bench_require(upright > 0.5F && fabsf(upright - cosf(0.2F)) > 1e-3F,
                          "the springs swung");
        } else {
            tsp_vec3 target = tsp_node_drawn_pose(c->scene, c->targets[i]).position;
            bench_require(tsp_vec3_distance(tsp_mat4_column(&end, 3), target) < 1e-3F,
                          "the chains reached their targets");
        }
    }
}

static bench_side side_of(crowd *c, void (*run)(void *context), const char *label) {
    return (bench_side){label, run, move_scene, c, SKELETONS};
}

/* Plays the same frames on both sides, and compares the skins. Springs differ a little, because
 * between frames ours follow a parabola. */
static void require_same_skins(crowd *ours, void (*run)(void *context), crowd *theirs, int solver) {
    for (int frame = 0; frame < 100; frame++) {
        move_scene(ours);
        run(ours);
        move_scene(theirs);
        update_plainly(theirs);
    }
    float tolerance = solver == SPRING ? 0.05F : 1e-3F;
    for (int i = 0; i < SKELETONS; i++) {
        for (int joint = 0; joint < JOINTS; joint++) {
            tsp_mat4 plain = plain_skin_matrix(theirs->plain, (size_t)i, joint);
            const tsp_mat4 *drawn = &tsp_skeleton_skin_matrices(ours->skeletons[i], 0)[joint];
            for (int k = 0; k < 16; k++) {
                bench_require(fabsf(drawn->m[k] - plain.m[k]) < tolerance,
                              "both sides draw the same skins");
            }
        }
    }
}

void bench_skeleton(bench *run) {
    const struct {
        const char *name;
        int solver;
        void (*run)(void *context);
    } rows[] = {{"skeleton/spring", SPRING, update},
                {"skeleton/ccd", TSP_IK_CCD, update},
                {"skeleton/fabrik", TSP_IK_FABRIK, update},
                {"skeleton/two-bone", TSP_IK_TWO_BONE, update},
                {"skeleton/single/spring", SPRING, update_singly},
                {"skeleton/single/two-bone", TSP_IK_TWO_BONE, update_singly}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (bench_wants(run, rows[i].name)) {
            crowd *ours = crowd_create(rows[i].solver, true);
            crowd *theirs = plain_crowd_create(rows[i].solver);
            require_same_skins(ours, rows[i].run, theirs, rows[i].solver);
            bench_side plain = side_of(theirs, update_plainly, "plain cglm");
            bench_compare(run, rows[i].name, 3, side_of(ours, rows[i].run, NULL), &plain, 1);
            require_work_done(ours, rows[i].solver);
            crowd_destroy(ours);
            crowd_destroy(theirs);
        }
    }
    if (bench_wants(run, "skeleton/mutable")) {
        crowd *with = crowd_create(TSP_IK_CCD, true);
        crowd *without = crowd_create(TSP_IK_CCD, false);
        bench_side fixed = side_of(without, update, "CCD with rest axes");
        bench_compare(run, "skeleton/mutable", 0.98, side_of(with, update, NULL), &fixed, 1);
        require_work_done(with, TSP_IK_CCD);
        require_work_done(without, TSP_IK_CCD);
        crowd_destroy(with);
        crowd_destroy(without);
    }
}
