#include <truespin/remote.h>

#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "interp/curve.h"

typedef struct part {
    knot knot;
    spin_hint hint;
    double angle; /* turned in all; NaN if not known */
} part;

typedef struct snapshot {
    double time;
    uint32_t teleports;
    part *parts;
} snapshot;

struct tsp_remote {
    tsp_remote_def def;
    part *all_parts;
    /* In order of time. Playback has left [0], and is on its way to [1] if that is there. */
    snapshot *queue;
    uint32_t count;
    bool under_way; /* it has started towards [1], so nothing may come before that */
    bool started;

    double now;              /* our own clock */
    double transit, jitter;  /* the mean of our clock less theirs on arrival, and its spread */
    double interval, newest; /* between the sender's snapshots; the latest time received */
    double arrivals, speed;  /* how many have come; the rate of playback */
    double refusing_since;   /* by our clock, since when all have come too late; else NaN */
    tsp_remote_status status;
};

tsp_remote_def tsp_default_remote_def(void) {
    return (tsp_remote_def){.host = tsp_default_host(),
                            .parts = 1,
                            .capacity = 128,
                            .max_delay = 0.5F,
                            .max_extrapolation = 0.25F,
                            .max_lag = 3};
}

tsp_result tsp_remote_create(const tsp_remote_def *def, tsp_remote **remote, tsp_error *error) {
    tsp_remote_def settings = def ? *def : tsp_default_remote_def();
    TRY(tsp_require_host(error, &settings.host));
    TRY(tsp_require_count(error, "parts", settings.parts, 1, TSP_MAX_REMOTE_PARTS));
    TRY(tsp_require_count(error, "capacity", settings.capacity, 2, 65536));
    TRY(tsp_require_range(error, "max_delay", settings.max_delay, 0, 3600));
    TRY(tsp_require_range(error, "max_extrapolation", settings.max_extrapolation, 0, 3600));
    TRY(tsp_require_range(error, "max_lag", settings.max_lag, 0.01, 3600));
    tsp_remote *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    size_t places = settings.capacity + 1;
    made->def = settings;
    made->refusing_since = NAN;
    made->queue = tsp_allocate(&settings.host, places, sizeof(snapshot));
    made->all_parts = tsp_allocate_raw(&settings.host, places * settings.parts, sizeof(part));
    if (!made->queue || !made->all_parts) {
        tsp_remote_destroy(made);
        return FAIL_NO_MEMORY(error);
    }
    for (size_t i = 0; i < places; i++) {
        made->queue[i].parts = made->all_parts + i * settings.parts;
    }
    *remote = made;
    return TSP_OK;
}

void tsp_remote_destroy(tsp_remote *remote) {
    if (remote) {
        tsp_host host = remote->def.host;
        tsp_release(&host, remote->queue);
        tsp_release(&host, remote->all_parts);
        tsp_release(&host, remote);
    }
}

/* Running means, over about 32 snapshots. One arrival can pull them only so far, so the burst
 * after a stall does not leave a long delay behind. */
static void measure_arrival(tsp_remote *remote, double time) {
    double weight = 1 / fmin(++remote->arrivals, 32);
    double surprise = remote->now - time - remote->transit;
    if (remote->arrivals == 1 || surprise < -remote->def.max_lag) {
        remote->transit += surprise;
        remote->newest = time;
        return;
    }
    double most = 3 * remote->jitter + 0.05;
    remote->transit += weight * dclamp(surprise, -most, most);
    remote->jitter += weight * (fmin(fabs(surprise), most) - remote->jitter);
    if (time > remote->newest) {
        double gap = time - remote->newest;
        double usual = remote->interval > 0 ? remote->interval : gap;
        remote->interval = usual + weight * (fmin(gap, 2 * usual) - usual);
        remote->newest = time;
    }
    /* Two intervals, so that one lost snapshot needs no extrapolation. */
    remote->status.delay = fmin(2 * remote->interval + 2 * remote->jitter, remote->def.max_delay);
}

