/* Where in a tick something went wrong, in the terms of the game's own calls. */
#include "state.h"

#include <inttypes.h>
#include <stdio.h>

/* A path names this many scopes, from the innermost. */
#define MOST_NAMED 4

/* A scope that is still open has no count of those within it. */
static uint32_t parent_of(const tape *now, uint32_t index) {
    uint32_t parent = index - 1;
    while (now->scopes[parent].scopes != 0 && parent + now->scopes[parent].scopes <= index) {
        parent--;
    }
    return parent;
}

tsp_result tspi_fail_in_scope(tsp_recorder *recorder, uint32_t index) {
    char place[100 * MOST_NAMED] = "outside all scopes";
    size_t used = 0;
    for (int named = 0; index != 0 && named < MOST_NAMED; named++) {
        const scope *holder = &recorder->now.scopes[index];
        char label[32] = "no label";
        if (holder->label) {
            snprintf(label, sizeof label, "label 0x%" PRIxPTR, (uintptr_t)holder->label);
        }
        used += (size_t)snprintf(place + used, sizeof place - used,
                                 named ? ", inside scope %u (%s, sub id %u)"
                                       : "in scope %u of the tick (%s, sub id %u)",
                                 index, label, holder->sub_id);
        index = parent_of(&recorder->now, index);
    }
    ABANDON(recorder, recorder->fault.result, "%s: %s", place, recorder->fault.message);
    return recorder->fault.result;
}

/* The innermost scope that holds a step. The step's index becomes one within that scope. */
static uint32_t scope_of(const tape *now, uint32_t *step_index) {
    const scope *holder = now->scopes;
    const scope *child = holder + 1;
    while (child < holder + holder->scopes) {
        if (*step_index - child->offset < child->steps) {
            *step_index -= child->offset;
            holder = child++;
        } else {
            child += child->scopes;
        }
    }
    return (uint32_t)(holder - now->scopes);
}

static const char *builder_of(unsigned kind) {
    static const char *const names[] = {[STEP_TRANSLATE] = "tsp_record_translate",
                                        [STEP_SCALE] = "tsp_record_scale",
                                        [STEP_POSE] = "tsp_record_quat, _pose or _sample",
                                        [STEP_AXIS] = "tsp_record_rotate or _trs_axis",
                                        [STEP_RAW] = "tsp_record_multiply"};
    return kind < COUNT_OF(names) ? names[kind] : "tsp_record_euler or _trs_euler";
}

/* The number that is furthest out of range, and what it is a part of. */
typedef struct culprit {
    float number;
    const char *part;
} culprit;

static void consider(culprit *worst, const char *part, const float *numbers, int count) {
    for (int i = 0; i < count; i++) {
        if (!isnan(worst->number) && !(fabsf(numbers[i]) <= fabsf(worst->number))) {
            *worst = (culprit){numbers[i], part};
        }
    }
}

tsp_result tspi_fail_at_step(tsp_recorder *recorder, uint32_t index) {
    const tape *now = &recorder->now;
    const step *held = &now->steps[index];
    unsigned kind = now->kinds[index];
    const float *quads = (const float *)held;
    culprit worst = {0, ""};
    if (kind == STEP_RAW && held->detail != NONE) {
        consider(&worst, "matrix", now->details[held->detail].raw.matrix.m, 16);
    }
    consider(&worst, kind == STEP_RAW ? "matrix" : "offset", quads, 3);
    consider(&worst, "rotation", quads + 4, 4);
    consider(&worst, "scale", quads + 8, 3);
    uint32_t holder = scope_of(now, &index);
    tsp_error_write(&recorder->fault, isfinite(worst.number) ? TSP_LIMIT : TSP_NOT_FINITE,
                    "builder call %u (%s) has %g in its %s; a number must be finite, and within "
                    "TSP_MAX_VALUE, %g",
                    index + 1, builder_of(kind), worst.number, worst.part, TSP_MAX_VALUE);
    return tspi_fail_in_scope(recorder, holder);
}
