#include <truespin/lap_timer.h>

#include "stations.h"

/* m along the centre line for each m driven; the inside of a bend is shorter. */
#define MAX_GAIN 1.25
/* In road widths, so that `wrong_way` clears soon after the car turns round. */
#define MAX_BACKED 1.2F

_Static_assert(sizeof(tsp_lap_timer) == 176, "a timer is hashed, so it can have no padding");

tsp_lap_timer tsp_lap_timer_start(const tsp_track *track, double distance, float offset,
                                  double time) {
    return (tsp_lap_timer){.distance = distance,
                           .time = time,
                           .lap_began = time,
                           .position = tsp_track_place(track, distance, offset).point,
                           .offset = offset};
}

/* The distance at which the current sector ends. */
static double next_gate(const tsp_lap_timer *timer, const tsp_track *track) {
    return !track->closed && timer->laps > 0
               ? INFINITY
               : track->length * (timer->laps + (timer->sector + 1.0) / TSP_SECTORS);
}

/* Ends a sector at that time, and the lap too if it was the last. */
static void pass_gate(tsp_lap_timer *timer, double time) {
    tsp_lap *lap = &timer->current;
    lap->sectors[timer->sector++] = time - timer->lap_began - lap->seconds;
    lap->seconds = time - timer->lap_began;
    if (timer->sector == TSP_SECTORS) {
        timer->best = timer->laps == 0 || lap->seconds < timer->best.seconds ? *lap : timer->best;
        timer->last = *lap;
        *lap = (tsp_lap){0};
        timer->lap_began = time;
        timer->sector = 0;
        timer->laps++;
    }
}

bool tsp_lap_timer_move(tsp_lap_timer *timer, const tsp_track *track, tsp_dvec3 position,
                        double time) {
    double moved = dv_distance(position, timer->position);
    double seconds = time - timer->time;
    if (!isfinite(moved) || !isfinite(seconds)) {
        return false;
    }
    tsp_track_spot spot = tsp_track_locate(track, position, timer->distance);
    double gained = spot.distance - timer->distance;
    /* A car that gains more than it can have driven has taken a short cut. */
    double allowed = track->width + (timer->lost ? 0 : MAX_GAIN * moved);
    timer->lost = !spot.inside || fabs(gained) > allowed;
    timer->off_track = timer->lost || !spot.on_road;
    timer->off_track_seconds += timer->off_track ? dmax(seconds, 0) : 0;
    int laps = timer->laps;
    if (!timer->lost) {
        while (gained > 0 && spot.distance >= next_gate(timer, track)) {
            pass_gate(timer, time - seconds * (spot.distance - next_gate(timer, track)) / gained);
        }
        timer->backed = clamp(timer->backed - (float)gained, 0, MAX_BACKED * track->width);
        timer->wrong_way = timer->backed > track->width;
        timer->distance = spot.distance;
        timer->offset = spot.offset;
    }
    timer->position = position;
    timer->time = time;
    return timer->laps > laps;
}
