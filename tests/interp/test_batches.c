/* Writing many nodes in one call, and working on whole blocks of them, also among threads. */
#include "base/hash.h"
#include "stage.h"

#include <stdlib.h>

/* Enough for the scene to use threads, and not a whole number of blocks. */
enum {
    NODES = 9001
};

typedef struct forest {
    tsp_scene *scene;
    tsp_node_id nodes[NODES];
    tsp_sample samples[NODES];
    size_t jobs;
} forest;

static void count_and_share(void *user, size_t count, tsp_job *job, void *context) {
    ((forest *)user)->jobs++;
    two_threads(NULL, count, job, context);
}

/* Trees of random shapes. Some nodes extrapolate, and some are switched off. */
static forest *plant(bool threaded, tsp_simd simd) {
    forest *f = calloc(1, sizeof *f);
    assert_non_null(f);
    tsp_scene_def def = tsp_default_scene_def();
    def.host.parallel_for = threaded ? count_and_share : NULL;
    def.host.user = f;
    def.host.simd = simd;
    assert_ok(tsp_scene_create(&def, &f->scene, NULL));
    uint64_t seed = 1;
    for (uint32_t i = 0; i < NODES; i++) {
        bool root = i < 8 || random_below(&seed, 3) == 0;
        f->nodes[i] =
            add_node(f->scene, root ? TSP_NO_NODE : f->nodes[i - 1 - random_below(&seed, 8)], UP);
        if (i % 500 == 499) {
            assert_ok(tsp_node_set_mode(f->scene, f->nodes[i],
                                        i % 1000 < 500 ? TSP_MODE_OFF : TSP_MODE_EXTRAPOLATE));
        }
    }
    return f;
}

static void fell(forest *f) {
    tsp_scene_destroy(f->scene);
    free(f);
}

static void choose_samples(forest *f, uint64_t seed) {
    for (size_t i = 0; i < NODES; i++) {
        f->samples[i] = i % 7 ? rolling(3, (double)i, 0.1 * (double)seed) : random_sample(&seed, 2);
        seed %= 100;
    }
}

static void write_singly(forest *f, size_t count) {
    for (size_t i = 0; i < count; i++) {
        set_sample(f->scene, f->nodes[i], f->samples[i]);
    }
}

static void assert_same_frame(const forest *a, const forest *b) {
    assert_ok(tsp_scene_update(a->scene, 0.4F));
    assert_ok(tsp_scene_update(b->scene, 0.4F));
    tsp_frame first = tsp_scene_finish_frame(a->scene);
    tsp_frame second = tsp_scene_finish_frame(b->scene);
    assert_int_equal(first.changed_count, second.changed_count);
    assert_memory_equal(first.changed, second.changed, first.changed_count * sizeof(uint32_t));
    assert_memory_equal(first.matrices, second.matrices, first.count * sizeof(tsp_mat4));
    for (size_t i = 0; i < NODES; i++) {
        tsp_sample kept[2] = {tsp_node_sample(a->scene, a->nodes[i]),
                              tsp_node_sample(b->scene, b->nodes[i])};
        assert_memory_equal(&kept[0], &kept[1], sizeof *kept);
    }
}

TEST(batches_on_threads_give_the_bits_of_single_calls_on_one) {
    forest *plain = plant(false, TSP_SIMD_BASELINE);
    forest *shared = plant(true, TSP_SIMD_BEST);
    const size_t counts[] = {NODES, NODES, NODES, NODES - 300, 40, NODES};
    for (size_t tick = 0; tick < COUNT_OF(counts); tick++) {
        choose_samples(plain, tick);
        IN_TICK (plain->scene) {
            write_singly(plain, counts[tick]);
        }
        shared->jobs = 0;
        IN_TICK (shared->scene) {
            assert_ok(
                tsp_scene_set_samples(shared->scene, shared->nodes, plain->samples, counts[tick]));
        }
        assert_same_frame(plain, shared);
        /* The batch, the curves and the frame are each shared, unless few nodes move. */
        assert_int_equal(shared->jobs, counts[tick] > 40 ? 3 : 0);
    }
    fell(plain);
    fell(shared);
}

