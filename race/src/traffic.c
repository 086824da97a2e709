/* How a computer driver deals with other cars. When one overtakes another, each takes a passing
 * line, which keeps them apart and has its own speed plan. Whatever the other car then does, a
 * driver leaves it room alongside, and stays able to stop behind it. */
#include "race_state.h"

#include "vehicle/following.h"

/* Which cars a driver looks at. */
#define SIGHT_LENGTHS 4        /* car lengths ahead and behind, at rest */
#define SIGHT_SECONDS_AHEAD 3  /* more, on top of twice the braking distance */
#define SIGHT_SECONDS_BEHIND 2 /* more, at the other car's speed */

/* Choosing a lane. */
/* A lane is taken only at up to this multiple of its planned speed, plus this many m/s. */
#define LANE_SPEED_RATIO 1.03F
#define LANE_SPEED_MARGIN 0.5F
#define SLOW_SHARE 0.8F        /* a car under this share of our planned speed is worth passing, */
#define FASTER_LAP 0.99        /* and so is one whose planned lap we beat by this ratio */
#define ALONGSIDE_GAP 0.4F     /* car lengths within which two cars are nearly side by side, */
#define ALONGSIDE_SECONDS 0.5F /* plus what the gap shrinks in this time */
#define OVERTAKE_SECONDS 2.5F  /* before catching up, when a driver pulls out */
#define OBSTACLE_SHARE 0.3F    /* a car is an obstacle under this share of our speed, */
#define OBSTACLE_SPEED 1       /* plus this many m/s */

/* Keeping clear. Spacings are multiples of that at which the two cars' sides would touch. */
#define APART_SPACING 0.5F   /* with more, the other car is clearly to one side */
#define IN_LINE_SPACING 1.1F /* with less, one car is behind the other */
#define PASSING_SPACING 1.3F /* kept while side by side */
#define HEADWAY 0.16F        /* s kept to the car ahead */
#define MIN_GAP 0.3F         /* car lengths kept on top of that */
#define PREDICTION 0.6F      /* s for which the cars' relative motion is extrapolated */
#define OBSTACLE_LENGTHS 2   /* car lengths ahead at which a driver starts round an obstacle, */
#define OBSTACLE_SECONDS 3   /* plus the distance driven in this time */
#define BRAKING_SHARE 0.45F  /* of its brakes that it counts on, as the car ahead may brake too */
#define CREEP_SPEED 1.5F     /* m/s at which it edges round an obstacle, */
#define CREEP_GAP 0.1F       /* until it is this many car lengths from it */

/* Another car, as seen from this one. */
typedef struct rival {
    const race_car *car;
    float lead;     /* m between the centres, positive if it is ahead */
    float gap;      /* m between the bumpers; negative side by side */
    float to_left;  /* m by which it is further left */
    float closing;  /* m/s at which the gap shrinks, or 0 */
    float touching; /* m: the size of `to_left` at which the cars' sides would touch */
} rival;

/* Whether the car is slow enough to move to that passing line. */
static bool can_take_lane(const race_car *car, float lane, float speed) {
    size_t station = span_at(car->race->def.track, car->state.timer.distance).to;
    float planned = car->plans[lane < 0 ? TSP_RIGHT : TSP_LEFT]->speeds[station];
    return lane == car->state.driver.wanted_lane ||
           speed <= LANE_SPEED_RATIO * planned + LANE_SPEED_MARGIN;
}

static bool wants_to_pass(const race_car *car, const race_car *other) {
    size_t station = span_at(car->race->def.track, other->state.timer.distance).from;
    const tsp_speed_plan *plan = car->plans[RACING_LINE];
    return car->state.finished_at == 0 &&
           (other->state.speed < SLOW_SHARE * plan->speeds[station] || other->human ||
            plan->seconds < FASTER_LAP * other->plans[RACING_LINE]->seconds);
}

/* The speed under which another car is an obstacle to one that goes at `speed`. */
static float obstacle_speed(float speed) {
    return OBSTACLE_SHARE * speed + OBSTACLE_SPEED;
}

/* The lane in which to pass the car ahead. */
static float lane_to_pass(const race_car *car, const rival *other, float speed) {
    const car_state *theirs = &other->car->state;
    float our_lane = car->state.driver.wanted_lane;
    float their_lane = theirs->driver.wanted_lane;
    /* A computer driver at speed keeps to its lane. For any other, go by where the car is. */
    bool predictable = !other->car->human && theirs->speed > obstacle_speed(speed);
    if (predictable && (our_lane != 0 || their_lane != 0)) {
        return their_lane != 0 ? -their_lane : our_lane;
    }
    if (our_lane != 0 && fabsf(theirs->timer.offset) < APART_SPACING * other->touching) {
        return our_lane;
    }
    return theirs->timer.offset > 0 ? -1 : 1;
}

