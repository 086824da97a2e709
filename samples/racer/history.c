#include "history.h"

#include "common/sample.h"

#include <truespin/app/track_options.h>

#include <stdlib.h>
#include <string.h>

#define SNAPSHOT_SECONDS 0.499 /* between snapshots; just under a half, to allow for rounding */
#define REWIND_SECONDS 2.5     /* that each press goes back, at least */

void history_open(history *kept, tsp_game *game, const char *replay, bool scripted) {
    const tsp_drawn_car *car = tsp_game_car(game, 0);
    *kept = (history){game, .replay = replay, .may_replace = scripted};
    kept->writer = app_record_race(game->race, (tsp_replay_entry){car->source, &car->file}, replay);
    if (!tsp_replay_writer_path(kept->writer)) {
        app_fail("racer: the ghost reads the replay back, so --replay must name a file");
    }
}

/* Drops the snapshots that were taken after a time. */
static void drop_snapshots(history *kept, double time) {
    while (kept->past_count > 0 && kept->past[kept->past_count - 1].time > time) {
        free(kept->past[--kept->past_count].bytes);
    }
}

void history_close(history *kept) {
    tsp_error error;
    const char *growing = tsp_replay_writer_path(kept->writer);
    if (kept->may_replace || strcmp(growing, kept->replay) == 0) {
        app_require(tsp_replay_writer_finish(kept->writer, &error), &error);
    } else {
        app_require(tsp_replay_writer_flush(kept->writer, &error), &error);
        app_note("%s: stays as it was, as the race was not finished; the race so far is in %s",
                 kept->replay, growing);
    }
    tsp_replay_writer_destroy(kept->writer);
    drop_snapshots(kept, -INFINITY);
}

static void take_snapshot_if_due(history *kept) {
    const tsp_world *world = kept->game->world;
    double now = tsp_world_time(world);
    drop_snapshots(kept, now); /* the race may have been restarted */
    if (kept->past_count > 0 && now < kept->past[kept->past_count - 1].time + SNAPSHOT_SECONDS) {
        return;
    }
    if (kept->past_count == REWIND_POINTS) {
        free(kept->past[0].bytes);
        memmove(kept->past, kept->past + 1, (size_t)--kept->past_count * sizeof *kept->past);
    }
    size_t size = tsp_world_snapshot_size(world);
    snapshot *taken = &kept->past[kept->past_count++];
    *taken = (snapshot){sample_allocate(size, 1), size, now};
    app_require(tsp_world_save(world, taken->bytes, size), NULL);
}

void history_rewind(history *kept) {
    if (kept->past_count > 0) {
        drop_snapshots(
            kept, fmax(tsp_world_time(kept->game->world) - REWIND_SECONDS, kept->past[0].time));
        snapshot then = kept->past[kept->past_count - 1];
        app_require(tsp_world_restore(kept->game->world, then.bytes, then.size, NULL), NULL);
    }
}

tsp_result history_tick(history *kept, double seconds) {
    tsp_game *game = kept->game;
    if (tsp_world_in_preview(game->world)) {
        return tsp_game_tick(game, seconds);
    }
    take_snapshot_if_due(kept);
    app_require(tsp_game_tick(game, seconds), NULL);
    kept->may_replace |= tsp_race_standing(game->race, game->players[0].car).finished;
    return tsp_replay_write(kept->writer, NULL);
}
