/* The state of one analysis of the traces, which all its stages share; stages.h lists them. */
#ifndef CHECK_ANALYSIS_H
#define CHECK_ANALYSIS_H

#include "rows.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"

#include <stdlib.h>
#include <string.h>

#define CLEARLY 5          /* tolerances from which a pose is wrong, even where no path is known */
#define COARSEST_TIME 1e-3 /* s to which times are ever rounded */
#define FEWEST_TICKS 3     /* what holds in fewer may be chance */
#define LEAST_SCALE 1e-3F  /* of a scale's longest axis, that its shortest counts as */
#define SAME_VALUE 1e-5F   /* the difference, beyond rounding, that is none */
#define WRONG_TURNS 1.2F   /* rad that a wrong number of turns reaches, and little else does */

/* The parts of a pose, in the order of the units that measure them. */
typedef enum channel {
    POSITION = TSP_CHECK_METRES,
    ROTATION = TSP_CHECK_RADIANS,
    SCALE = TSP_CHECK_FRACTION,
    CHANNELS
} channel;

/* Bounds one channel's motion through one tick. Its offset from the linear blend is 0 at both
 * ticks, and changes by at most `along` and `across` the chord per tick. */
typedef struct channel_path {
    tsp_vec3 chord;       /* end minus start, in the parent's frame; relative for scale */
    tsp_vec3 start_slope; /* the Hermite offset is s(1 − s)·lerp(start_slope, end_slope, s) */
    tsp_vec3 end_slope;
    float along;
    float across;
} channel_path;

typedef enum segment_kind {
    SEGMENT_BLEND,
    SEGMENT_JUMP,  /* a teleport, announced or not */
    SEGMENT_SPAWN, /* the node is new, or shown again */
    SEGMENT_OFF,
    SEGMENT_SKIPPED /* not judged: mostly, hidden or removed */
} segment_kind;

/* One node's motion through one tick, up to a keyframe. At fraction s the rotation is
 * exp(swing·s) · from · about(axle, turned·s), which is a slerp when `turned` is 0. */
typedef struct segment {
    segment_kind kind;
    tsp_pose from; /* in the frame of the keyframe's parent */
    channel_path paths[CHANNELS];
    tsp_vec3 swing;
    tsp_vec3 axle;
    float turned;
    tsp_vec3 start_velocity; /* m per tick; used when the segment is not blended */
    tsp_vec3 end_velocity;
    bool has_rate;          /* the keyframe logs an angular velocity or a spin angle */
    bool turns_ambiguous;   /* another number of whole turns also fits the rates */
    bool aliases;           /* the short arc is surely the wrong way round */
    bool reparented;        /* the keyframe before has another parent */
    uint32_t frames_judged; /* drawn poses that were compared with it */
    uint32_t frames_on_short_arc;
} segment;

/* Another node that this one keeps its distance from. */
typedef struct rigid_pair {
    uint32_t other;  /* or NONE */
    float distance;  /* in their parent's units */
    float variation; /* how much that varies over the ticks */
} rigid_pair;

typedef enum note_kind {
    NOTE_TRACES_DISAGREE,
    NOTE_NO_MOTION,
    NOTE_ON_TICKS,
    NOTE_OUTSIDE_TICKS,
    NOTE_OUTSIDE_FRAMES,
    NOTE_UNEVEN_DELAY,
    NOTE_WHOLE_TURNS,
    NOTE_RATES_DISAGREE,
    NOTE_VELOCITY_DISAGREES,
    NOTE_OWN_DELAY,
    NOTE_EXTRAPOLATED,
    NOTE_ALWAYS_JUMPS,
    NOTE_STRETCHED_PARENT,
    NOTE_NOT_TICKED,
    NOTE_NOT_DRAWN,
    NOTE_KINDS
} note_kind;

