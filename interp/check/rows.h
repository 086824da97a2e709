/* The two traces, as the checker keeps them. Nodes are numbered by their names. */
#ifndef CHECK_ROWS_H
#define CHECK_ROWS_H

#include <truespin/check.h>

#include "base/names.h"

#define NONE UINT32_MAX

/* A node at a tick. */
typedef struct key {
    uint32_t tick;
    uint32_t node;
    uint32_t parent; /* or NONE */
    tsp_tick_event event;
    bool rests; /* stands for all the ticks from here on in which the node has no row */
    tsp_sample sample;
} key;

/* A node in a frame. */
typedef struct draw {
    uint32_t frame;
    uint32_t node;
    tsp_pose pose;
} draw;

/* The times of the ticks, or of the frames. */
typedef struct timeline {
    double *times;
    size_t count;
    size_t capacity;
} timeline;

/* How many ticks and frames there were at a node's latest rows. */
typedef struct latest {
    uint32_t ticks;
    uint32_t frames;
} latest;

/* What a verdict points to. */
typedef struct findings {
    tsp_fault *faults;
    tsp_check_note *notes;
    tsp_check_curve *curves;
} findings;

struct tsp_checker {
    tsp_checker_def def;
    tsp_names names;
    latest *latest;
    size_t latest_capacity;
    timeline ticks;
    key *keys;
    size_t key_count;
    size_t key_capacity;
    timeline frames;
    draw *draws;
    size_t draw_count;
    size_t draw_capacity;
    findings findings;
};

void tspi_findings_release(findings *found, const tsp_host *host);

#endif
