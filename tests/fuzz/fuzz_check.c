/* Any two traces that are judged give finite figures, and a report in every form. A form feed
 * parts the ticks from the frames. */
#include "fuzz.h"

#include <truespin/check_files.h>

#include <string.h>

static void require_sound(const tsp_verdict *verdict) {
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
    require(isfinite(verdict->delay) && isfinite(verdict->judged_seconds));
    for (size_t i = 0; i < verdict->fault_count; i++) {
        require(isfinite(verdict->faults[i].time) && isfinite(verdict->faults[i].size));
    }
    for (int format = TSP_REPORT_TABLE; format <= TSP_REPORT_JUNIT; format++) {
        require(tsp_verdict_print(verdict, format, "fuzz", nowhere, NULL) == TSP_OK);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint8_t *parting = memchr(bytes, '\f', size);
    if (!parting) {
        return -1;
    }
    size_t first = (size_t)(parting - bytes);
    tsp_trace_reader *ticks = NULL;
    tsp_trace_reader *frames = NULL;
    tsp_checker *checker;
    tsp_verdict verdict;
    require(tsp_checker_create(NULL, &checker, NULL) == TSP_OK);
    /* The first file stays open when the second takes its name. */
    bool judged = tsp_trace_reader_create(input_file(bytes, first), TSP_TRACE_TICKS, NULL, &ticks,
                                          NULL) == TSP_OK &&
                  tsp_trace_reader_create(input_file(parting + 1, size - first - 1),
                                          TSP_TRACE_FRAMES, NULL, &frames, NULL) == TSP_OK &&
                  tsp_checker_read(checker, ticks, frames, SIZE_MAX, NULL, NULL) == TSP_OK &&
                  tsp_checker_judge(checker, &verdict, NULL) == TSP_OK;
    if (judged) {
        require_sound(&verdict);
    }
    tsp_checker_destroy(checker);
    tsp_trace_reader_destroy(ticks);
    tsp_trace_reader_destroy(frames);
    return 0;
}
