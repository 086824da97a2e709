/* Random edits to a scene and to the model, which must agree in every frame. */
#include "model.h"
#include "stage.h"

#include <string.h>

typedef struct trial {
    tsp_scene *scene;
    model m;
    uint64_t seed, hash;
    bool stretched; /* with uneven scales, which the model cannot reparent under */
    bool in_tick, interpolating, held;
    double fraction;
    /* What a renderer would hold, had it copied only the changed nodes. */
    tsp_mat4 copied[MODEL_NODES + 1];
} trial;

static tsp_pose random_pose(trial *t) {
    tsp_pose pose = random_sample(&t->seed, 3).pose;
    float size = random_below(&t->seed, 2) ? 1 : random_between(&t->seed, 0.8F, 1.25F);
    pose.scale = t->stretched ? tsp_vec3_scale(pose.scale, 0.6F) : tsp_v3(size, size, size);
    return pose;
}

/* Picks a random node that exists, or the world. */
static int pick(trial *t) {
    int node = (int)random_below(&t->seed, MODEL_NODES);
    return t->m.nodes[node].alive ? node : WORLD;
}

static void put(trial *t, int node, exact_pose pose) {
    t->m.nodes[node].to = pose;
    t->m.nodes[node].spins = false;
    t->m.nodes[node].rests |= !t->in_tick;
}

static void create(trial *t, int node) {
    int parent = pick(t);
    tsp_pose pose = random_pose(t);
    model_node *n = &t->m.nodes[node];
    *n = (model_node){.alive = true, .parent = parent, .rests = true, .to = exact_from(pose)};
    n->from = n->to;
    assert_ok(tsp_node_create(t->scene, t->m.nodes[parent].id, pose, &n->id));
}

static void spin(trial *t, int node) {
    model_node *n = &t->m.nodes[node];
    const double *q = n->from.rotation;
    tsp_sample sample = {.pose = random_pose(t), .known = TSP_KNOWN_AXLE | TSP_KNOWN_TURNED};
    sample.axle = random_direction(&t->seed);
    sample.turned = random_between(&t->seed, -20, 20);
    sample.pose.rotation = tsp_quat_normalize(
        tsp_quat_mul((tsp_quat){(float)q[0], (float)q[1], (float)q[2], (float)q[3]},
                     turned_about(sample.axle, sample.turned)));
    set_sample(t->scene, n->id, sample);
    put(t, node, exact_from(sample.pose));
    tsp_vec3 turn = tsp_vec3_scale(sample.axle, sample.turned);
    memcpy(n->spin, (double[]){turn.x, turn.y, turn.z}, sizeof n->spin);
    n->spins = !n->reparented;
}

static exact_pose last_tick_end(const model *m, int node) {
    const model_node *n = &m->nodes[node];
    return node == WORLD   ? exact_from(tsp_pose_identity())
           : n->reparented ? n->from_in_world
                           : exact_under(last_tick_end(m, model_carrier(m, node)), n->from);
}

static bool rides_cut(const model *m, int node) {
    int carrier = model_carrier(m, node);
    return carrier != WORLD && (m->nodes[carrier].cut || rides_cut(m, carrier));
}

static void reparent(trial *t, int node, int parent, bool top_level, tsp_keep keep) {
    model *m = &t->m;
    model_node *n = &m->nodes[node];
    bool loop = model_is_under(m, parent, node);
    assert_result(top_level != n->top_level
                      ? tsp_node_set_top_level(t->scene, n->id, top_level)
                      : tsp_node_set_parent(t->scene, n->id, m->nodes[parent].id, keep),
                  loop ? TSP_INVALID : TSP_OK);
    if (loop || (parent == n->parent && top_level == n->top_level)) {
        return;
    }
    exact_pose latest = model_world_pose(m, node, 1);
    exact_pose drawn = model_world_pose(m, node, t->fraction);
    n->from_in_world = last_tick_end(m, node);
    n->reparented = t->in_tick;
    n->cut |= t->in_tick && keep == TSP_KEEP_WORLD && rides_cut(m, node);
    n->parent = parent;
    n->top_level = top_level;
    n->follows_later_cut = keep == TSP_KEEP_WORLD && !rides_cut(m, node);
    int carrier = model_carrier(m, node);
    put(t, node,
        keep == TSP_KEEP_WORLD ? exact_relative(model_world_pose(m, carrier, 1), latest) : n->to);
    if (!t->in_tick && keep == TSP_KEEP_WORLD && t->fraction < 1) {
        n->from = exact_relative(model_world_pose(m, carrier, t->fraction), drawn);
        n->start = t->fraction;
        n->rests = false;
    }
}

