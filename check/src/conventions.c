/* Refuses ticks whose times or rates use another unit or convention than they were read in. Fast
 * spin cannot be judged from those, so a pass would mean nothing. */
#include "stages.h"

#include <stdio.h>

#define TURNS_READ 64 /* about how many per-tick rotations of a node are tested */
/* Nodes that fit another convention must have half of all rotations, or it may be chance. One that
 * hardly ever fits as it was read counts this many times. */
#define UNFIT_WEIGHT 4
#define GOOD_FIT 0.75        /* the share of rotations from which rates fit well */
#define BAD_FIT 0.25         /* and below which they hardly ever do; a twentieth fit by chance */
#define NEARLY_ALL 0.9       /* another convention wins with this share */
#define FAR_MORE 3           /* or with this many times as many */
#define TIED 1.1             /* the factor within which two are tied */
#define SHORTEST_TURN 1e-3F  /* rad from which a rotation is tested */
#define ABOVE_ROUNDING 20    /* and how many times its rounding */
#define RATE_TOLERANCE 0.15F /* of the move, or of a radian, by which a rate may miss */
#define LONGEST_TURN 1000    /* rad a tick, beyond which a turn fits only by chance */
#define LONGEST_STEP 2.0     /* s; no engine both ticks and draws more slowly */
#define SHORTEST_FRAME 1e-4  /* s; none draws faster */
#define DEGREE ((float)TSP_DEGREE)

/* If several fit, the earlier is named first: an option is easier to try than a new log. */
static const struct {
    float factor;
    enum {
        PLAIN,
        REORDERED,
        OWN_FRAME,
        RUNNING
    } form;
    const char *advice;
} CONVENTIONS[CONVENTION_COUNT] = {
    [AS_READ] = {1, PLAIN, NULL},
    [IN_DEGREES] = {DEGREE, PLAIN, "in degrees; give --degrees"},
    {1 / DEGREE, PLAIN, "in radians; leave out --degrees"},
    {1, REORDERED,
     "with the quaternions in another order; give --w-first if qx holds w, and only then"},
    {DEGREE, REORDERED,
     "in degrees, with w elsewhere; give --degrees, and --w-first if qx holds w"},
    {1, OWN_FRAME, "in the node's own frame; log it in the parent's"},
    {-1, PLAIN, "with its sign changed; log it in the handedness of the rotations"},
    {1, RUNNING, "as a running angle; log the angle turned since the last tick"},
};

static tsp_vec3 logged_turn(const keyframe *at, float span) {
    return tsp_vec3_scale(at->sample.angular_velocity, span);
}

static bool logs_a_turn(const analysis *work, const keyframe *to, rate_source source) {
    return (source == SPIN_ANGLE ? to->sample.turned : max_abs(to->sample.angular_velocity)) != 0 &&
           continues_last_tick(work, to);
}

/* Whether the tick's twist matches its spin angle. Without an axle, its sign is not known. */
static bool spin_fits(const keyframe *to, int convention) {
    const tsp_sample *from = &to[-1].sample;
    float turned = CONVENTIONS[convention].form == RUNNING
                       ? to->sample.turned - from->turned
                       : to->sample.turned * CONVENTIONS[convention].factor;
    tsp_quat q = own_turn(from->pose.rotation, to->sample.pose.rotation);
    tsp_vec3 axle = to->sample.known & TSP_KNOWN_AXLE
                        ? to->sample.axle
                        : tsp_vec3_normalize(tsp_vec3_scale(tsp_quat_to_turn(q), sinf(turned)));
    float miss = nearest_winding(twist_about(q, axle), turned) - turned;
    return fabsf(turned) < LONGEST_TURN && fabsf(miss) < RATE_TOLERANCE * fminf(fabsf(turned), 1);
}

/* Whether the turns take `from` to `to`, each held for half the tick, or the last throughout. */
static bool rates_explain_rotation(tsp_quat from, tsp_quat to, tsp_vec3 first, tsp_vec3 last,
                                   float slack) {
    tsp_quat half = tsp_quat_from_turn(tsp_vec3_scale(last, 0.5F));
    tsp_quat both = tsp_quat_mul(half, tsp_quat_from_turn(tsp_vec3_scale(first, 0.5F)));
    float error = fminf(tsp_quat_angle_between(tsp_quat_mul(both, from), to),
                        tsp_quat_angle_between(tsp_quat_mul(tsp_quat_mul(half, half), from), to));
    float angle = tsp_vec3_length(last);
    return angle < LONGEST_TURN && error < RATE_TOLERANCE * fminf(angle, 1) + slack;
}

/* Moves w to the other end of a quaternion as it stood in the file. Converting from Z-up or
 * left-handed axes has turned it about X since, so `order` picks one of four quarter turns and one
 * of two directions. */
