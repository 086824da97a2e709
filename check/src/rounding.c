/* Finds how coarsely the traces were logged, so that rounding is never taken for a fault. */
#include "stages.h"

#include <float.h>

#define ROWS_READ 128
#define MOST_DIGITS 6
/* Exact numbers such as 0.5 need few digits, so a trace is assumed to have at least these. */
#define FEWEST_DECIMALS 2
#define FEWEST_DIGITS 4
#define FLOAT_ERROR (4 * FLT_EPSILON) /* relative, of a few operations on floats */

static const double POWERS_OF_TEN[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};

/* The most decimals and significant digits that any number has needed. */
typedef struct digits {
    int decimals;
    int significant;
} digits;

static bool is_integer(double x, double precision) {
    return fabs(x - rint(x)) <= fabs(x) * precision;
}

/* Raises the counts to the digits that `x` needs. */
static void count_digits(digits *most, float x) {
    while (most->decimals <= MOST_DIGITS &&
           !is_integer(x * POWERS_OF_TEN[most->decimals], FLT_EPSILON)) {
        most->decimals++;
    }
    if (x != 0 && most->significant <= MOST_DIGITS) {
        double leading = x / pow(10, floor(log10(fabs((double)x))) + 1);
        while (most->significant <= MOST_DIGITS &&
               !is_integer(leading * POWERS_OF_TEN[most->significant], FLT_EPSILON)) {
            most->significant++;
        }
    }
}

static void count_pose_digits(digits most[CHANNELS], const tsp_pose *pose) {
    const tsp_vec3 p = pose->position, s = pose->scale;
    const tsp_quat q = pose->rotation;
    const float numbers[CHANNELS][4] = {{p.x, p.y, p.z}, {q.x, q.y, q.z, q.w}, {s.x, s.y, s.z}};
    for (int i = 0; i < CHANNELS * 4; i++) {
        count_digits(&most[i / 4], numbers[i / 4][i % 4]);
    }
}

/* A trace is usually written in one format, so this takes the most digits of any channel. */
static digits most_digits(const digits most[CHANNELS]) {
    digits all = {FEWEST_DECIMALS, FEWEST_DIGITS};
    for (int c = 0; c < CHANNELS; c++) {
        all.decimals = most[c].decimals > all.decimals ? most[c].decimals : all.decimals;
        all.significant =
            most[c].significant > all.significant ? most[c].significant : all.significant;
    }
    return all;
}

/* The largest error that printing can have given the numbers of one channel (position, rotation or
 * scale). `own` is the digits seen in that channel, and `all` those in the whole trace. The
 * channel's own count is trusted only from `fewest_own` decimals, since fewer may be exact numbers.
 * The error has an absolute part, as from "%.3f", and a relative one if the digits look like those
 * of "%g". */
static rounding rounding_of(digits own, digits all, int fewest_own) {
    int decimals = own.decimals >= fewest_own ? own.decimals : all.decimals;
    rounding logged = {0, FLOAT_ERROR};
    if (decimals <= MOST_DIGITS) {
        logged.step = (float)(0.5 / POWERS_OF_TEN[decimals]);
    }
    if (all.decimals > all.significant - 1 && all.significant <= MOST_DIGITS &&
        own.decimals >= all.significant - 2) {
        logged.relative += (float)(5 / POWERS_OF_TEN[all.significant]);
    }
    return logged;
}

/* The largest error that printing can have given the times: half a unit of their last decimal, or
 * 0. It is 0 if the intervals are all equal, or if times with few decimals vary by more than
 * rounding explains, since then they are exact and the intervals really differ. */
static double time_rounding(const double *times, size_t count) {
    int decimals = FEWEST_DECIMALS;
    double shortest = INFINITY;
    double longest = 0;
    for (size_t i = 0; i < count; i++) {
        while (decimals <= MOST_DIGITS &&
               !is_integer(times[i] * POWERS_OF_TEN[decimals], 4 * DBL_EPSILON)) {
            decimals++;
        }
        if (i > 0) {
            shortest = fmin(shortest, times[i] - times[i - 1]);
            longest = fmax(longest, times[i] - times[i - 1]);
        }
    }
    double step = 1 / POWERS_OF_TEN[decimals];
    double spread = longest - shortest;
    bool rounded = spread > step / 2 && (decimals > FEWEST_DECIMALS || spread < 1.5 * step);
    return rounded ? step / 2 : 0;
}

void tspi_find_rounding(analysis *work) {
    const tsp_checker *checker = work->checker;
    digits ticked[CHANNELS] = {{0}};
    digits drawn[CHANNELS] = {{0}};
    for (int n = 0; n < ROWS_READ; n++) {
        count_pose_digits(ticked, &checker->keys[sample_index(n, checker->key_count)].sample.pose);
        count_pose_digits(drawn, &checker->drawn_poses[sample_index(n, checker->drawn_count)].pose);
    }
    /* Ticks often hold exact numbers such as 0.25. They count as rounded to two decimals only if
     * the frames have no more. */
    digits all_drawn = most_digits(drawn);
    digits all_ticked = most_digits(ticked);
    bool coarse = all_drawn.decimals == FEWEST_DECIMALS;
    if (!coarse && all_ticked.decimals == FEWEST_DECIMALS) {
        all_ticked.decimals++;
    }
    for (int c = 0; c < CHANNELS; c++) {
        work->frame_rounding[c] = rounding_of(drawn[c], all_drawn, FEWEST_DECIMALS);
        bool frames_are_finer = drawn[c].decimals > FEWEST_DECIMALS;
        work->tick_rounding[c] =
            rounding_of(ticked[c], all_ticked, FEWEST_DECIMALS + frames_are_finer);
    }
    work->time_rounding = time_rounding(work->ticks, work->tick_count) +
                          time_rounding(work->frames, work->frame_count);
}