/* One node's keyframes, and what has been learnt about it. */
typedef struct track {
    size_t first; /* the range of its keyframes and segments */
    size_t count;
    size_t drawn_poses;     /* how many frames have a row for it */
    size_t judged;          /* drawn poses that could be judged */
    size_t judged_moving;   /* of those, the ones in a moving segment */
    float own_skew;         /* ln(longest ÷ shortest scale axis), at its most uneven keyframe */
    float skew;             /* the same, summed over the nodes above it */
    float travel[CHANNELS]; /* the summed length of its blended chords */
    float seen[CHANNELS];   /* the same, in the world's units, for the chord of each judged pose */
    float own_delay;        /* s by which it is drawn later than the frame's instant */
    bool spins_fast;
    bool stepped[CHANNELS];           /* the channel is never blended */
    rigid_pair pairs[2];              /* with the nearest such node, and the one that turns least */
    uint32_t first_outlier[CHANNELS]; /* or NONE */
    uint32_t faults[TSP_FAULT_KINDS]; /* indices into analysis.found, or NONE */
    unsigned notes;                   /* a bit for each note_kind */
} track;

/* A logged number x is off by at most max(step, relative·|x|). */
typedef struct rounding {
    float step;
    float relative;
} rounding;

/* One channel of a drawn pose that is out of bounds, with the clues to its cause. It is packed,
 * because a bad trace has three for each row. */
typedef struct outlier {
    const segment *segment;
    uint32_t next; /* the next outlier of that node and channel, or NONE */
    uint32_t frame;
    uint32_t tick;
    float fraction;
    float size;
    float step;                   /* how far a whole tick moves the node or its descendants */
    float time_error;             /* s by which it is ahead on its path; 0 if it is off the path */
    bool held : 1;                /* it is at a tick's pose */
    bool held_in_world : 1;       /* it is at a tick's pose in the world, but not on its parent */
    bool frozen : 1;              /* it has not moved since the frame before */
    bool short_arc : 1;           /* it took the short arc where that is the wrong way round */
    bool wrong_turn_count : 1;    /* it is where another number of whole turns would put it */
    bool extrapolated : 1;        /* it continues the motion of the tick before */
    bool short_arc_only : 1;      /* taking the short arc is all that is wrong with it */
    bool time_error_possible : 1; /* a wrong drawn time could have put it there */
    bool after_good : 1;          /* the frame before had it right */
    bool attached : 1;            /* it has a parent that it should stay on */
    bool carried : 1;             /* its rigid partner is wrong too, and explains it */
} outlier;

/* What has been learnt about one frame. */
typedef struct frame_state {
    size_t first; /* where its drawn poses start; they are sorted by node */
    double instant;
    float time_error;            /* s by which the whole frame is ahead of `instant`, or 0 */
    bool unanimous;              /* no moving node contradicts that time error */
    uint32_t time_error_support; /* how many channels show that time error */
} frame_state;

/* A fault in one frame. */
typedef struct symptom {
    tsp_fault_kind kind;
    uint32_t node;
    uint32_t other; /* or NONE */
    channel channel;
    uint32_t frame;
    float size; /* in the channel's unit; in seconds for jitter */
} symptom;

/* A fault in all frames. */
typedef struct finding {
    symptom worst;
    uint32_t first_frame;
    uint32_t last_frame[CHANNELS];
    size_t frames[CHANNELS];
} finding;

/* The working state while one part of the traces is judged. Every stage calls it `work`. */
typedef struct analysis {
    const tsp_checker *checker;
    const tsp_checker_def *def;
    const double *ticks;
    size_t tick_count;
    const double *frames;
    size_t frame_count;
    size_t node_count;
    double tick_seconds;
    double frame_seconds;

    const tsp_check_stream *stream; /* says whether more rows will follow this part */
    const findings *earlier;
    size_t report_first; /* the frames that this part reports on; the rest are context */
    size_t report_end;
    double last_report_instant;

    rounding tick_rounding[CHANNELS];
    rounding frame_rounding[CHANNELS];
    double time_rounding;

    track *tracks;
    keyframe *keys;
    size_t key_count;
    size_t key_capacity;
    segment *segments;
    const drawn_pose **drawn_poses;
    frame_state *frame_states; /* one more than there are frames */

    outlier *outliers;
    size_t outlier_count;
    size_t outlier_capacity;
    finding *found;
    size_t found_count;
    size_t found_capacity;
    uint32_t jitter_node; /* the node that whole-frame jitter is listed under, or NONE */
    frame_counts frame_counts;
    rate_evidence rates;
    bool one_tick;       /* the delay model's flag, after the last frame */
    bool often_mistimed; /* whole frames are early or late again and again */
    bool out_of_memory;
} analysis;