static tsp_quat reorder_quaternion(tsp_quat q, int order) {
    tsp_quat axes = tsp_quat_about(tsp_v3(1, 0, 0), (float)(order % 4 * TSP_PI / 2));
    q = tsp_quat_mul(tsp_quat_inverse(axes), tsp_quat_mul(q, axes));
    q = order < 4 ? (tsp_quat){q.y, q.z, q.w, q.x} : (tsp_quat){q.w, q.x, q.y, q.z};
    return tsp_quat_mul(axes, tsp_quat_mul(q, tsp_quat_inverse(axes)));
}

/* Whether the tick's rotation matches its angular velocities, read in that convention. */
static bool angular_velocity_fits(const keyframe *to, float span, float slack, int convention) {
    tsp_quat ends[2];
    tsp_vec3 turns[2];
    for (int end = 0; end < 2; end++) {
        const keyframe *at = to - 1 + end;
        ends[end] = at->sample.pose.rotation;
        turns[end] = tsp_vec3_scale(logged_turn(at, span), CONVENTIONS[convention].factor);
        if (CONVENTIONS[convention].form == OWN_FRAME) {
            turns[end] = tsp_quat_rotate(ends[end], turns[end]);
        }
    }
    if (CONVENTIONS[convention].form != REORDERED) {
        return rates_explain_rotation(ends[0], ends[1], turns[0], turns[1], slack);
    }
    for (int order = 0; order < 8; order++) {
        if (rates_explain_rotation(reorder_quaternion(ends[0], order),
                                   reorder_quaternion(ends[1], order), turns[0], turns[1], slack)) {
            return true;
        }
    }
    return false;
}

/* The rad by which correct rates may miss a rotation: the tick's length may be rounded, the axis
 * may swing, and the rate may change within the tick. */
static float expected_error(const analysis *work, const keyframe *to) {
    double span = tick_span(work, to->tick);
    tsp_vec3 last = logged_turn(to, (float)span);
    tsp_vec3 first = logged_turn(to - 1, (float)span);
    tsp_vec3 before = continues_last_tick(work, to - 1) ? logged_turn(to - 2, (float)span) : first;
    double rounded = fmin(fabs(span - work->tick_seconds), COARSEST_TIME / 2) / span;
    return (float)rounded * tsp_vec3_length(last) +
           2 * tsp_vec3_distance(tsp_vec3_normalize(first), tsp_vec3_normalize(last)) +
           tsp_vec3_distance(tsp_vec3_add(before, last), tsp_vec3_scale(first, 2)) / 2;
}

typedef struct fit_options {
    rate_source source;
    int conventions; /* how many of the first are tried */
    double seconds;  /* the length of a unit of the logged time */
    bool lenient;    /* allow for expected_error() */
} fit_options;

static fit_counts count_fits(const analysis *work, const track *of, fit_options options) {
    fit_counts fits = {0};
    const keyframe *first = &work->keys[of->first];
    const keyframe *end = first + of->count;
    size_t turns = 0;
    for (const keyframe *to = first; to < end; to++) {
        turns += logs_a_turn(work, to, options.source);
    }
    float least =
        fmaxf(SHORTEST_TURN, ABOVE_ROUNDING * rounding_error(work->tick_rounding[ROTATION], 1));
    int visited = 0;
    for (const keyframe *to = first; to < end && turns > 0; to++) {
        if (!logs_a_turn(work, to, options.source) ||
            sample_index(visited++, turns) >= TURNS_READ ||
            tsp_quat_angle_between(to[-1].sample.pose.rotation, to->sample.pose.rotation) < least) {
            continue;
        }
        float span = (float)(tick_span(work, to->tick) * options.seconds);
        float slack = options.lenient ? expected_error(work, to) : 0;
        fits.total++;
        for (int convention = AS_READ; convention < options.conventions; convention++) {
            fits.fit[convention] += options.source == SPIN_ANGLE
                                        ? spin_fits(to, convention)
                                        : angular_velocity_fits(to, span, slack, convention);
        }
    }
    return fits;
}

/* AS_READ, unless another convention fits far more rotations, or nearly all. */
static int best_convention(const fit_counts *fits) {
    int best = AS_READ;
    for (int convention = IN_DEGREES; convention < CONVENTION_COUNT; convention++) {
        size_t count = fits->fit[convention];
        bool far_more = count > FAR_MORE * fits->fit[AS_READ] && FAR_MORE * count > fits->total;
        if ((far_more || count > NEARLY_ALL * fits->total) && count >= FEWEST_TICKS &&
            count > TIED * fits->fit[best]) {
            best = convention;
        }
    }
    return best;
}

