/* Classifies the outliers as faults. The same wrong pose may be a step, a time error or a pop, so
 * they are classified by episode: a close run of outliers of one node and channel. */
#include "stages.h"

#define NEARBY_FRAMES 4  /* outliers this close are one episode, or one mistimed frame's */
#define NEARBY_TICKS 2   /* so are those this close */
#define MISTIMED_TICKS 5 /* with this many, jitter explains each short episode of time errors */
#define SHORT_EPISODE 16 /* frames */
#define FEWEST_FRAMES 3  /* of a tick, to tell one blend from another */
#define ON_TICK 0.01F    /* the fraction within which a frame may belong to either segment */
#define FAR 10           /* distance tolerances */
#define MOST 0.7F        /* a share, of outliers or of their peak */
#define NEARLY_ALL 0.9F

/* A run of outliers. Most fields count the outliers that have the clue of the same name. */
typedef struct episode {
    uint32_t node;
    channel channel;
    const outlier *first;
    const outlier *last;
    size_t count;
    size_t segments;
    size_t held;
    size_t held_segments;
    size_t held_in_world;
    size_t carried;
    size_t wrong_turn_count;
    size_t extrapolated;
    size_t far;
    size_t near_mistimed_frame; /* in or near a frame that is early or late as a whole */
    size_t time_error_support;  /* the most in any of its frames */
    size_t mistimed;
    size_t ahead;
    float peak;
    float least;
} episode;

/* Whether every frame of the segment took the short arc, where the rates say that it is wrong. */
static bool took_short_arc(const analysis *work, const outlier *at) {
    return at->short_arc && at->segment->frames_on_short_arc == at->segment->frames_judged &&
           (at->segment->frames_judged >= FEWEST_FRAMES ||
            (!at->short_arc_only &&
             (at->frozen || !work->frame_states[at->frame].time_error_support)));
}

/* The first outlier from `index` on that the short arc does not explain, or NULL. */
static const outlier *next_unexplained(const analysis *work, uint32_t index) {
    for (; index != NONE; index = work->outliers[index].next) {
        const outlier *at = &work->outliers[index];
        if (!at->short_arc_only && !took_short_arc(work, at)) {
            return at;
        }
    }
    return NULL;
}

static const outlier *next_in_episode(const analysis *work, const episode *run, const outlier *at) {
    return at == run->last ? NULL : next_unexplained(work, at->next);
}

static bool is_near_mistimed_frame(const analysis *work, const outlier *at) {
    size_t frame = at->frame < NEARBY_FRAMES ? 0 : at->frame - NEARBY_FRAMES;
    for (; frame <= at->frame + NEARBY_FRAMES && frame < work->frame_count; frame++) {
        if (work->frame_states[frame].time_error_support) {
            return true;
        }
    }
    return false;
}

/* Collects the episode that starts at `first`. */
static episode collect_episode(const analysis *work, uint32_t node, channel c,
                               const outlier *first) {
    episode run = {.node = node, .channel = c, .first = first, .least = INFINITY};
    const outlier *last_held = NULL;
    for (const outlier *at = first; at; at = next_unexplained(work, at->next)) {
        if (run.last && at->tick > run.last->tick + NEARBY_TICKS &&
            at->frame > run.last->frame + NEARBY_FRAMES) {
            break;
        }
        size_t support = work->frame_states[at->frame].time_error_support;
        bool held = at->held || at->held_in_world;
        run.count++;
        run.segments += !run.last || at->tick != run.last->tick;
        run.held += held;
        if (held && fminf(at->fraction, 1 - at->fraction) > ON_TICK) {
            run.held_segments += !last_held || at->tick != last_held->tick;
            last_held = at;
        }
        run.held_in_world += at->held_in_world;
        run.carried += at->carried;
        run.far += c == POSITION && at->size > FAR * work->def->distance;
        run.extrapolated += at->extrapolated;
        run.wrong_turn_count += at->wrong_turn_count && support == 0;
        run.near_mistimed_frame += at->time_error_possible && is_near_mistimed_frame(work, at);
        run.time_error_support =
            support > run.time_error_support ? support : run.time_error_support;
        run.mistimed += at->time_error != 0;
        run.ahead += at->time_error > 0;
        run.peak = fmaxf(run.peak, at->size);
        run.least = fminf(run.least, at->size);
        run.last = at;
    }
    return run;
}

