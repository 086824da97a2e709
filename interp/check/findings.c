/* Gathers what was seen into one fault for each kind and node, and puts it into words. */
#include "study.h"

#include "base/memory.h"
#include "base/report.h"

#include <stdlib.h>

static const struct {
    const char *name;
    const char *cure;
} KINDS[TSP_FAULT_KINDS] = {
    {"aliased-spin", "Blend the angle really turned, or integrate the angular velocity: two "
                     "rotations alone give only the short arc. Or tick faster."},
    {"stepped", "Switch interpolation on for this node, and draw the blend of the last two ticks, "
                "not the latest one."},
    {"streak", "Reset the node's interpolation whenever it is teleported, made or shown, after "
               "setting its pose."},
    {"detached", "Make the part a child of what carries it, blend local poses, and only then "
                 "multiply by the parent."},
    {"deformed", "Blend position, rotation and scale apart, with the scale's signs kept, and "
                 "never the entries of a matrix."},
    {"jitter", "Take the blend's fraction from the time left over after this frame's ticks, once a "
               "frame, and read poses only after it is set."},
    {"pop", "Keep the previous tick's pose, restated under the new parent, when the node is "
            "reparented; write it only in ticks."},
};

static const struct {
    const char *kind;
    const char *text;
} NOTES[NOTE_KINDS] = {
    [NOTE_TRACES_DISAGREE] =
        {"traces-disagree",
         "It is never where the ticks put it, so the logs may be at fault. "
         "Ticks come first, and are relative to the parent unless read as "
         "world ticks. Frames are whole poses in world space, in the same units."},
    [NOTE_NO_MOTION] = {"no-motion", "Nothing moves while it is drawn, so the delay and the blend "
                                     "are unknown. Log a run with motion."},
    [NOTE_ON_TICKS] = {"frames-on-ticks",
                       "Every frame shows a tick, so nothing tells whether the engine blends "
                       "between them. Run it with fewer ticks a second."},
    [NOTE_OUTSIDE_TICKS] = {"frames-outside-ticks",
                            "More than a quarter of the frames lie before or after the ticks, and "
                            "were not judged. Log both over the same time."},
    [NOTE_UNEVEN_DELAY] = {"uneven-delay",
                           "The frames lag by one tick, and the ticks are uneven, so "
                           "the delay changes with them."},
    [NOTE_WHOLE_TURNS] = {"whole-turns",
                          "The ticks cannot settle how many whole turns lie between them, so "
                          "aliased spin may go unseen. Log the angular velocity (wx, wy, wz) or, "
                          "where it changes abruptly, the angle turned (spin)."},
    [NOTE_RATES_DISAGREE] = {"rates-disagree",
                             "The angular velocity does not match the rotations, and was left out, "
                             "so whole turns are unsettled. It must be in the parent's frame, and "
                             "in rad/s unless the trace is read as degrees."},
    [NOTE_OWN_DELAY] = {"own-delay", "It is drawn steadily earlier or later than the rest, and its "
                                     "motion was not judged. Check it in a trace of its own."},
    [NOTE_EXTRAPOLATED] = {"extrapolated",
                           "It runs on from its last tick, and pops by its miss at the next. If "
                           "that is meant, raise the tolerances or log it as off."},
    [NOTE_ALWAYS_JUMPS] = {"always-jumps",
                           "It is teleported in most ticks, so its blend was not judged. Reset a "
                           "node only in the tick in which it jumps."},
    [NOTE_STRETCHED_PARENT] = {"stretched-parent",
                               "A node above it has an uneven scale, and a pose cannot hold the "
                               "shear that follows, so it was judged more loosely."},
    [NOTE_NOT_TICKED] = {"not-judged", "It is drawn, but the ticks do not have it then, or the "
                                       "frames lack its parent."},
    [NOTE_NOT_DRAWN] = {"not-drawn",
                        "It is ticked, but in no frame. Only the nodes under it were judged."},
};

const char *tsp_fault_kind_name(tsp_fault_kind kind) {
    return (unsigned)kind < TSP_FAULT_KINDS ? KINDS[kind].name : "unknown";
}

static finding *finding_for(study *work, const symptom *seen) {
    uint32_t *index = &work->tracks[seen->node].faults[seen->kind];
    if (*index == NONE) {
        if (!RESERVE(&work->def->host, work->found, work->found_capacity, work->found_count + 1)) {
            work->out_of_memory = true;
            return NULL;
        }
        *index = (uint32_t)work->found_count++;
        work->found[*index] = (finding){.worst = *seen, .first_frame = seen->frame};
    }
    return &work->found[*index];
}