/* Each node is tested alone, as a game's wheels often have another convention than its bodies. */
bool tspi_test_conventions(analysis *work, uint32_t node) {
    const track *of = &work->tracks[node];
    rate_evidence *rates = &work->rates;
    bool any_unfit = false;
    for (rate_source source = 0; source < RATE_SOURCES; source++) {
        fit_counts fits = count_fits(work, of, (fit_options){source, 1, 1, false});
        rates->tested[source] += fits.total;
        if (fits.fit[AS_READ] >= GOOD_FIT * fits.total) {
            continue;
        }
        fits = count_fits(work, of, (fit_options){source, 1, 1, true});
        bool unfit = fits.total >= FEWEST_TICKS && fits.fit[AS_READ] < BAD_FIT * fits.total;
        fits = count_fits(work, of, (fit_options){source, CONVENTION_COUNT, 1, false});
        if (best_convention(&fits) != AS_READ) {
            fit_counts *sum = &rates->fits[source];
            size_t weight = unfit ? UNFIT_WEIGHT : 1;
            rates->first_odd[source] = sum->total ? rates->first_odd[source] : node;
            sum->total += weight * fits.total;
            for (int convention = AS_READ; convention < CONVENTION_COUNT; convention++) {
                sum->fit[convention] += weight * fits.fit[convention];
            }
        }
        any_unfit |= unfit;
    }
    return any_unfit;
}

/* Names the convention that fits. Rotations about one axis cannot tell a reordered quaternion from
 * another frame or sign, so it may name several. */
static tsp_result refuse_convention(const fit_counts *fits, rate_source source, const char *node,
                                    tsp_error *error) {
    int best = best_convention(fits);
    char others[256] = "";
    for (int other = best + 1; other < CONVENTION_COUNT; other++) {
        if (CONVENTIONS[other].form != REORDERED && TIED * fits->fit[other] >= fits->fit[best]) {
            size_t length = strlen(others);
            snprintf(others + length, sizeof others - length, ". Failing that, it fits %s",
                     CONVENTIONS[other].advice);
        }
    }
    return FAIL(error, TSP_INVALID, "the %s of %s fits its rotations only %s%s",
                source == SPIN_ANGLE ? "spin" : "angular velocity", node, CONVENTIONS[best].advice,
                others);
}

tsp_result tspi_require_matching_rates(const tsp_checker *checker, const findings *found,
                                       tsp_error *error) {
    const rate_evidence *rates = &found->rates;
    char *const *names = checker->names.texts;
    for (rate_source source = 0; source < RATE_SOURCES; source++) {
        const fit_counts *fits = &rates->fits[source];
        if (2 * fits->total > rates->tested[source] && best_convention(fits) != AS_READ) {
            return refuse_convention(fits, source, names[rates->first_odd[source]], error);
        }
    }
    if (found->verdict.fault_count == 0 && rates->mismatched &&
        2 * rates->mismatched >= rates->spinning) {
        return FAIL(
            error, TSP_INVALID,
            "the angular velocity or spin of %s does not fit its rotations, and half or more of "
            "the fast spin cannot be judged for that; log it in the parent's frame, in "
            "radians or, with --degrees, in degrees",
            names[rates->first_mismatched]);
    }
    return TSP_OK;
}

static fit_counts count_all_fits(const analysis *work, int conventions, double seconds) {
    return count_fits(work, &(track){.count = work->key_count},
                      (fit_options){ANGULAR_VELOCITY, conventions, seconds, false});
}

/* Whether the velocities, or the angular ones, show that the times are in seconds. */
static bool rates_are_per_second(const analysis *work) {
    fit_counts fits = count_all_fits(work, 1, 1);
    for (const keyframe *to = work->keys; to < work->keys + work->key_count; to++) {
        if (max_abs(to->sample.velocity) > 0 && continues_last_tick(work, to)) {
            tsp_vec3 motion = tsp_vec3_scale(to->sample.velocity, (float)tick_span(work, to->tick));
            tsp_vec3 reached = tsp_vec3_add(to[-1].sample.pose.position, motion);
            fits.total++;
            fits.fit[AS_READ] += tsp_vec3_distance(reached, to->sample.pose.position) <
                                 RATE_TOLERANCE * tsp_vec3_length(motion);
        }
    }
    return 2 * fits.fit[AS_READ] > fits.total;
}

tsp_result tspi_require_seconds(const analysis *work, tsp_error *error) {
    double tick = work->tick_seconds;
    double frame = work->frame_seconds;
    bool slow = fmin(tick, frame) >= LONGEST_STEP;
    bool fast = fmax(tick / 10, frame) < SHORTEST_FRAME;
    if (!(slow || fast) || rates_are_per_second(work)) {
        return TSP_OK;
    }
    bool micro = fmin(tick, frame) >= 1000 * LONGEST_STEP;
    fit_counts fits = count_all_fits(work, CONVENTION_COUNT, fast ? 1e3 : micro ? 1e-6 : 1e-3);
    return FAIL(error, TSP_INVALID, "a tick takes %.6g s and a frame %.6g s; %s%s", tick, frame,
                fast    ? "if the times are in seconds, leave out --time-unit"
                : micro ? "for times in microseconds, give --time-unit 0.000001"
                        : "for times in milliseconds, give --time-unit 0.001",
                best_convention(&fits) == IN_DEGREES ? "; for the angular velocity, give --degrees"
                                                     : "");
}
