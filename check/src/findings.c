/* Merges the symptoms into one fault for each kind and node, and lists the faults and notes. */
#include "stages.h"

#define LEVER 0.1 /* m from a node at which a rotation or a scale is compared with a distance */
#define LEAST_SKEW 0.05F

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
               "frame, and read poses only after it is set. A camera must follow the drawn pose, "
               "not the ticked one, and not be blended again."},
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
    [NOTE_NO_MOTION] = {"no-motion",
                        "No blended node moves while it is drawn, so the delay and the blend "
                        "are unknown. Log a run with motion."},
    [NOTE_ON_TICKS] = {"frames-on-ticks",
                       "Every frame shows a tick, so nothing tells whether the engine blends "
                       "between them. Run it with fewer ticks a second."},
    [NOTE_OUTSIDE_TICKS] = {"frames-outside-ticks",
                            "The ticks start late or stop early, and the frames beyond them were "
                            "not judged. Log both over the same time."},
    [NOTE_OUTSIDE_FRAMES] = {"ticks-outside-frames",
                             "The frames start late or stop early, as when an engine crashes, and "
                             "the rest of the run was not judged. Log both over the same time."},
    [NOTE_UNEVEN_DELAY] = {"uneven-delay",
                           "The frames lag by one tick, and the ticks are uneven, so "
                           "the delay changes with them."},
    [NOTE_WHOLE_TURNS] = {"whole-turns",
                          "The ticks cannot settle how many whole turns lie between them, so "
                          "aliased spin may go unseen. Log the angular velocity (wx, wy, wz) or, "
                          "where it changes abruptly, the angle turned (spin). For a wheel that "
                          "rolls, give --rolls."},
    [NOTE_RATES_DISAGREE] =
        {"rates-disagree",
         "The angular velocity or spin does not match the rotations, and was left out, "
         "so whole turns are unsettled. It must be in the parent's frame, and "
         "in rad/s unless the trace is read as degrees."},
    [NOTE_OWN_DELAY] = {"own-delay",
                        "It is drawn steadily earlier or later than the rest, as a camera or a "
                        "remote car may be, and was judged by that delay. Is that meant?"},
    [NOTE_VELOCITY_DISAGREES] =
        {"velocity-disagrees",
         "Its velocity does not match its positions, and was left out. Is it that of an offset "
         "centre of mass? Log the origin's, v − ω × offset, in the parent's frame."},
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

/* A node's flags have a bit for each note_kind, and these. */
enum {
    TICKED = 1 << NOTE_KINDS,
    DRAWN = TICKED << 1,
    JUDGED = DRAWN << 1
};

const char *tsp_fault_kind_name(tsp_fault_kind kind) {
    return (unsigned)kind < TSP_FAULT_KINDS ? KINDS[kind].name : "unknown";
}

/* The finding for the symptom's node and kind, added if it is new. NULL if memory runs out. */
static finding *finding_for(analysis *work, const symptom *sign) {
    uint32_t *index = &work->tracks[sign->node].faults[sign->kind];
    if (*index == NONE) {
        if (!RESERVE(&work->def->host, work->found, work->found_capacity, work->found_count + 1)) {
            work->out_of_memory = true;
            return NULL;
        }
        *index = (uint32_t)work->found_count++;
        work->found[*index] = (finding){.worst = *sign, .first_frame = sign->frame};
    }
    return &work->found[*index];
}

static tsp_check_unit unit_of(const symptom *sign) {
    return sign->kind == TSP_FAULT_JITTER ? TSP_CHECK_SECONDS : (tsp_check_unit)sign->channel;
}

/* Makes sizes in different units comparable. */
static double severity(double size, tsp_check_unit unit) {
    return size * (unit == TSP_CHECK_RADIANS || unit == TSP_CHECK_FRACTION ? LEVER : 1);
}

void tspi_report(analysis *work, symptom sign) {
    finding *found = is_reported_frame(work, sign.frame) ? finding_for(work, &sign) : NULL;
    if (!found) {
        return;
    }
    if (severity(sign.size, unit_of(&sign)) > severity(found->worst.size, unit_of(&found->worst))) {
        found->worst = sign;
    }
    found->first_frame = sign.frame < found->first_frame ? sign.frame : found->first_frame;
    /* Count each frame once, although several nodes or pairs may report it. */
    if (found->frames[sign.channel] == 0 || sign.frame > found->last_frame[sign.channel]) {
        found->frames[sign.channel]++;
        found->last_frame[sign.channel] = sign.frame;
    }
}

void tspi_report_jitter(analysis *work, uint32_t node, size_t frame, double seconds) {
    work->jitter_node =
        work->jitter_node == NONE && is_reported_frame(work, frame) ? node : work->jitter_node;
    tspi_report(work, (symptom){TSP_FAULT_JITTER, work->jitter_node, NONE, POSITION,
                                (uint32_t)frame, (float)fabs(seconds)});
}

static int compare_by_time(const void *a, const void *b) {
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

static tsp_fault fault_of(const analysis *work, const finding *found) {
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
                       .unit = unit_of(worst),
                       .frames = frames,
                       .cure = KINDS[worst->kind].cure};
}