static void shift_origin(trial *t) {
    tsp_vec3 offset = random_vec3(&t->seed, 1);
    assert_ok(tsp_scene_shift_origin(t->scene, offset));
    exact_pose origin = exact_from(tsp_pose_make(offset, tsp_quat_identity()));
    for (int node = 1; node < MODEL_NODES; node++) {
        model_node *n = &t->m.nodes[node];
        n->from_in_world = exact_relative(origin, n->from_in_world);
        if (model_carrier(&t->m, node) == WORLD) {
            n->from = exact_relative(origin, n->from);
            n->to = exact_relative(origin, n->to);
        }
    }
}

static void edit_subtree(trial *t, int node, bool destroy) {
    tsp_node_id id = t->m.nodes[node].id;
    assert_ok(destroy ? tsp_node_destroy(t->scene, id)
                      : tsp_node_cut(t->scene, id, TSP_CUT_SUBTREE));
    for (int other = 1; other < MODEL_NODES; other++) {
        if (t->m.nodes[other].alive && model_is_under(&t->m, other, node)) {
            t->m.nodes[other].rests = t->m.nodes[other].cut = true;
            t->m.nodes[other].alive = !destroy;
        }
    }
}

static void edit_node(trial *t, int node) {
    model_node *n = &t->m.nodes[node];
    tsp_pose pose = random_pose(t);
    uint32_t kind = random_below(&t->seed, t->stretched ? 30 : 38);
    if (kind < 10) {
        assert_ok(tsp_node_set_pose(t->scene, n->id, pose));
        put(t, node, exact_from(pose));
    } else if (kind < 18) {
        spin(t, node);
    } else if (kind < 21) {
        assert_ok(tsp_node_set_position(t->scene, n->id, pose.position));
        memcpy(n->to.position, exact_from(pose).position, sizeof n->to.position);
        n->rests |= !t->in_tick;
    } else if (kind < 23) {
        assert_ok(tsp_node_teleport(t->scene, n->id, pose));
        put(t, node, exact_from(pose));
        n->rests = n->cut = true;
    } else if (kind < 25) {
        edit_subtree(t, node, kind == 23);
    } else if (kind < 27) {
        n->mode = (tsp_mode)random_below(&t->seed, 3);
        assert_ok(tsp_node_set_mode(t->scene, n->id, n->mode));
    } else if (kind < 29) {
        n->hidden = random_below(&t->seed, 3) == 0;
        assert_ok(tsp_node_set_visible(t->scene, n->id, !n->hidden));
    } else if (kind < 30) {
        shift_origin(t);
    } else if (kind < 33) {
        assert_ok(tsp_node_set_world_pose(t->scene, n->id, pose));
        exact_pose parent = model_world_pose(&t->m, model_carrier(&t->m, node), t->fraction);
        put(t, node, exact_relative(parent, exact_from(pose)));
    } else if (kind < 37) {
        reparent(t, node, pick(t), n->top_level, kind < 36 ? TSP_KEEP_WORLD : TSP_KEEP_LOCAL);
    } else {
        reparent(t, node, n->parent, !n->top_level, TSP_KEEP_WORLD);
    }
}

static void edit(trial *t) {
    bool was_visible[MODEL_NODES];
    for (int node = 1; node < MODEL_NODES; node++) {
        was_visible[node] = !t->m.nodes[node].alive || model_visible(&t->m, node);
    }
    int chosen = 1 + (int)random_below(&t->seed, MODEL_NODES - 1);
    (t->m.nodes[chosen].alive ? edit_node : create)(t, chosen);
    for (int node = 1; node < MODEL_NODES; node++) {
        model_node *n = &t->m.nodes[node];
        bool shown = n->alive && !was_visible[node] && model_visible(&t->m, node);
        n->cut |= shown;
        n->rests |= shown || (n->alive && !t->in_tick && model_mode(&t->m, node) == TSP_MODE_OFF);
    }
}

static void rebase(model *m, int node) {
    model_node *n = &m->nodes[node];
    if (node != WORLD) {
        rebase(m, model_carrier(m, node));
        if (n->reparented) {
            n->cut |= n->follows_later_cut && rides_cut(m, node);
            n->from =
                exact_relative(model_world_pose(m, model_carrier(m, node), 0), n->from_in_world);
        }
        n->reparented = false;
        n->rests |= n->cut || model_mode(m, node) == TSP_MODE_OFF;
    }
}

static void run_tick(trial *t) {
    for (model_node *n = t->m.nodes; n < t->m.nodes + MODEL_NODES; n++) {
        n->from = n->to;
        n->rests = n->cut = n->spins = false;
        n->start = 0;
    }
    t->in_tick = true;
    t->held = false;
    t->fraction = 1;
    IN_TICK (t->scene) {
        for (uint32_t edits = random_below(&t->seed, 1U << random_below(&t->seed, 7)); edits > 0;
             edits--) {
            edit(t);
        }
    }
    t->in_tick = false;
    for (int node = 1; node < MODEL_NODES; node++) {
        if (t->m.nodes[node].alive) {
            rebase(&t->m, node);
        }
    }
}