/* Takes a snapshot out of the queue, keeping its memory at the end. */
static void drop(tsp_remote *remote, uint32_t index) {
    snapshot dropped = remote->queue[index];
    memmove(&remote->queue[index], &remote->queue[index + 1],
            (--remote->count - index) * sizeof dropped);
    remote->queue[remote->count] = dropped;
}

tsp_result tsp_remote_receive(tsp_remote *remote, const tsp_remote_snapshot *received) {
    TRY(tsp_require_range(NULL, "time", received->time, -INFINITY, INFINITY));
    for (uint32_t i = 0; i < remote->def.parts; i++) {
        TRY(tsp_sample_check(&received->parts[i]));
        TRY(tsp_require_range(NULL, "angle", received->angles ? received->angles[i] : 0, -1e15,
                              1e15));
    }
    if (fabs(received->time) > 1e12) {
        return TSP_LIMIT;
    }
    snapshot *queue = remote->queue;
    if (remote->now - remote->refusing_since > remote->def.max_lag &&
        received->time < queue[0].time) {
        /* The sender's clock has gone back, or one wrong time took playback far ahead of it. */
        *remote = (tsp_remote){.def = remote->def, .all_parts = remote->all_parts, .queue = queue};
    }
    uint32_t place = remote->count;
    while (place > 0 && queue[place - 1].time > received->time) {
        place--;
    }
    if (place > 0 && received->time - queue[place - 1].time < 1e-6) {
        return TSP_OK;
    }
    measure_arrival(remote, received->time);
    if (remote->started && place <= (uint32_t)remote->under_way) {
        remote->refusing_since = fmin(remote->refusing_since, remote->now);
        return TSP_OK;
    }
    remote->refusing_since = NAN;

    snapshot added = {received->time, received->teleports, queue[remote->count].parts};
    for (uint32_t i = 0; i < remote->def.parts; i++) {
        knot_from_sample(&received->parts[i], &added.parts[i].knot, &added.parts[i].hint);
        added.parts[i].hint.turned = NAN;
        added.parts[i].angle = received->angles ? received->angles[i] : NAN;
    }
    memmove(&queue[place + 1], &queue[place], (remote->count++ - place) * sizeof added);
    queue[place] = added;
    if (remote->count > remote->def.capacity) {
        drop(remote, remote->started ? 1U + remote->under_way : 0);
    }
    return TSP_OK;
}

static bool has_axle(const part *p) {
    return tsp_vec3_dot(p->hint.axle, p->hint.axle) > 0;
}

/* Without an axle, a rate and an angle have a size but no sign. */
static float spin_rate(const part *p) {
    tsp_vec3 axle = has_axle(p) ? tsp_quat_rotate(p->knot.pose.rotation, p->hint.axle)
                                : p->knot.angular_velocity;
    return tsp_vec3_dot(p->knot.angular_velocity, tsp_vec3_normalize(axle));
}

/* Sets out for the next snapshot from the picture as it is, so that a wrong guess leaves no jump.
 */
static void set_out(tsp_remote *remote) {
    snapshot *from = &remote->queue[0];
    snapshot *to = &remote->queue[1];
    double guessed = remote->status.extrapolating ? remote->status.time - from->time : 0;
    bool teleported = from->teleports != to->teleports;
    from->time += guessed;
    double span = to->time - from->time;
    for (uint32_t i = 0; i < remote->def.parts; i++) {
        part *a = &from->parts[i];
        part *b = &to->parts[i];
        if (teleported) {
            a->knot = tspi_knot_advance(&b->knot, &b->hint, -span);
            continue;
        }
        double turned = has_axle(b) ? b->angle - a->angle : fabs(b->angle - a->angle);
        if (guessed > 0) {
            turned -= spin_rate(a) * guessed;
            a->knot = tspi_knot_advance(&a->knot, &a->hint, guessed);
        }
        /* A wheel that was guessed too far goes on to the right angle, not back to it. */
        bool overshot =
            guessed > 0 && turned * spin_rate(a) < 0 && spin_rate(a) * spin_rate(b) >= 0;
        b->hint.turned = (float)(overshot ? copysign(TSP_PI, spin_rate(a)) : turned);
    }
    remote->status.cut |= teleported;
    remote->status.extrapolating = false;
    remote->under_way = true;
}

