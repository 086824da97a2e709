/** @file
 *  The checker: finds interpolation faults in what any engine drew, given what it ticked.
 *
 *  Add the rows of both traces, in a loop of your own or from files (check_files.h), then ask for
 *  the verdict. The checker works out the engine's delay itself. */
#ifndef TRUESPIN_CHECK_H
#define TRUESPIN_CHECK_H

#include <truespin/rows.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most rows of each trace that a loop of your own may add, memory permitting. Files, and loops
 * that call tsp_checker_make_room(), have no such limit. */
#define TSP_MAX_CHECK_ROWS 50000000
/** The most node names in the two traces. */
#define TSP_MAX_CHECK_NODES 100000
/** The most rows in one tick, or in one frame. */
#define TSP_MAX_CHECK_WIDTH 20000
/** The most nodes above a node. */
#define TSP_MAX_CHECK_DEPTH 1000
/** The most points in a tsp_check_curve. */
#define TSP_MAX_CURVE_POINTS 240

/** A checker. */
typedef struct tsp_checker tsp_checker;

/** The settings of a checker. Each tolerance is above 0, and the rounding that is found in the
 *  traces is allowed on top of it. */
typedef struct tsp_checker_def {
    tsp_stamp stamp;  /**< see tsp_stamp */
    tsp_host host;    /**< memory */
    double distance;  /**< m that a node may be out of place; 0.01 by default */
    double angle;     /**< rad that it may be turned wrongly; 3° by default */
    double scale;     /**< the fraction by which its size may be wrong; 0.02 by default */
    double time;      /**< s that a frame may be early or late; 0.002 by default */
    double jump;      /**< m of unexplained motion in a tick that make a jump; 0.5 by default */
    double from;      /**< s; frames before it are dropped, to skip a warm-up; −∞ by default */
    bool world_ticks; /**< tick rows are in world space even where they name a parent */
} tsp_checker_def;

/** The state of two traces that are streamed into a checker; see tsp_checker_make_room(). */
typedef struct tsp_check_stream {
    size_t part_rows;  /**< how many rows of frames are judged at a time, with a quarter as many
                            rows of ticks; 0 gives 2^20, which takes a few hundred MB at most */
    bool partial;      /**< a trace has no positions, or no rotations */
    bool ticks_ended;  /**< the last row of the ticks has been added */
    bool frames_ended; /**< the last row of the frames has been added */
} tsp_check_stream;

/** What can be wrong with a picture. */
typedef enum tsp_fault_kind {
    TSP_FAULT_ALIASED_SPIN, /**< spin runs backwards, or drops whole turns */
    TSP_FAULT_STEPPED,      /**< motion stands still between ticks */
    TSP_FAULT_STREAK,       /**< a node is drawn on its way across a jump */
    TSP_FAULT_DETACHED,     /**< a node comes off its parent, or off one that it travels with */
    TSP_FAULT_DEFORMED,     /**< a node shrinks, swells or shears */
    TSP_FAULT_JITTER,       /**< drawn time is uneven, or runs back */
    TSP_FAULT_POP           /**< a node leaves the path between its ticks */
} tsp_fault_kind;

/** How many kinds of fault there are. */
#define TSP_FAULT_KINDS 7

/** What a size is measured in. */
typedef enum tsp_check_unit {
    TSP_CHECK_METRES,   /**< a distance */
    TSP_CHECK_RADIANS,  /**< an angle */
    TSP_CHECK_FRACTION, /**< a fraction of the true size */
    TSP_CHECK_SECONDS   /**< a time */
} tsp_check_unit;

/** All that one kind of fault did to one node. Its descendants, which only follow it, are not
 * listed, and jitter of the whole picture is listed once. */
typedef struct tsp_fault {
    tsp_fault_kind kind; /**< what is wrong */
    const char *node;    /**< its name */
    const char *other;   /**< the node that it came off, or NULL */
    double time;         /**< s, the time of the first frame that shows it */
    double size;         /**< the worst of it; for a streak, the length of the jump */
    tsp_check_unit unit; /**< of the size */
    size_t frames;       /**< how many frames show it */
    const char *cure;    /**< the likely cure, as a sentence */
} tsp_fault;

/** A question that the traces cannot settle. It is not a fault. */
typedef struct tsp_check_note {
    const char *kind; /**< a stable name, such as "whole-turns" */
    const char *node; /**< the node that it is about, or NULL for the whole trace */
    const char *text; /**< what is open and how to settle it, the same for all of a kind */
} tsp_check_note;

