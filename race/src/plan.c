/* Speed plans. Each station first gets the highest speed that its bend allows. A backward pass then
 * lowers speeds to what the brakes can reach, and a forward pass to what the engine can. */
#include "line.h"

#define MIN_SPEED 0.5F /* m/s, so that a plan never stops short of its end */
#define MIN_LOAD 0.1F  /* m/s² */
/* The share of the car's weight that a crest may take off the tyres. */
#define CREST_UNLOADING 0.6F
/* The share of grip counted on where the banking leans the wrong way. */
#define MIN_SPARE_GRIP 0.2F
#define MAX_SWEEP_LAPS 8

/* Splits the demand at a station into what gravity gives at rest, and a part to be multiplied by
 * speed². */
static void split_demand(const car_limits *limits, const tsp_line *line, size_t station,
                         tyre_demand *at_rest, tyre_demand *per_square) {
    const tsp_line_point *point = &line->points[station];
    float slope = line->track->stations[station].left.y;
    float cosine = 1 / sqrtf(1 + slope * slope);
    float sine = slope * cosine;
    *at_rest = (tyre_demand){STANDARD_GRAVITY * cosine, STANDARD_GRAVITY * sine,
                             STANDARD_GRAVITY * (point->forward.y + limits->rolling)};
    *per_square = (tyre_demand){point->dip * cosine - point->curvature * sine + limits->downforce,
                                point->curvature * cosine + point->dip * sine, limits->drag};
    at_rest->load *= line->track->stations[station].grip;
    per_square->load *= line->track->stations[station].grip;
}

tyre_demand tspi_tyre_demand(const car_limits *limits, const tsp_line *line, size_t station,
                             float speed) {
    tyre_demand at_rest;
    tyre_demand per_square;
    split_demand(limits, line, station, &at_rest, &per_square);
    float square = speed * speed;
    tyre_demand demand = {at_least(at_rest.load + per_square.load * square, MIN_LOAD),
                          at_rest.lateral + per_square.lateral * square,
                          at_rest.resistance + per_square.resistance * square};
    /* A tyre's force is at right angles to the wheel, so with a slip angle part of it is drag. */
    demand.resistance += demand.lateral * slip_angle_for(limits, demand);
    return demand;
}

/* The speed², s, at which a bend takes all of the lock. With L for the wheelbase and K for the
 * understeer, it needs κ·L + K·κ·s, and the lock is slip_lock + steering·L ÷ s. */
static float steerable_square(const car_limits *limits, float curvature) {
    if (limits->steering == INFINITY) {
        return INFINITY;
    }
    float understeer =
        at_least(limits->compliance[0] - limits->compliance[1], 0) / STANDARD_GRAVITY;
    float a = understeer * curvature / limits->wheelbase;
    float b = curvature - limits->slip_lock / limits->wheelbase;
    return 2 * limits->steering / at_least(b + sqrtf(b * b + 4 * a * limits->steering), 1e-9F);
}

/* The highest speed at a station. It is the lowest of those at which the tyres reach their
 * cornering limit, the steering runs out of lock, and a crest takes too much of the load. */
static float bend_speed(const car_limits *limits, const tsp_line *line, size_t station) {
    tyre_demand at_rest;
    tyre_demand per_square;
    split_demand(limits, line, station, &at_rest, &per_square);
    float square = at_most(limits->top_speed * limits->top_speed,
                           CREST_UNLOADING * at_rest.load / at_least(-per_square.load, 1e-9F));
    square = at_most(square, steerable_square(limits, fabsf(per_square.lateral)));
    float sign = per_square.lateral < 0 ? -1 : 1;
    float excess = sign * per_square.lateral - limits->cornering * per_square.load;
    float spare = limits->cornering * at_rest.load - sign * at_rest.lateral;
    square = at_most(square, at_least(spare, MIN_SPARE_GRIP * limits->cornering * at_rest.load) /
                                 at_least(excess, 1e-9F));
    return sqrtf(at_least(square, MIN_SPEED * MIN_SPEED));
}

/* The acceleration that the engine gives at a speed, in m/s². */
static float engine_acceleration(const car_limits *limits, float speed) {
    const size_t last = COUNT_OF(limits->engine) - 1;
    float place = at_most(speed / limits->top_speed, 0.9999F) * (float)last;
    return lerp(limits->engine[(size_t)place], limits->engine[(size_t)place + 1],
                place - floorf(place));
}

/* The speed one station on at full throttle (`direction` 1), or one station back that full braking
 * could come from (−1). */