/* Makes [1] the snapshot that playback has left. */
static void arrive(tsp_remote *remote) {
    snapshot *from = &remote->queue[0];
    snapshot *to = &remote->queue[1];
    for (uint32_t i = 0; remote->count == 2 && i < remote->def.parts; i++) {
        tspi_knot_infer_rates(&from->parts[i].knot, &to->parts[i].knot, &to->parts[i].hint,
                              fmax(to->time - from->time, 1e-6));
    }
    drop(remote, 0);
    remote->under_way = false;
}

/* The time to draw next. Playback speeds up or slows down towards its delay, and never turns. */
static double next_time(tsp_remote *remote, double seconds) {
    double time = remote->status.time;
    double wanted = remote->now - remote->transit - remote->status.delay;
    double newest = remote->queue[remote->count - 1].time;
    if (!remote->started || fmin(wanted, newest) - time > remote->def.max_lag + seconds) {
        remote->status.cut = true;
        remote->speed = 1;
        return dclamp(wanted, remote->queue[0].time, newest);
    }
    double behind = wanted - (time + seconds);
    /* Eased, so that not even the speed jumps. */
    remote->speed += (dclamp(1 + 1.5 * behind, 0.5, 1.5) - remote->speed) * -expm1(-seconds / 0.1);
    double later = time + remote->speed * seconds;
    if (later <= newest) {
        return later;
    }
    double start = fmax(time, newest);
    double reach = remote->def.max_extrapolation;
    double left = newest + reach - start;
    return reach > 0 ? start - left * expm1((start - later) / reach) : start;
}

tsp_result tsp_remote_advance(tsp_remote *remote, double frame_seconds, tsp_pose *poses) {
    TRY(tsp_require_range(NULL, "frame_seconds", frame_seconds, 0, TSP_MAX_TICK_SECONDS));
    remote->now += frame_seconds;
    if (remote->count == 0) {
        return TSP_NOT_FOUND;
    }
    const snapshot *queue = remote->queue;
    remote->status.cut = false;
    double time = next_time(remote, frame_seconds);
    remote->started = true;
    while (remote->count > 1) {
        /* A snapshot that the guess has passed is of no use while a later one waits. */
        double shown = remote->status.time;
        if (remote->status.extrapolating && queue[1].time < shown + remote->interval / 2) {
            if (remote->count == 2) {
                break;
            }
            drop(remote, 1);
            continue;
        }
        if (!remote->under_way) {
            set_out(remote);
        }
        if (time <= queue[1].time) {
            break;
        }
        arrive(remote);
    }
    remote->status.time = time;
    remote->status.extrapolating = !remote->under_way && time > queue[0].time;
    double span = remote->under_way ? queue[1].time - queue[0].time : 0;
    for (uint32_t i = 0; i < remote->def.parts; i++) {
        const part *from = &queue[0].parts[i];
        const part *to = &queue[1].parts[i];
        double into = time - queue[0].time;
        poses[i] = span > 0 ? tspi_blend_knots(TSP_METHOD_SPIN, &from->knot, &to->knot, &to->hint,
                                               (float)span, (float)(into / span))
                            : tspi_knot_advance(&from->knot, &from->hint, into).pose;
    }
    return TSP_OK;
}

tsp_remote_status tsp_remote_get_status(const tsp_remote *remote) {
    return remote->status;
}
