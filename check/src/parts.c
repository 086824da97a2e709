/* Sets where the parts of a long trace meet. They overlap, so that each frame is judged with the
 * frames before and after it, but exactly one reports on it. */
#include "delay.h"

#define NEARBY_TICKS 8   /* on each side of a segment, that affect its bounds */
#define NEARBY_WINDOWS 4 /* delay windows on each side of an outlier, that may explain it */

size_t tspi_tick_margin(size_t ticks) {
    return min_size(NEARBY_TICKS, ticks / 4);
}

/* How many frames at each end of a part are only context; at most its `own`. */
static size_t frame_margin(const analysis *work, size_t own) {
    return min_size(NEARBY_WINDOWS * tspi_delay_window(work), own);
}

void tspi_set_report_range(analysis *work) {
    work->report_first = work->earlier->part_boundary.judged;
    work->report_end = work->frame_count;
    work->last_report_instant = INFINITY;
    if (!work->stream->frames_ended) {
        work->report_end -= frame_margin(work, (work->frame_count - work->report_first) / 2);
    }
    if (!work->stream->ticks_ended) {
        work->last_report_instant =
            work->ticks[work->tick_count - 1 - tspi_tick_margin(work->tick_count)];
    }
}

part_boundary tspi_find_part_boundary(const analysis *work) {
    size_t needed = work->report_end - frame_margin(work, work->report_end - work->report_first);
    size_t first = min_size(needed, work->checker->frames.count - 2);
    size_t watched = min_size(needed, work->frame_count - 1);
    double instant = work->frame_states[watched].instant;
    delay_model model = {work->one_tick, 0};
    model.delay = tspi_instant(work, model, watched) - instant;
    return (part_boundary){.first = first,
                           .needed = needed - first,
                           .judged = work->report_end - first,
                           .model = model,
                           .late = work->frames[watched] - instant};
}