TEST(a_batch_that_is_refused_at_its_end_leaves_no_trace) {
    forest *plain = plant(false, TSP_SIMD_BEST);
    forest *tried = plant(true, TSP_SIMD_BEST);
    for (uint64_t tick = 0; tick < 6; tick++) {
        choose_samples(plain, tick);
        choose_samples(tried, tick + 50);
        tsp_node_id last = tried->nodes[NODES - 1];
        tried->nodes[NODES - 1].generation += tick % 2 ? 2 : 0;
        tried->samples[NODES - 1].pose.position.x = NAN;
        IN_TICK (plain->scene) {
            write_singly(plain, NODES / 2);
        }
        IN_TICK (tried->scene) {
            assert_result(tsp_scene_set_samples(tried->scene, tried->nodes, tried->samples, NODES),
                          tick % 2 ? TSP_STALE_ID : TSP_NOT_FINITE);
            assert_ok(tsp_scene_set_samples(tried->scene, tried->nodes, plain->samples, NODES / 2));
        }
        tried->nodes[NODES - 1] = last;
        assert_same_frame(plain, tried);
    }
    fell(plain);
    fell(tried);
}

TEST(a_node_that_is_twice_in_a_batch_takes_the_later_sample) {
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id node = add_node(scene, TSP_NO_NODE, ZERO);
    tsp_sample samples[] = {tsp_sample_at(pose_at(9, 0, 0)), tsp_sample_at(pose_at(2, 0, 0))};
    IN_TICK (scene) {
        assert_ok(tsp_scene_set_samples(scene, (tsp_node_id[]){node, node}, samples, 2));
    }
    assert_near(drawn_at(scene, node, 0.5F).position.x, 1, 1e-6);
    tsp_scene_destroy(scene);
}

/* Does one thing to a child that is otherwise never written, inside a tick or outside one. */
static void disturb(tsp_scene *scene, tsp_node_id child, uint64_t *seed) {
    tsp_sample samples[2] = {random_sample(seed, 2), tsp_sample_at(pose_at(NAN, 0, 0))};
    tsp_node_id pair[2] = {child, tsp_node_parent(scene, child)};
    switch (random_below(seed, 5)) {
    case 0:
        assert_ok(tsp_node_set_sample(scene, child, &samples[0]));
        break;
    case 1:
        assert_ok(tsp_node_teleport_sample(scene, child, &samples[0]));
        break;
    case 2:
        assert_result(tsp_scene_set_samples(scene, pair, samples, 2), TSP_NOT_FINITE);
        break;
    case 3:
        assert_ok(tsp_node_set_scale(scene, child, tsp_v3(1, random_between(seed, 1, 2), 1)));
        break;
    default:
        assert_ok(tsp_scene_shift_origin(scene, random_vec3(seed, 1)));
    }
}

/* Whole blocks of such children keep their curves from tick to tick. */
TEST(children_that_are_not_written_stay_fixed_to_their_moving_parents) {
    enum {
        PAIRS = 48
    };
    tsp_scene *scene = new_scene(NULL);
    tsp_node_id parents[PAIRS];
    tsp_node_id children[PAIRS];
    uint64_t seed = 5;
    for (int i = 0; i < PAIRS; i++) {
        parents[i] = add_node(scene, TSP_NO_NODE, ZERO);
        children[i] = add_node(scene, parents[i], random_vec3(&seed, 1));
    }
    for (int tick = 0; tick < 300; tick++) {
        uint32_t chosen = random_below(&seed, PAIRS);
        uint32_t when = random_below(&seed, 4);
        IN_TICK (scene) {
            if (when == 0) {
                disturb(scene, children[chosen], &seed);
            }
            for (int i = 0; i < PAIRS; i++) {
                set_sample(scene, parents[i], rolling(3, i, 0.1 * tick));
            }
        }
        if (when == 1) {
            disturb(scene, children[chosen], &seed);
        }
        assert_ok(tsp_scene_update(scene, 0.4F));
        tsp_frame frame = tsp_scene_finish_frame(scene);
        for (uint32_t i = 0; i < PAIRS; i++) {
            tsp_mat4 local = tsp_pose_matrix(tsp_node_sample(scene, children[i]).pose);
            if (i != chosen || when > 1) {
                assert_mat4_near(frame.matrices[children[i].index],
                                 tsp_mat4_mul(&frame.matrices[parents[i].index], &local), 1e-4);
            }
        }
    }
    tsp_scene_destroy(scene);
}

RUN_TESTS(cmocka_unit_test(batches_on_threads_give_the_bits_of_single_calls_on_one),
          cmocka_unit_test(a_batch_that_is_refused_at_its_end_leaves_no_trace),
          cmocka_unit_test(a_node_that_is_twice_in_a_batch_takes_the_later_sample),
          cmocka_unit_test(children_that_are_not_written_stay_fixed_to_their_moving_parents))
