/* The inside of a recorder.
 *
 * record.c fills a tape. When the tick ends, match.c finds each step in the tape before, and
 * steps_kernel.c solves its way, which raw.c completes for awkward raw matrices. A frame sweeps the
 * steps once, after spins.c has worked out those that have rates, and whole.c those that are no
 * pose at all. map.c hands the matrices over. */
#ifndef RECORD_STATE_H
#define RECORD_STATE_H

#include "raw.h"
#include "steps.h"

#include "base/memory.h"
#include "base/report.h"
#include "interp/curve.h"

#define CUT (-1)

typedef struct open_scope {
    uint32_t index;
    int16_t stack_depth; /* when it opened, or CUT: closing then needs one test for both */
    bool left_out;
    uint32_t first_step;
} open_scope;

typedef struct step_range {
    uint32_t first, end;
} step_range;

struct tsp_recorder {
    bool live; /* in a tick, switched on, and nothing has gone wrong */
    uint32_t current;
    uint32_t stack_depth, scope_depth;
    tape now, before;
    uint32_t stack[TSP_MAX_RECORD_DEPTH];
    open_scope open[TSP_MAX_RECORD_DEPTH + 1];
    step_range *cuts;
    size_t cut_count, cut_capacity;
    uint32_t unpopped; /* the first scope to close with a deeper stack than it had, or 0 */
    bool has_raw;
    raw_batch waiting;

    tsp_recorder_def def;
    bool enabled, in_tick, cameras_cut;
    bool recording;  /* the tick was begun switched on, and has stayed so */
    bool solved;     /* `now` is whole, and frames can be made from it */
    bool has_before; /* `before` is the tick just before it */
    double tick_seconds, unlogged_seconds;
    tsp_error fault;
    tsp_record_counts counts;

    struct match_item *items; /* scratch for matching */
    struct match_group *groups;
    uint32_t *group_table;
    struct scope_pair *pairs;
    size_t item_capacity, group_capacity, group_table_capacity, pair_capacity;

    uint32_t *matches; /* for each step, its like in `before`, or NONE */
    step_block *blocks;
    shear_block *shears; /* one for each block, once a tick has had a raw matrix */
    tsp_mat4 *matrices;
    size_t match_capacity, block_capacity, shear_capacity, matrix_capacity;
    size_t own_matrix_count;

    curve_set spins; /* for the steps that have rates */
    struct spin_target *spin_targets;
    size_t spin_count, spin_capacity, spin_needs_capacity, spin_target_capacity;

    bool mapped; /* the latest map was not empty */
    const void **replacements;
    char *converted;
    uint32_t *table; /* open addressing, from a destination to its number plus 1 */
    int table_bits;
    size_t replacement_capacity, converted_capacity, table_capacity;
};

/* Gives up on the tick being recorded, for a reason that tsp_recorder_end_tick() will report. */
#define ABANDON(recorder, ...)                                                                     \
    ((recorder)->live = false, tsp_error_write(&(recorder)->fault, __VA_ARGS__))

/* These abandon the tick. The first puts a scope's place before the message in `fault`; the second
 * is for a step, of a finished tape, that holds a number out of range. */
tsp_result tspi_fail_in_scope(tsp_recorder *recorder, uint32_t index);
tsp_result tspi_fail_at_step(tsp_recorder *recorder, uint32_t index);

/* NaN counts as 1: the game's own frame. */
static inline float clamped_fraction(float t) {
    return t < 1 ? fmaxf(t, 0) : 1;
}

/* Open and close the scope that is the whole tick. Closing fails if the tick was abandoned. */
void tspi_tape_begin(tsp_recorder *recorder);
tsp_result tspi_tape_end(tsp_recorder *recorder);
void tspi_tape_release(const tsp_host *host, tape *recording);

/* Fills `matches` and the counts. It reads the blocks of the tick before. False without memory. */
bool tspi_match(tsp_recorder *recorder);

/* Once the steps are solved, marks the cameras and 2D layers; before each sweep, writes the
 * matrices of all that are marked. */
void tspi_mark_own_matrices(tsp_recorder *recorder);
void tspi_give_own_matrix(tsp_recorder *recorder, uint32_t index);
void tspi_draw_own_matrices(tsp_recorder *recorder, float t, const tsp_stereo_eye *eye);

/* After those are marked. Returns the first step whose matrix is not usable, or NONE. */
uint32_t tspi_solve_raw_matrices(tsp_recorder *recorder);

/* The same two parts for the steps that have rates, whose blocks are written over. False without
 * memory. */
bool tspi_solve_spins(tsp_recorder *recorder);
void tspi_draw_spins(tsp_recorder *recorder, float t);

/* The detail that `now` blends from, or `now` itself. For kinds of step that always have one. */
static inline const detail *earlier_detail(const tsp_recorder *recorder, const detail *now) {
    uint32_t match = recorder->matches[now->step];
    return match == NONE ? now : &recorder->before.details[recorder->before.steps[match].detail];
}

tsp_result tspi_check_camera(const tsp_recorded_camera *camera, tsp_error *error);
tsp_result tspi_check_ortho(const tsp_ortho *ortho, tsp_error *error);
tsp_mat4 tspi_camera_matrix(const tsp_recorded_camera *from, const tsp_recorded_camera *to, float t,
                            tsp_camera_part part, const tsp_stereo_eye *eye);
tsp_mat4 tspi_ortho_matrix(const tsp_ortho *from, const tsp_ortho *to, float t);

bool tspi_prepare_map(tsp_recorder *recorder);
tsp_matrix_map tspi_fill_map(tsp_recorder *recorder);

#endif