static bool most_of(const episode *run, size_t some) {
    return some >= MOST * run->count;
}

/* Whether the error appears at full size in one frame, and is in every frame until it ends. */
static bool is_sudden(const episode *run) {
    return run->first->after_good && run->first->size >= MOST * run->peak &&
           run->last->frame - run->first->frame + 1 == run->count;
}

/* Reports every outlier of the episode as a fault of that kind. */
static void report_as(analysis *work, const episode *run, tsp_fault_kind kind) {
    for (const outlier *at = run->first; at; at = next_in_episode(work, run, at)) {
        symptom fault = {kind, run->node, NONE, run->channel, at->frame, at->size};
        if (kind == TSP_FAULT_STEPPED && at->held) {
            fault.size = at->step;
        } else if (kind == TSP_FAULT_JITTER) {
            fault.size = fabsf(at->time_error);
        } else if (kind == TSP_FAULT_DETACHED) {
            uint32_t parent = work->keys[at->segment - work->segments].parent;
            fault.other = at->attached ? parent : work->tracks[run->node].pairs[0].other;
        }
        if (fault.size > 0) {
            tspi_report(work, fault);
        }
    }
}

static void report_mistimed_frames(analysis *work, const episode *run) {
    for (const outlier *at = run->first; at; at = next_in_episode(work, run, at)) {
        if (work->frame_states[at->frame].time_error_support) {
            tspi_report_jitter(work, run->node, at->frame,
                               work->frame_states[at->frame].time_error);
        }
    }
}

/* Whether the episode could be whole turns that the engine drew but did not log. That is ruled out
 * only for a short episode between two calm segments. */
static bool may_be_unlogged_turns(const analysis *work, const episode *run) {
    if (run->channel != ROTATION || run->first->segment->has_rate ||
        (run->peak <= WRONG_TURNS && !most_of(run, run->wrong_turn_count))) {
        return false;
    }
    const track *node = &work->tracks[run->node];
    const segment *before = run->first->segment - 1;
    const segment *after = run->last->segment + 1;
    return run->segments >= FEWEST_TICKS || after == &work->segments[node->first + node->count] ||
           before->frames_judged < 2 || after->frames_judged < 2 ||
           before->paths[ROTATION].along > 1 || after->paths[ROTATION].along > 1;
}

/* Whether the rotation error is too large, and lasts too long, to be anything but aliasing. */
static bool has_wrong_turns(const episode *run) {
    bool one_stray_frame =
        run->count == 1 &&
        (run->first->segment->frames_judged >= FEWEST_FRAMES || !run->first->wrong_turn_count);
    bool steady_offset = run->count >= FEWEST_FRAMES && is_sudden(run) &&
                         run->least > NEARLY_ALL * run->peak && run->first->segment->turned == 0;
    bool fast = run->first->segment->aliases && run->segments >= 2;
    return run->channel == ROTATION && (run->peak > WRONG_TURNS || fast) && !one_stray_frame &&
           !steady_offset;
}

/* Whether this is a short run of time errors in a trace that jitters anyway. */
static bool is_part_of_jitter(const analysis *work, const episode *run) {
    return work->often_mistimed && run->mistimed == run->count && run->count <= SHORT_EPISODE;
}

/* Reports a misplaced node as detached, as a pop, or as both. */
static void diagnose_displacement(analysis *work, const episode *run) {
    track *node = &work->tracks[run->node];
    bool sudden = is_sudden(run);
    if (most_of(run, run->carried)) {
        return;
    }
    if (run->far > NEARLY_ALL * node->judged) {
        node->notes |= 1U << NOTE_TRACES_DISAGREE;
    }
    bool off_parent = run->first->attached && (run->channel == POSITION || !sudden);
    bool off_partner = !sudden && run->channel == POSITION && node->pairs[0].other != NONE;
    if (off_parent || off_partner) {
        report_as(work, run, TSP_FAULT_DETACHED);
    }
    if (sudden || !(off_parent || off_partner)) {
        report_as(work, run, TSP_FAULT_POP);
    }
}

