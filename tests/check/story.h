/* Small scenes told by two functions of time: what is ticked, and what is drawn. */
#ifndef CHECK_STORY_H
#define CHECK_STORY_H

#include <truespin/check.h>

#include "support/poses.h"

typedef struct story {
    double tick_seconds;
    double frame_seconds;
    double seconds;
    double delay;
    /* Each adds the rows of one time. `shown` is `time` less the delay. */
    void (*tick)(tsp_checker *checker, double time);
    void (*frame)(tsp_checker *checker, double time, double shown);
} story;

/* Three seconds at 10 ticks and 60 frames a second, drawn one tick late. */
story story_of(void (*tick)(tsp_checker *, double), void (*frame)(tsp_checker *, double, double));

void tell(const story *told, tsp_checker *checker);

/* Tells a story to a checker, which the next call frees. `def` may be NULL. */
tsp_verdict verdict_on(story told, const tsp_checker_def *def);

void add_tick(tsp_checker *checker, double time, const char *node, const char *parent,
              tsp_sample sample, tsp_tick_event event);
void add_frame(tsp_checker *checker, double time, const char *node, tsp_pose pose);

/* The verdict's only fault, which must be of that kind and on that node. */
const tsp_fault *only_fault(const tsp_verdict *verdict, tsp_fault_kind kind, const char *node);

/* `node` is NULL for a note on the whole trace. */
bool has_note(const tsp_verdict *verdict, const char *kind, const char *node);

#endif