/* The lane that this car should take because of another, or 0 if that one makes no difference. */
static float lane_against(const race_car *car, const rival *other, float speed) {
    float away = other->to_left > 0 ? -1 : 1;
    bool apart = fabsf(other->to_left) > APART_SPACING * other->touching;
    if (other->gap < ALONGSIDE_GAP * car_length(car) + ALONGSIDE_SECONDS * other->closing &&
        apart) {
        return away;
    }
    if (other->gap > car_length(car) + 2 * HEADWAY * speed + OVERTAKE_SECONDS * other->closing) {
        return 0;
    }
    if (other->lead >= 0) {
        return wants_to_pass(car, other->car) ? lane_to_pass(car, other, speed) : 0;
    }
    /* A driver makes way for a faster computer driver, but not for a person. */
    if (other->car->human || !wants_to_pass(other->car, car)) {
        return 0;
    }
    return apart ? away : -other->car->state.driver.wanted_lane;
}

/* The highest speed at which the car can still stop behind the one ahead. */
static float following_speed(const race_car *car, const rival *other, bool obstacle) {
    const tsp_track *track = car->race->def.track;
    float grip = track->stations[span_at(track, other->car->state.timer.distance).from].grip;
    float braking =
        BRAKING_SHARE * at_most(grip * car->limits.braking * STANDARD_GRAVITY, car->limits.brakes);
    float their_speed = at_least(other->car->state.speed, 0);
    float spare_gap = other->gap - MIN_GAP * car_length(car) - HEADWAY * their_speed;
    float creep = obstacle && other->gap > CREEP_GAP * car_length(car) ? CREEP_SPEED : 0;
    return at_least(their_speed + closing_speed(spare_gap, braking), creep);
}

/* Narrows the limits so that the car does not hit that other one. */
static void keep_clear(const race_car *car, const rival *other, float speed,
                       traffic_limits *limits) {
    const car_state *theirs = &other->car->state;
    bool in_line = fabsf(other->to_left) < IN_LINE_SPACING * other->touching;
    bool obstacle = other->lead > 0 && theirs->speed < obstacle_speed(speed) &&
                    other->gap < OBSTACLE_LENGTHS * car_length(car) + OBSTACLE_SECONDS * speed;
    bool alongside = other->gap < MIN_GAP * car_length(car) + PREDICTION * other->closing &&
                     (!in_line || other->gap < 0);
    if (obstacle || alongside) {
        float spacing = PASSING_SPACING * other->touching;
        bool keep_right = obstacle && in_line ? theirs->timer.offset > 0 : other->to_left > 0;
        if (keep_right) {
            limits->room.left = at_most(limits->room.left, theirs->timer.offset - spacing);
        } else {
            limits->room.right = at_least(limits->room.right, theirs->timer.offset + spacing);
        }
    }
    float predicted =
        other->to_left + PREDICTION * (theirs->lateral_speed - car->state.lateral_speed);
    bool converging =
        fabsf(predicted) < IN_LINE_SPACING * other->touching || predicted * other->to_left < 0;
    if (other->lead > 0 && (in_line || converging)) {
        limits->speed = at_most(limits->speed, following_speed(car, other, obstacle));
    }
}

traffic_limits tspi_read_traffic(race_car *car, float speed) {
    const tsp_race *race = car->race;
    const tsp_lap_timer *timer = &car->state.timer;
    traffic_limits limits = {{-INFINITY, INFINITY}, INFINITY};
    float near = SIGHT_LENGTHS * car_length(car);
    float sight =
        near + speed * (SIGHT_SECONDS_AHEAD + speed / (car->limits.braking * STANDARD_GRAVITY));
    float nearest_gap = INFINITY;
    float lane = 0;
    for (int i = 0; i < race->car_count; i++) {
        const race_car *that = race->cars[i];
        float their_speed = that->state.speed;
        float lead = lead_of(race->def.track, that->state.timer.distance, timer->distance);
        if (that == car || lead > sight || lead < -near - SIGHT_SECONDS_BEHIND * their_speed ||
            that->state.timer.lost || !is_racing(that)) {
            continue;
        }
        rival other = {.car = that,
                       .lead = lead,
                       .gap = gap_between(car, that, lead),
                       .to_left = that->state.timer.offset - timer->offset,
                       .closing = at_least(lead > 0 ? speed - their_speed : their_speed - speed, 0),
                       .touching = car->size.half_width + that->size.half_width};
        keep_clear(car, &other, speed, &limits);
        /* The nearest car that calls for a lane decides it. */
        float choice = other.gap < nearest_gap ? lane_against(car, &other, speed) : 0;
        if (choice != 0 && can_take_lane(car, choice, speed)) {
            nearest_gap = other.gap;
            lane = choice;
        }
    }
    car->state.driver.wanted_lane = lane;
    return limits;
}