/** A short span of one node's motion, as drawn and as the ticks imply, for a plot. */
typedef struct tsp_check_curve {
    const char *node;                     /**< its name */
    const tsp_fault *fault;               /**< the fault that it shows, or NULL */
    const char *quantity;                 /**< what is plotted, with its unit */
    size_t count;                         /**< how many frames */
    double time[TSP_MAX_CURVE_POINTS];    /**< s, of each frame */
    double drawn[TSP_MAX_CURVE_POINTS];   /**< what the frame shows */
    double implied[TSP_MAX_CURVE_POINTS]; /**< what it should show */
} tsp_check_curve;

/** The outcome. Its pointers hold until the checker judges again, or is destroyed. */
typedef struct tsp_verdict {
    double delay;                  /**< s by which the frames lag the ticks, at the median */
    double tick_seconds;           /**< s, the median tick */
    double frame_seconds;          /**< s, the median frame */
    double judged_from;            /**< s, the time of the first frame that has ticks around it */
    double judged_seconds;         /**< s from that to the last such frame */
    double logged_seconds;         /**< s that the longer trace spans */
    size_t ticks;                  /**< how many ticks there were */
    size_t frames;                 /**< how many frames */
    size_t nodes;                  /**< how many nodes were judged */
    const tsp_fault *faults;       /**< earliest first */
    size_t fault_count;            /**< 0 for a pass */
    const tsp_check_note *notes;   /**< those of a kind together */
    size_t note_count;             /**< the length of `notes` */
    const tsp_check_curve *curves; /**< of the first faults of each kind or, for a pass, of the
                                        nodes that move and turn most */
    size_t curve_count;            /**< the length of `curves` */
} tsp_verdict;

/** The default settings. */
TSP_API tsp_checker_def tsp_default_checker_def(void);

/** Makes a checker with no rows. `def` may be NULL, for the defaults. */
TSP_API tsp_result tsp_checker_create(const tsp_checker_def *def, tsp_checker **checker,
                                      tsp_error *error);

/** Frees a checker. Does nothing for NULL. */
TSP_API void tsp_checker_destroy(tsp_checker *checker);

/** Says that a node is a wheel of that radius, in metres, which rolls on the ground, with +Y up.
 * Its whole turns are then counted from the way that it travels, unless it slips. Call it before
 * adding rows. Judging fails if there is no such node, or it does not turn so. */
TSP_API tsp_result tsp_checker_set_rolling(tsp_checker *checker, const char *node, double radius,
                                           tsp_error *error);

/** Copies a row of the ticks. Fails if it is earlier than the last one, if its node has a row in
 *  that tick already, or as tsp_sample_check() does. */
TSP_API tsp_result tsp_checker_add_tick(tsp_checker *checker, const tsp_tick_row *row,
                                        tsp_error *error);

/** Copies a row of the frames. A node's second row at one time starts another frame, as in a
 *  pause. Fails if a node's first row is earlier than the last row, or as tsp_sample_check() does.
 */
TSP_API tsp_result tsp_checker_add_frame(tsp_checker *checker, const tsp_frame_row *row,
                                         tsp_error *error);

/** Lets traces of any length be checked in bounded memory. Call it before adding each row, while
 *  at least one trace has not ended; `for_tick` says which trace the row must come from, so that
 *  the two keep in step. When the checker holds a whole part, this call judges that part and drops
 *  its rows. tsp_checker_judge() then gives one verdict for all the parts. */
TSP_API tsp_result tsp_checker_make_room(tsp_checker *checker, const tsp_check_stream *stream,
                                         bool *for_tick, tsp_error *error);

/** The settings that the checker was made with. */
TSP_API tsp_checker_def tsp_checker_get_def(const tsp_checker *checker);

/** Reads back a row of the ticks, or returns false past the last. */
TSP_API bool tsp_checker_tick_row(const tsp_checker *checker, size_t index, tsp_tick_row *row);

/** Reads back a row of the frames, or returns false past the last. */
TSP_API bool tsp_checker_frame_row(const tsp_checker *checker, size_t index, tsp_frame_row *row);

/** Judges all rows so far. Finding faults is a success. Fails with TSP_INVALID for a parent loop,
 *  and for traces that cannot be judged, which are never a pass: they have nothing to compare,
 * are swapped, lack their parents, or have times or rates that do not fit their poses. */
TSP_API tsp_result tsp_checker_judge(tsp_checker *checker, tsp_verdict *verdict, tsp_error *error);

/** The pose to log for a drawn world matrix. Its scale holds the lengths of the matrix' axes, so
 *  that shear shows as a change of size. */
TSP_API tsp_pose tsp_pose_to_log(const tsp_mat4 *matrix);

/** "aliased-spin", "stepped", "streak", "detached", "deformed", "jitter" or "pop". */
TSP_API const char *tsp_fault_kind_name(tsp_fault_kind kind);

#ifdef __cplusplus
}
#endif
#endif