/* Picks the likeliest cause of an episode, and reports it. */
static void diagnose_episode(analysis *work, const episode *run) {
    track *node = &work->tracks[run->node];
    bool held = most_of(run, run->held);
    bool wrong_turn_count = has_wrong_turns(run) && most_of(run, run->wrong_turn_count);
    /* With nothing else to tell the time by, one leap forwards is taken for a pop. */
    bool single_leap =
        run->time_error_support == 1 && run->segments == 1 && run->ahead == run->count &&
        run->first == &work->outliers[node->first_outlier[run->channel]] && run->last->next == NONE;
    bool leap_and_freeze = held && run->segments == 1 && run->count >= 2 && !run->first->frozen;
    if (!wrong_turn_count && is_part_of_jitter(work, run)) {
        for (const outlier *at = run->first; at; at = next_in_episode(work, run, at)) {
            tspi_report_jitter(work, run->node, at->frame, at->time_error);
        }
    } else if (most_of(run, run->extrapolated)) {
        node->notes |= 1U << NOTE_EXTRAPOLATED;
        report_as(work, run, TSP_FAULT_POP);
    } else if (node->stepped[run->channel] || (held && run->held_segments >= 2)) {
        report_as(work, run, TSP_FAULT_STEPPED);
        if (run->channel == POSITION && most_of(run, run->held_in_world)) {
            report_as(work, run, TSP_FAULT_DETACHED);
        }
    } else if (may_be_unlogged_turns(work, run)) {
        node->notes |= 1U << NOTE_WHOLE_TURNS;
    } else if (most_of(run, run->near_mistimed_frame) && !wrong_turn_count && !single_leap &&
               !leap_and_freeze) {
        report_mistimed_frames(work, run);
    } else if (wrong_turn_count || (has_wrong_turns(run) && !leap_and_freeze)) {
        report_as(work, run, TSP_FAULT_ALIASED_SPIN);
    } else if (run->segments >= FEWEST_TICKS && most_of(run, run->mistimed) && !is_sudden(run)) {
        report_as(work, run, TSP_FAULT_JITTER);
    } else if (run->channel == SCALE) {
        report_as(work, run, TSP_FAULT_DEFORMED);
    } else {
        diagnose_displacement(work, run);
    }
}

static bool is_often_mistimed(const analysis *work) {
    int ticks = 0;
    uint32_t last = NONE;
    for (size_t i = 0; i < work->outlier_count; i++) {
        const outlier *at = &work->outliers[i];
        if (at->time_error != 0 && !at->held && !at->short_arc && !at->extrapolated &&
            work->frame_states[at->frame].time_error_support) {
            ticks += at->tick != last;
            last = at->tick;
        }
    }
    return ticks >= MISTIMED_TICKS;
}

void tspi_diagnose(analysis *work) {
    work->often_mistimed = is_often_mistimed(work);
    for (uint32_t node = 0; node < work->node_count; node++) {
        const uint32_t *first = work->tracks[node].first_outlier;
        for (uint32_t i = first[ROTATION]; i != NONE; i = work->outliers[i].next) {
            const outlier *at = &work->outliers[i];
            if (took_short_arc(work, at)) {
                tspi_report(work, (symptom){TSP_FAULT_ALIASED_SPIN, node, NONE, ROTATION, at->frame,
                                            at->size});
            }
        }
        for (channel c = 0; c < CHANNELS; c++) {
            for (const outlier *at = next_unexplained(work, first[c]); at;) {
                episode run = collect_episode(work, node, c, at);
                diagnose_episode(work, &run);
                at = next_unexplained(work, run.last->next);
            }
        }
    }
}