/* The tsp_known flag of a channel's rate, or 0. */
static inline uint32_t known_flag(channel c) {
    return c == POSITION ? TSP_KNOWN_VELOCITY : c == ROTATION ? TSP_KNOWN_ANGULAR_VELOCITY : 0;
}

/* The part of `v` that is perpendicular to a unit axis. */
static inline tsp_vec3 perpendicular_part(tsp_vec3 v, tsp_vec3 axis) {
    return tsp_vec3_add_scaled(v, axis, -tsp_vec3_dot(v, axis));
}

static inline float max_abs(tsp_vec3 v) {
    return fmaxf(fabsf(v.x), fmaxf(fabsf(v.y), fabsf(v.z)));
}

static inline float min_abs(tsp_vec3 v) {
    return fminf(fabsf(v.x), fminf(fabsf(v.y), fabsf(v.z)));
}

static inline bool same_pose(const tsp_pose *a, const tsp_pose *b) {
    tsp_quat p = a->rotation;
    tsp_quat q = b->rotation;
    return max_abs(tsp_vec3_sub(a->position, b->position)) == 0 && p.x == q.x && p.y == q.y &&
           p.z == q.z && p.w == q.w && max_abs(tsp_vec3_sub(a->scale, b->scale)) == 0;
}

/* The most that a logged number of that magnitude can be off by. */
static inline float rounding_error(rounding logged, float magnitude) {
    return fmaxf(logged.step, logged.relative * magnitude);
}

/* The short arc from a to b, in their parent's frame. */
static inline tsp_vec3 turn_between(tsp_quat a, tsp_quat b) {
    return tsp_quat_to_turn(tsp_quat_mul(b, tsp_quat_inverse(a)));
}

/* The rotation from a to b, in a's own frame. */
static inline tsp_quat own_turn(tsp_quat a, tsp_quat b) {
    return tsp_quat_mul(tsp_quat_inverse(a), b);
}

/* The part of a rotation that is about a unit axle, from −π to π. */
static inline float twist_about(tsp_quat q, tsp_vec3 axle) {
    return remainderf(2 * atan2f(tsp_vec3_dot(axle, tsp_v3(q.x, q.y, q.z)), q.w), (float)TSP_TAU);
}

/* The angle that equals `twist` modulo a turn, and is nearest to `wanted`. */
static inline float nearest_winding(float twist, float wanted) {
    return twist + (float)TSP_TAU * roundf((wanted - twist) / (float)TSP_TAU);
}

/* The n-th pseudo-random index below `count`. A stride could fall into step with the nodes. */
static inline size_t sample_index(int n, size_t count) {
    return hash_mix((uint64_t)n + 1) % count;
}

/* The seconds by which a right frame may be early or late. */
static inline double time_slack(const analysis *work) {
    return work->def->time + work->time_rounding;
}

/* The length of the tick that ends at `tick`. */
static inline double tick_span(const analysis *work, size_t tick) {
    return tick ? work->ticks[tick] - work->ticks[tick - 1] : work->ticks[1] - work->ticks[0];
}

/* Whether the node has a keyframe in the tick before, with the same parent and no event between. */
static inline bool continues_last_tick(const analysis *work, const keyframe *to) {
    return to > work->keys && to[-1].node == to->node && to[-1].tick + 1 == to->tick &&
           to[-1].parent == to->parent && to->event == TSP_TICK_PLAIN &&
           to[-1].event != TSP_TICK_REMOVE;
}

/* The simulation instant that a drawn pose shows. */
static inline double instant_of(const analysis *work, const drawn_pose *row) {
    return work->frame_states[row->frame].instant - work->tracks[row->node].own_delay;
}

static inline const segment *segment_of(const analysis *work, const keyframe *at) {
    return &work->segments[at - work->keys];
}

static inline bool track_moves(const track *node) {
    return node->travel[POSITION] + node->travel[ROTATION] + node->travel[SCALE] > 0;
}

/* Whether this part of the trace reports on the frame. */
static inline bool is_reported_frame(const analysis *work, size_t frame) {
    return frame >= work->report_first && frame < work->report_end;
}

/* Whether enough moving frames have fitted the delay to trust it. */
static inline bool delay_is_known(const frame_counts *frames) {
    return frames->on_time >= FEWEST_TICKS;
}

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

#endif