static void assert_agrees(const trial *t, tsp_mat4 matrix, int node, double fraction) {
    tsp_mat4 expected = model_world_matrix(&t->m, node, fraction);
    assert_mat4_near(matrix, expected, 2e-4 * matrix_gap(expected, (tsp_mat4){{0}}));
}

static void run_frame(trial *t, float alpha) {
    t->interpolating ^= random_below(&t->seed, t->interpolating ? 20 : 3) == 0;
    tsp_scene_set_interpolation(t->scene, t->interpolating);
    assert_ok(tsp_scene_update(t->scene, alpha));
    t->held |= !t->interpolating;
    t->fraction = t->held ? 1 : alpha;
    for (uint32_t edits = random_below(&t->seed, 3); edits > 0; edits--) {
        edit(t);
        int node = pick(t);
        assert_agrees(t, tsp_node_drawn_matrix(t->scene, t->m.nodes[node].id), node, t->fraction);
    }
    tsp_frame frame = tsp_scene_finish_frame(t->scene);
    for (size_t i = 0; i < frame.changed_count; i++) {
        t->copied[frame.changed[i]] = frame.matrices[frame.changed[i]];
    }
    size_t alive = 0;
    for (int node = 1; node < MODEL_NODES; node++) {
        tsp_node_id id = t->m.nodes[node].id;
        assert_true(tsp_node_exists(t->scene, id) == t->m.nodes[node].alive);
        if (!t->m.nodes[node].alive) {
            continue;
        }
        alive++;
        assert_agrees(t, frame.matrices[id.index], node, t->fraction);
        assert_memory_equal(&t->copied[id.index], &frame.matrices[id.index], sizeof(tsp_mat4));
        assert_true(tsp_node_visible(t->scene, id) == model_visible(&t->m, node));
        tsp_node_id drawn;
        tsp_scene_visible_nodes_at(t->scene, &id.index, 1, &drawn);
        assert_int_equal(drawn.generation, model_visible(&t->m, node) ? id.generation : 0);
        if (tsp_node_jumped_in_frame(t->scene, id)) {
            assert_memory_equal(&frame.previous[id.index], &frame.matrices[id.index],
                                sizeof(tsp_mat4));
        }
        t->hash = tsp_hash_bytes(t->hash, &frame.matrices[id.index], sizeof(tsp_mat4));
    }
    assert_int_equal(tsp_scene_node_count(t->scene), alive);
    int node = pick(t);
    if (node != WORLD) {
        tsp_mat4 later;
        assert_ok(tsp_node_matrix_at(t->scene, t->m.nodes[node].id, 0.95F, &later));
        assert_agrees(t, later, node, 0.95F);
        assert_agrees(t, tsp_node_world_matrix(t->scene, t->m.nodes[node].id), node, 1);
    }
}

static uint64_t run_trial(uint64_t seed, tsp_simd simd) {
    trial t = {.seed = seed, .stretched = seed % 3 == 0, .interpolating = true};
    tsp_scene_def def = tsp_default_scene_def();
    def.host.simd = simd;
    def.motion_vectors = true;
    def.capacity = 0;
    assert_ok(tsp_scene_create(&def, &t.scene, NULL));
    for (int tick = 0; tick < 150; tick++) {
        run_tick(&t);
        uint32_t frames = random_below(&t.seed, 4);
        for (uint32_t frame = 0; frame < frames; frame++) {
            run_frame(&t, ((float)frame + random_between(&t.seed, 0, 0.9F)) / (float)frames);
        }
    }
    tsp_scene_destroy(t.scene);
    return t.hash;
}

TEST(random_edits_agree_with_a_plain_model) {
    for (uint64_t seed = 1; seed <= 24; seed++) {
        run_trial(seed, TSP_SIMD_BEST);
    }
}

TEST(every_instruction_set_gives_the_same_bits) {
    for (uint64_t seed = 101; seed <= 103; seed++) {
        uint64_t baseline = run_trial(seed, TSP_SIMD_BASELINE);
        assert_int_equal(run_trial(seed, TSP_SIMD_AVX2), baseline);
        assert_int_equal(run_trial(seed, TSP_SIMD_AVX512), baseline);
    }
}

RUN_TESTS(cmocka_unit_test(random_edits_agree_with_a_plain_model),
          cmocka_unit_test(every_instruction_set_gives_the_same_bits))