static float speed_at_next_station(const car_limits *limits, const tsp_speed_plan *plan,
                                   size_t station, long direction) {
    const tsp_line *line = plan->line;
    float speed = plan->speeds[station];
    tyre_demand demand = tspi_tyre_demand(limits, line, station, speed);
    float acceleration =
        direction > 0 ? at_most(engine_acceleration(limits, speed),
                                spare_grip(limits, demand, limits->traction)) -
                            demand.resistance
                      : at_most(limits->brakes, spare_grip(limits, demand, limits->braking)) +
                            demand.resistance;
    float step = line->points[station_index(line->track, (long)station - (direction < 0))].step;
    return sqrtf(at_least(speed * speed + 2 * acceleration * step, MIN_SPEED * MIN_SPEED));
}

/* Lowers each speed to what can be reached from the station before it. It goes from `first` to the
 * end of an open track, or round a circuit until nothing changes. */
static void limit_speed_changes(const car_limits *limits, tsp_speed_plan *plan, long first,
                                long direction) {
    const tsp_track *track = plan->line->track;
    long count = (long)span_count(track);
    bool changed = true;
    for (long i = 0; i < count || (track->closed && changed && i < MAX_SWEEP_LAPS * count); i++) {
        size_t from = station_index(track, first + direction * i);
        size_t to = station_index(track, first + direction * (i + 1));
        float speed = speed_at_next_station(limits, plan, from, direction);
        changed = to != from && speed < plan->speeds[to];
        plan->speeds[to] = changed ? speed : plan->speeds[to];
    }
}

void tspi_plan_speeds(tsp_speed_plan *plan, const car_limits *limits) {
    const tsp_line *line = plan->line;
    const tsp_track *track = line->track;
    long count = (long)track->station_count;
    float *speeds = plan->speeds;
    plan->seconds = 0;
    for (long i = 0; i < count; i++) {
        speeds[i] = bend_speed(limits, line, (size_t)i);
    }
    if (!track->closed) {
        /* The car stops a few stations short of the road's end, and starts from rest on pole
         * position. */
        long run_off = lround(track->run_off / track->spacing);
        for (long i = count - (long)track->start + run_off - (run_off > 8 ? 4 : 2); i < count;
             i++) {
            speeds[i] = 0;
        }
        speeds[track->start - 1] = 0;
    }
    limit_speed_changes(limits, plan, track->closed ? 0 : count - 1, -1);
    limit_speed_changes(limits, plan, (long)track->start - 1, 1);
    for (size_t i = track->start - !track->closed; i + track->start < span_count(track); i++) {
        plan->seconds +=
            2 * line->points[i].step / (speeds[i] + speeds[station_index(track, (long)i + 1)]);
    }
    /* The standing start only counts for the time. Cars further back on the grid must not brake for
     * it. */
    for (size_t i = track->start + 2; !track->closed && i-- > 0;) {
        speeds[i] = i < track->start ? speeds[i + 1] : at_least(speeds[i], speeds[i + 1]);
    }
}

tsp_result tspi_require_engine(const tsp_vehicle_def *car, tsp_error *error) {
    return car->engine.kind == TSP_ENGINE_NONE
               ? FAIL(error, TSP_INVALID, "engine.kind is none; a car needs an engine to race")
               : TSP_OK;
}

tsp_speed_plan *tspi_allocate_plan(const tsp_line *line) {
    const tsp_track *track = line->track;
    tsp_speed_plan *made =
        tsp_allocate(&track->def.host, 1, sizeof *made + track->station_count * sizeof(float));
    if (made) {
        *made = (tsp_speed_plan){line, (float *)(made + 1), 0};
    }
    return made;
}

tsp_result tsp_speed_plan_create(const tsp_line *line, const tsp_vehicle_def *car, float skill,
                                 tsp_speed_plan **plan, tsp_error *error) {
    TRY(tsp_vehicle_def_check(car, error));
    TRY(tsp_require_range(error, "skill", skill, 0, 1));
    TRY(tspi_require_engine(car, error));
    const tsp_track *track = line->track;
    tsp_speed_plan *made = tspi_allocate_plan(line);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    car_limits limits = tspi_car_limits(car, tspi_starting_condition(car),
                                        &track->def.surfaces[TSP_TRACK_ROAD], skill);
    tspi_plan_speeds(made, &limits);
    *plan = made;
    return TSP_OK;
}

void tsp_speed_plan_destroy(tsp_speed_plan *plan) {
    if (plan) {
        tsp_release(&plan->line->track->def.host, plan);
    }
}
