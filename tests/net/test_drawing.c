/* `truespin check` judges a client's frames against the server's ticks, which are the truth. */
#include "arena.h"

#include <truespin/node.h>
#include <truespin/trace.h>

#include "support/files.h"

enum {
    PLAYERS = 4
};

static void name_tree(tsp_scene *scene, tsp_node_id node, int car) {
    tsp_node_set_name(scene, node, text_of("car%d.%s", car, tsp_node_name(scene, node)));
    for (node = tsp_node_first_child(scene, node); node.index != 0;
         node = tsp_node_next_sibling(scene, node)) {
        name_tree(scene, node, car);
    }
}

static void name_cars(const machine *one) {
    for (int car = 0; car < PLAYERS; car++) {
        tsp_node_id node = tsp_vehicle_node(tsp_race_vehicle(tsp_session_race(one->session), car));
        tsp_node_id parent = tsp_node_parent(one->scene, node);
        name_tree(one->scene, parent.index != 0 ? parent : node, car);
    }
}

static tsp_trace_writer *open_trace(tsp_trace_kind kind, const char *name) {
    tsp_trace_writer *writer = NULL;
    assert_ok(tsp_trace_writer_create(NULL, kind, scratch_path(name), &writer, NULL));
    return writer;
}

static void close_trace(tsp_trace_writer *writer) {
    assert_ok(tsp_trace_writer_finish(writer, NULL));
    tsp_trace_writer_destroy(writer);
}

/* Writes ticks.csv, and the frames of a player and of a spectator, each on its own clock. */
static int record_race(double seconds) {
    arena *all = arena_open(NULL, PLAYERS, POOR_LINK, true);
    arena_serve(all, server_for(PLAYERS));
    for (int i = 0; i < PLAYERS; i++) {
        arena_join(all, i, tsp_default_session_def(), i == 0)->types = true;
    }
    tsp_session_def watcher = tsp_default_session_def();
    watcher.spectator = true;
    const machine *viewers[] = {&all->clients[0], arena_join(all, PLAYERS, watcher, true)};
    while (status_of(viewers[0]).ticks < 50) {
        arena_frame(all);
    }
    name_cars(&all->server);
    tsp_trace_writer *ticks = open_trace(TSP_TRACE_TICKS, "ticks.csv");
    tsp_trace_writer *frames[2];
    for (int i = 0; i < 2; i++) {
        name_cars(viewers[i]);
        frames[i] = open_trace(TSP_TRACE_FRAMES, i ? "spectator.csv" : "player.csv");
    }
    for (int frame = 0; frame * FRAME < seconds; frame++) {
        uint64_t before = status_of(&all->server).ticks;
        arena_frame(all);
        if (status_of(&all->server).ticks > before) {
            assert_ok(tsp_trace_write_scene(ticks, all->server.scene,
                                            tsp_world_time(all->server.world), NULL));
        }
        for (int i = 0; i < 2; i++) {
            assert_ok(tsp_trace_write_scene(frames[i], viewers[i]->scene, 5 + frame * FRAME, NULL));
        }
    }
    close_trace(ticks);
    close_trace(frames[0]);
    close_trace(frames[1]);
    int car = status_of(viewers[0]).car;
    arena_close(all);
    return car;
}

/* Checks those nodes of a trace of frames whose names match a pattern. */
static void assert_passes(const char *frames, const char *nodes, const char *options) {
    run_output run =
        run_shell("grep -E '^time|,%s' ticks.csv > t.csv; grep -E '^time|,%s' %s > f.csv; "
                  "truespin check t.csv f.csv %s",
                  nodes, nodes, frames, options);
    assert_contains(run.out, "No faults");
}

TEST(the_checker_passes_what_clients_draw) {
    int own = record_race(FULL_RACES ? 20 : 5);
    assert_passes("spectator.csv", "car", "");
    assert_passes("player.csv", text_of("car%d", own), "");
    /* The others are drawn as they are predicted, before their keys are known. */
    assert_passes("player.csv", "car..chassis",
                  "--distance-tolerance 0.3 --angle-tolerance-deg 10");
}

RUN_TESTS(cmocka_unit_test(the_checker_passes_what_clients_draw))
