#include "scenario.h"

#include "support/check.h"

#include <string.h>

scenario default_scenario(void (*tick)(tsp_checker *, double),
                          void (*frame)(tsp_checker *, double, double)) {
    return (scenario){0.1, 1.0 / 60, 3, 0.1, tick, frame};
}

void add_scenario(const scenario *script, tsp_checker *checker) {
    for (int tick = 0; tick * script->tick_seconds < script->seconds + 1e-9; tick++) {
        script->tick(checker, tick * script->tick_seconds);
    }
    for (int frame = 0; (frame + 0.2) * script->frame_seconds < script->seconds; frame++) {
        double shown = (frame + 0.2) * script->frame_seconds;
        script->frame(checker, shown + script->delay, shown);
    }
}

tsp_verdict verdict_on(scenario script, const tsp_checker_def *def) {
    static tsp_checker *checker;
    tsp_checker_destroy(checker);
    assert_ok(tsp_checker_create(def, &checker, NULL));
    add_scenario(&script, checker);
    tsp_verdict verdict;
    assert_ok(tsp_checker_judge(checker, &verdict, NULL));
    return verdict;
}

void add_tick(tsp_checker *checker, double time, const char *node, const char *parent,
              tsp_sample sample, tsp_tick_event event) {
    assert_ok(tsp_checker_add_tick(checker, &(tsp_tick_row){time, node, parent, sample, event, {0}},
                                   NULL));
}

void add_frame(tsp_checker *checker, double time, const char *node, tsp_pose pose) {
    assert_ok(tsp_checker_add_frame(checker, &(tsp_frame_row){time, node, pose}, NULL));
}

const tsp_fault *only_fault(const tsp_verdict *verdict, tsp_fault_kind kind, const char *node) {
    for (size_t i = 0; verdict->fault_count > 1 && i < verdict->fault_count; i++) {
        const tsp_fault *fault = &verdict->faults[i];
        print_error("%s on %s, %g\n", tsp_fault_kind_name(fault->kind), fault->node, fault->size);
    }
    assert_int_equal(verdict->fault_count, 1);
    assert_string_equal(tsp_fault_kind_name(verdict->faults->kind), tsp_fault_kind_name(kind));
    assert_string_equal(verdict->faults->node, node);
    return verdict->faults;
}

bool has_note(const tsp_verdict *verdict, const char *kind, const char *node) {
    for (const tsp_check_note *n = verdict->notes; n < verdict->notes + verdict->note_count; n++) {
        if (strcmp(n->kind, kind) == 0 &&
            (node && n->node ? strcmp(n->node, node) == 0 : node == n->node)) {
            return true;
        }
    }
    return false;
}
