/* Feeds a checker from two traces of any length, in memory that does not grow with them. */
#ifndef INTERP_CHECK_FEED_H
#define INTERP_CHECK_FEED_H

#include <truespin/check.h>

/* The rows of frames in a part, for a few hundred MB at the worst. */
#define CHECK_PART_ROWS (1 << 20)

typedef struct tsp_check_feed {
    size_t part_rows; /* of frames; a part has a quarter as many rows of ticks */
    bool partial;     /* a trace has no position or no rotation, so rest shows nothing */
    bool ticks_ended;
    bool frames_ended;
} tsp_check_feed;

/* Says which trace to add a row of next, so that the two keep in step; one must not have ended.
 * If the checker holds a whole part, it first judges that, and drops the rows that it has done
 * with. tsp_checker_judge() then speaks for all parts. */
tsp_result tsp_checker_make_room(tsp_checker *checker, const tsp_check_feed *feed, bool *for_tick,
                                 tsp_error *error);

/* For the memory that its files need. */
const tsp_host *tsp_checker_host(const tsp_checker *checker);

#endif
