/* A car's inputs over the steps that are not final yet. Each holds until the next. */
#ifndef NET_TIMELINE_H
#define NET_TIMELINE_H

#include "records.h"

/* Late inputs queue for at most so many steps. Any more replace the last. */
#define LATE_QUEUE 12

typedef struct input_change {
    uint64_t step;
    packed_input input;
} input_change;

typedef struct timeline {
    packed_input base;     /* in force before the first change */
    input_change *changes; /* by rising step */
    size_t count, capacity;
} timeline;

static inline packed_input last_input(const timeline *inputs) {
    return inputs->count > 0 ? inputs->changes[inputs->count - 1].input : inputs->base;
}

/* The step from which an input counts, if it is meant for `stamp` and `open` is the first step that
 * is not final. Late inputs get a step each, so that a tap on a key is not lost. */
uint64_t tspi_place_input(const timeline *inputs, uint64_t stamp, uint64_t open);

/* Adds a change at or after the last, which it replaces in the first case. Returns false if memory
 * runs out. */
bool tspi_add_change(const tsp_host *host, timeline *inputs, input_change change);

/* Moves the first change into `base`. */
void tspi_pop_change(timeline *inputs);

/* Does so for all the changes before a step. */
void tspi_close_steps(timeline *inputs, uint64_t open);

packed_input tspi_input_at(const timeline *inputs, uint64_t step);

#endif