/* Adds this part's finding to the same fault of an earlier part, and marks the finding as used. */
static tsp_fault merge_earlier_fault(analysis *work, tsp_fault old) {
    uint32_t node = tsp_names_find(&work->checker->names, old.node);
    uint32_t index = work->tracks[node].faults[old.kind];
    if (index == NONE) {
        return old;
    }
    tsp_fault more = fault_of(work, &work->found[index]);
    tsp_fault both = severity(more.size, more.unit) > severity(old.size, old.unit) ? more : old;
    both.time = old.time;
    both.frames = old.frames + more.frames;
    work->found[index].first_frame = NONE;
    return both;
}

/* Lists the earlier faults, and then the new ones in order of time. */
static tsp_result list_faults(analysis *work, findings *found, tsp_error *error) {
    size_t count = work->earlier->verdict.fault_count;
    found->faults =
        tsp_allocate_raw(&work->def->host, count + work->found_count, sizeof(tsp_fault));
    if (!found->faults) {
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        found->faults[i] = merge_earlier_fault(work, work->earlier->faults[i]);
    }
    if (work->found_count) {
        qsort(work->found, work->found_count, sizeof *work->found, compare_by_time);
    }
    size_t fresh = 0;
    for (; fresh < work->found_count && work->found[fresh].first_frame != NONE; fresh++) {
        found->faults[count + fresh] = fault_of(work, &work->found[fresh]);
    }
    work->found_count = fresh;
    found->verdict.faults = found->faults;
    found->verdict.fault_count = count + fresh;
    return TSP_OK;
}

/* Returns a node's TICKED, DRAWN and JUDGED flags, with its notes if it was judged. */
static unsigned flags_of(const track *node) {
    unsigned judged = JUDGED | node->notes |
                      (unsigned)(node->skew > LEAST_SKEW) << NOTE_STRETCHED_PARENT |
                      (unsigned)(node->own_delay != 0) << NOTE_OWN_DELAY;
    return (node->count ? TICKED : 0) | (node->drawn_poses ? DRAWN : 0) |
           (node->judged ? judged : 0);
}

/* The note bits for a node with those flags. */
static unsigned notes_on_node(unsigned node_flags) {
    return node_flags & JUDGED   ? node_flags
           : node_flags & DRAWN  ? 1U << NOTE_NOT_TICKED
           : node_flags & TICKED ? 1U << NOTE_NOT_DRAWN
                                 : 0;
}

/* Whether a quarter of a trace, or a second, was not judged, beyond what any loses at its ends. */
static bool has_long_unjudged_span(const analysis *work, const timeline *line) {
    double wanted = timeline_seconds(line) - fmax(work->def->from - work->checker->frames.start, 0);
    double missed = wanted - (work->frame_counts.until - work->frame_counts.from);
    return missed > fmin(wanted / 4, 1) &&
           missed > FEWEST_TICKS * (work->tick_seconds + work->frame_seconds);
}

/* The note bits for the trace as a whole. */
static unsigned notes_on_trace(const analysis *work) {
    const frame_counts *frames = &work->frame_counts;
    const tsp_checker *checker = work->checker;
    bool outside = 4 * frames->outside > timeline_total(&checker->frames) ||
                   has_long_unjudged_span(work, &checker->frames);
    return (unsigned)(frames->moving == 0) << NOTE_NO_MOTION |
           (unsigned)(frames->moving && !frames->between_ticks) << NOTE_ON_TICKS |
           (unsigned)outside << NOTE_OUTSIDE_TICKS |
           (unsigned)has_long_unjudged_span(work, &checker->ticks) << NOTE_OUTSIDE_FRAMES |
           (unsigned)work->one_tick << NOTE_UNEVEN_DELAY;
}

static tsp_result list_notes(const analysis *work, findings *found, tsp_error *error) {
    size_t capacity = 0;
    size_t *count = &found->verdict.note_count;
    for (note_kind kind = 0; kind < NOTE_KINDS; kind++) {
        for (size_t node = 0; node <= work->node_count; node++) {
            bool all = node == work->node_count;
            if ((all ? notes_on_trace(work) : notes_on_node(found->node_flags[node])) >> kind & 1) {
                if (!RESERVE(&work->def->host, found->notes, capacity, *count + 1)) {
                    return FAIL_NO_MEMORY(error);
                }
                const char *name = all ? NULL : work->checker->names.texts[node];
                found->notes[(*count)++] =
                    (tsp_check_note){NOTES[kind].kind, name, NOTES[kind].text};
            }
        }
    }
    found->verdict.notes = found->notes;
    return TSP_OK;
}

tsp_result tspi_list_findings(analysis *work, findings *found, tsp_error *error) {
    const tsp_host *host = &work->def->host;
    const findings *earlier = work->earlier;
    found->node_flags = tsp_allocate_raw(host, work->node_count, sizeof *found->node_flags);
    if (!found->node_flags) {
        return FAIL_NO_MEMORY(error);
    }
    found->node_count = work->node_count;
    for (size_t node = 0; node < work->node_count; node++) {
        found->node_flags[node] = flags_of(&work->tracks[node]) |
                                  (node < earlier->node_count ? earlier->node_flags[node] : 0);
        found->verdict.nodes += (found->node_flags[node] & JUDGED) != 0;
    }
    TRY(list_notes(work, found, error));
    return list_faults(work, found, error);
}
