/* The rows of both traces, and what has been found in them. A node is the index of its name. */
#ifndef CHECK_ROWS_H
#define CHECK_ROWS_H

#include <truespin/check.h>

#include "base/names.h"

#define NONE UINT32_MAX

/* One row of the ticks. */
typedef struct keyframe {
    uint32_t tick;
    uint32_t node;
    uint32_t parent; /* or NONE */
    tsp_tick_event event;
    bool resting; /* it stands for a run of ticks in which the node has no row */
    tsp_sample sample;
    uint32_t first_inner_key; /* its keys inside the tick, in the checker's `inner_keys` */
    uint32_t inner_key_count;
    /* An analysis sets these: the most by which the keys' rates differ from a linear blend's. */
    float detours[3];
} keyframe;

/* One row of the frames. */
typedef struct drawn_pose {
    uint32_t frame;
    uint32_t node;
    tsp_pose pose;
} drawn_pose;

/* The times of the ticks, or of the frames. */
typedef struct timeline {
    double *times;
    size_t count;
    size_t capacity;
    size_t dropped; /* times that were dropped with earlier parts */
    double start;   /* the first time of the whole trace, or NaN */
    size_t width;   /* how many rows have the last time */
} timeline;

/* What is kept of a node from part to part. */
typedef struct node_entry {
    size_t ticks; /* the tick count and the frame count at its latest rows; 0 if it has none */
    size_t frames;
    uint32_t keyframe; /* scratch for drop_ticks(): the index of the node's last dropped row */
    float radius;      /* m, if it is a wheel that rolls; or 0 */
} node_entry;

/* Maps a frame's time to the simulation instant that the frame shows. */
typedef struct delay_model {
    bool one_tick; /* first go back one tick, however long that tick was */
    double delay;  /* then go back this many seconds */
} delay_model;

/* Statistics of the frames that have been scanned. */
typedef struct frame_counts {
    size_t outside;       /* frames before the first tick, or after the last */
    size_t moving;        /* frames in which something should be moving */
    size_t on_time;       /* of those, the ones that fit the delay */
    size_t between_ticks; /* of those, the ones that fall between two ticks */
    size_t inside;        /* frames within the span of the ticks */
    double from;          /* the earliest and the latest time of those */
    double until;
} frame_counts;

/* The conventions in which a rate of turning may have been logged; see conventions.c. */
enum {
    AS_READ,
    IN_DEGREES,
    CONVENTION_COUNT = 8
};

typedef enum rate_source {
    SPIN_ANGLE,
    ANGULAR_VELOCITY,
    RATE_SOURCES
} rate_source;

/* How many per-tick rotations were tested, and how many fit each convention. */
typedef struct fit_counts {
    size_t total;
    size_t fit[CONVENTION_COUNT];
} fit_counts;

/* How well the logged rates match the logged rotations. */
typedef struct rate_evidence {
    size_t tested[RATE_SOURCES];   /* per-tick rotations of all nodes */
    fit_counts fits[RATE_SOURCES]; /* those of the nodes that fit another convention better */
    uint32_t first_odd[RATE_SOURCES];
    size_t spinning;   /* keyframes of nodes that spin fast, or whose rates disagree */
    size_t mismatched; /* keyframes of nodes whose rates almost never fit */
    uint32_t first_mismatched;
} rate_evidence;

/* Where the next part of a long trace takes over from this one. */
typedef struct part_boundary {
    size_t first;  /* how many frames are dropped */
    size_t needed; /* of the frames that stay, the first whose ticks must be kept */
    size_t judged; /* of the frames that stay, the first that is not yet judged */
    delay_model model;
    double late; /* s, the total delay that the model gives there */
} part_boundary;

/* The results of all parts so far. */
typedef struct findings {
    tsp_verdict verdict;
    tsp_fault *faults; /* this and the next two are the arrays that the verdict points to */
    tsp_check_note *notes;
    tsp_check_curve *curves;
    unsigned *node_flags; /* for each node, its notes and which traces have it */
    size_t node_count;
    uint32_t jitter_node; /* the node that whole-frame jitter is listed under, or NONE */
    frame_counts frame_counts;
    rate_evidence rates;
    part_boundary part_boundary;
} findings;

struct tsp_checker {
    tsp_checker_def def;
    tsp_names names;
    node_entry *nodes;
    size_t node_capacity;
    timeline ticks;
    keyframe *keys;
    size_t key_count;
    size_t key_capacity;
    tsp_tick_key *inner_keys;
    size_t inner_key_count;
    size_t inner_key_capacity;
    timeline frames;
    drawn_pose *drawn_poses;
    size_t drawn_count;
    size_t drawn_capacity;
    bool partial;      /* a trace has no position, or no rotation */
    findings earlier;  /* from the parts whose rows have been dropped */
    findings findings; /* from the last tsp_checker_judge() */
};

/* The number of times so far, dropped ones included. */
static inline size_t timeline_total(const timeline *line) {
    return line->dropped + line->count;
}

/* The seconds that the whole trace spans so far. */
static inline double timeline_seconds(const timeline *line) {
    return line->times[line->count - 1] - line->start;
}

void tspi_findings_release(findings *found, const tsp_host *host);

#endif
