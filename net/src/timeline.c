#include "timeline.h"

#include "base/memory.h"

uint64_t tspi_place_input(const timeline *inputs, uint64_t stamp, uint64_t open) {
    uint64_t step = stamp > open ? stamp : open;
    if (inputs->count == 0 || step > inputs->changes[inputs->count - 1].step) {
        return step;
    }
    uint64_t last = inputs->changes[inputs->count - 1].step;
    return last + (last < open + LATE_QUEUE);
}

bool tspi_add_change(const tsp_host *host, timeline *inputs, input_change change) {
    inputs->count -= inputs->count > 0 && inputs->changes[inputs->count - 1].step == change.step;
    if (!RESERVE(host, inputs->changes, inputs->capacity, inputs->count + 1)) {
        return false;
    }
    inputs->changes[inputs->count++] = change;
    return true;
}

void tspi_pop_change(timeline *inputs) {
    inputs->base = inputs->changes[0].input;
    memmove(inputs->changes, inputs->changes + 1, --inputs->count * sizeof *inputs->changes);
}

void tspi_close_steps(timeline *inputs, uint64_t open) {
    while (inputs->count > 0 && inputs->changes[0].step < open) {
        tspi_pop_change(inputs);
    }
}

packed_input tspi_input_at(const timeline *inputs, uint64_t step) {
    size_t due = inputs->count;
    while (due > 0 && inputs->changes[due - 1].step > step) {
        due--;
    }
    return due > 0 ? inputs->changes[due - 1].input : inputs->base;
}