/* A turn or a change of scale counts for what it does to a point 10 cm from the node. */
static float gravity_of(const symptom *seen) {
    return seen->size * (seen->channel == POSITION || seen->kind == TSP_FAULT_JITTER ? 1 : 0.1F);
}

void tspi_report(study *work, symptom seen) {
    finding *found = finding_for(work, &seen);
    if (!found) {
        return;
    }
    if (gravity_of(&seen) > gravity_of(&found->worst)) {
        found->worst = seen;
    }
    found->first_frame = seen.frame < found->first_frame ? seen.frame : found->first_frame;
    /* A frame that is not later has been counted, from another node or tie. */
    if (found->frames[seen.channel] == 0 || seen.frame > found->last_frame[seen.channel]) {
        found->frames[seen.channel]++;
        found->last_frame[seen.channel] = seen.frame;
    }
}

void tspi_report_jitter(study *work, uint32_t node, size_t frame, double seconds) {
    work->jitter_node = work->jitter_node == NONE ? node : work->jitter_node;
    tspi_report(work, (symptom){TSP_FAULT_JITTER, work->jitter_node, NONE, POSITION,
                                (uint32_t)frame, (float)fabs(seconds)});
}

static int by_time(const void *a, const void *b) {
    const finding *one = a;
    const finding *other = b;
    if (one->first_frame != other->first_frame) {
        return one->first_frame < other->first_frame ? -1 : 1;
    }
    if (one->worst.node != other->worst.node) {
        return one->worst.node < other->worst.node ? -1 : 1;
    }
    return (int)one->worst.kind - (int)other->worst.kind;
}

static tsp_fault fault_of(const study *work, const finding *found) {
    const symptom *worst = &found->worst;
    char *const *names = work->checker->names.texts;
    size_t frames = 0;
    for (channel c = 0; c < CHANNELS; c++) {
        frames = found->frames[c] > frames ? found->frames[c] : frames;
    }
    return (tsp_fault){.kind = worst->kind,
                       .node = names[worst->node],
                       .other = worst->other == NONE ? NULL : names[worst->other],
                       .time = work->frames[found->first_frame],
                       .size = worst->size,
                       .unit = worst->kind == TSP_FAULT_JITTER ? TSP_CHECK_SECONDS
                                                               : (tsp_check_unit)worst->channel,
                       .frames = frames,
                       .cure = KINDS[worst->kind].cure};
}

static unsigned notes_on(const track *node) {
    if (node->judged == 0) {
        return node->draws ? 1U << NOTE_NOT_TICKED : node->count ? 1U << NOTE_NOT_DRAWN : 0;
    }
    return node->notes | (unsigned)(node->skew > 0.05F) << NOTE_STRETCHED_PARENT;
}

/* Counts the notes, and writes them unless `notes` is NULL. */
static size_t list_notes(const study *work, tsp_check_note *notes) {
    size_t count = 0;
    for (note_kind kind = 0; kind < NOTE_KINDS; kind++) {
        for (size_t node = 0; node <= work->node_count; node++) {
            bool whole = node == work->node_count;
            if (!((whole ? work->notes : notes_on(&work->tracks[node])) >> kind & 1)) {
                continue;
            }
            if (notes) {
                const char *name = whole ? NULL : work->checker->names.texts[node];
                notes[count] = (tsp_check_note){NOTES[kind].kind, name, NOTES[kind].text};
            }
            count++;
        }
    }
    return count;
}

tsp_result tspi_list_findings(study *work, findings *found, tsp_verdict *verdict,
                              tsp_error *error) {
    const tsp_host *host = &work->def->host;
    verdict->fault_count = work->found_count;
    verdict->note_count = list_notes(work, NULL);
    verdict->faults = found->faults = tsp_allocate(host, verdict->fault_count, sizeof(tsp_fault));
    verdict->notes = found->notes = tsp_allocate(host, verdict->note_count, sizeof(tsp_check_note));
    if (!found->faults || !found->notes) {
        return FAIL_NO_MEMORY(error);
    }
    if (work->found_count) {
        qsort(work->found, work->found_count, sizeof *work->found, by_time);
    }
    for (size_t i = 0; i < work->found_count; i++) {
        found->faults[i] = fault_of(work, &work->found[i]);
    }
    list_notes(work, found->notes);
    return TSP_OK;
}
