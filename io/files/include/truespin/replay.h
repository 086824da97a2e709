/** @file
 *  Replays: a race as a file of poses, rates and turns, which plays through the interpolator with
 *  no simulation. A ghost is a replay drawn beside a race.
 *
 *  Unlike other outputs, the file grows as the race goes, so a crash loses only its last second.
 *  An earlier file is replaced only when the new one is finished. */
#ifndef TRUESPIN_REPLAY_H
#define TRUESPIN_REPLAY_H

#include <truespin/car_file.h>
#include <truespin/race.h>
#include <truespin/simulation.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The format that is written. Every earlier one is read too. */
#define TSP_REPLAY_FORMAT 3
/** The most nodes in a replay. A four-wheeled car has 14. */
#define TSP_MAX_REPLAY_NODES 8192
/** The longest tick in a replay, in s. */
#define TSP_MAX_REPLAY_TICK 100.0

/** A replay being written. */
typedef struct tsp_replay_writer tsp_replay_writer;

/** An open replay. */
typedef struct tsp_replay tsp_replay;

/** How a replay's file ends. */
typedef enum tsp_replay_ending {
    TSP_REPLAY_WHOLE,     /**< it was finished, and all of it is intact */
    TSP_REPLAY_CUT_SHORT, /**< it is still being written, or that stopped, as in a crash */
    TSP_REPLAY_DAMAGED    /**< it was finished, but has changed since */
} tsp_replay_ending;

/** What a replay keeps of a car for whoever draws it. Either field may be NULL. */
typedef struct tsp_replay_entry {
    const char *source; /**< the name or file that it was loaded from */
    const tsp_car *car; /**< as loaded, for its model's path and hints */
} tsp_replay_entry;

/** A car of a replay. Its nodes have their own names after "car0.", "car1." and so on. */
typedef struct tsp_replay_car {
    const char *source;    /**< the name or file that it was loaded from, or "" */
    tsp_car car;           /**< what it was, with its model's path as it is now */
    bool human;            /**< a person drove it from the grid */
    bool model_missing;    /**< the model is nowhere to be found, and that path is its old one */
    double best_lap;       /**< s, or 0 if it finished no lap in one piece */
    double best_lap_began; /**< s into the replay */
} tsp_replay_car;

/** What a replay holds. Only the part before any damage counts. */
typedef struct tsp_replay_info {
    int format;                 /**< the file's version */
    double seconds;             /**< its length; it starts at 0 */
    uint64_t ticks;             /**< how many there are */
    uint64_t hash;              /**< tsp_race_hash() after the last */
    uint64_t bytes;             /**< the file's size */
    tsp_track_def track;        /**< for tsp_track_create() */
    const tsp_replay_car *cars; /**< as numbered in the race */
    int car_count;              /**< the length of `cars` */
    tsp_replay_ending ending;   /**< whether it is whole */
    tsp_error damage;           /**< if it is not, the byte and the time at which it stops */
    int simulation;             /**< tsp_simulation_version() of the build that made it */
    uint32_t variant;           /**< that build's tsp_simulation_variant() */
} tsp_replay_info;

/** Whether a replay's controls give its race again. */
typedef struct tsp_replay_verdict {
    bool same;          /**< they do, bit for bit */
    uint64_t tick;      /**< otherwise the first that differs, from 1; 0 is the grid */
    double time;        /**< s, at that tick's end */
    bool moved;         /**< the race was rewound there, or a car was moved by hand */
    bool other_version; /**< it is from another simulation version, so nothing was compared */
    bool other_variant; /**< it differs, and was made with an ODE that computes other results */
} tsp_replay_verdict;

/** @name Writing
 *  @{ */

/** Starts a file with the cars on the grid, before the first tick. The race's world needs a scene,
 *  and all nodes now under its cars are recorded. A car that enters later is added with the nodes
 *  that it has in its first tick, and is hidden until then. `entries` has one for each car that is
 *  in the race now; the others, and all for NULL, have no source and no model in the replay. If
 *  tsp_simulation_variant() is not 0, the host gets the warning "other-ode". */
TSP_API tsp_result tsp_replay_writer_create(tsp_race *race, const tsp_replay_entry *entries,
                                            const char *path, tsp_replay_writer **writer,
                                            tsp_error *error);

/** The file that holds the race so far, or NULL for a pipe or a device. Until the race is finished,
 *  an earlier file keeps the path that was asked for, and this is that path with ".part" after it,
 *  or ".part2" and so on if that is taken too. */
TSP_API const char *tsp_replay_writer_path(const tsp_replay_writer *writer);

/** Adds a tick. Call it after each tsp_scene_end_tick(). After a failure the file keeps what it
 *  has, and takes no more. */
TSP_API tsp_result tsp_replay_write(tsp_replay_writer *writer, tsp_error *error);

/** Puts the ticks so far in the file at once, so that it can be opened with all of them. */
TSP_API tsp_result tsp_replay_writer_flush(tsp_replay_writer *writer, tsp_error *error);

/** Marks the file as whole, and puts it in the place of any earlier one. No tick can follow. If
 * another writer has used that path meanwhile, both files are kept: this fails with TSP_FILE_ERROR,
 * and tsp_replay_writer_path() says where this one is. */
TSP_API tsp_result tsp_replay_writer_finish(tsp_replay_writer *writer, tsp_error *error);

/** Frees a writer, before its race's world. Does nothing for NULL. */
TSP_API void tsp_replay_writer_destroy(tsp_replay_writer *writer);

/** @}
 *  @name Playing
 *  @{ */

/** Opens a file, checks all of it, and makes a scene that shows its start. `def` may be NULL. A
 *  file that is cut short or damaged opens as far as it is intact: see tsp_replay_info.ending. */
TSP_API tsp_result tsp_replay_open(const char *path, const tsp_scene_def *def, tsp_replay **replay,
                                   tsp_error *error);

/** Frees a replay and its scene. Does nothing for NULL. */
TSP_API void tsp_replay_destroy(tsp_replay *replay);

/** What it holds. */
TSP_API const tsp_replay_info *tsp_replay_get_info(const tsp_replay *replay);

/** The scene, to read and to draw. */
TSP_API tsp_scene *tsp_replay_scene(const tsp_replay *replay);

/** A car's node by the name that it had in the race, or TSP_NO_NODE. Draw the body on "origin"
 *  (or "chassis", if there is none), and the wheels on "wheel0" and so on. */
TSP_API tsp_node_id tsp_replay_node(const tsp_replay *replay, int car, const char *name);

/** Updates the scene to show that very instant, clamped to the replay's length. Times may come in
 *  any order, so this also plays: at any speed, and backwards. */
TSP_API tsp_result tsp_replay_seek(tsp_replay *replay, double time, tsp_error *error);

/** Simulates the recorded controls and changes, with the scene's host, and compares each tick's
 * hash. A race differs if its world held more than the track and the cars. */
TSP_API tsp_result tsp_replay_verify(tsp_replay *replay, tsp_replay_verdict *verdict,
                                     tsp_error *error);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
