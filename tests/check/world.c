/* Makes up the scenes. */
#include "world.h"

#include "support/check.h"

const char *const ACTOR_NAMES[ACTORS] = {"car", "hub", "front", "rear", "ball", "visitor"};

static bool chance(uint64_t *seed, float odds) {
    return random_between(seed, 0, 1) < odds;
}

static double either_way(uint64_t *seed, float low, float high) {
    double size = random_between(seed, low, high);
    return chance(seed, 0.5F) ? size : -size;
}

/* Its rate swings by up to `sway` about the mean, slowly enough for the ticks to show. */
static wave swaying(world *scene, double start, double rate, double sway) {
    double pace = fmin(random_between(&scene->seed, 0.5F, 6), 0.5 / scene->tick_seconds);
    double swing = sway * random_between(&scene->seed, 0, 1) / pace;
    return (wave){start, rate, swing, pace, random_between(&scene->seed, 0, 6.28F)};
}

static void choose_times(world *scene) {
    static const float TICK_RATES[] = {5, 7.5F, 10, 11, 15, 20, 24, 30, 50, 60, 120};
    static const float FRAME_RATES[] = {24, 30, 50, 59.94F, 60, 75, 90, 120, 144, 240};
    uint64_t *seed = &scene->seed;
    /* A flaw inside a tick shows only if there are frames inside it. */
    do {
        scene->tick_seconds = 1.0 / TICK_RATES[random_below(seed, COUNT_OF(TICK_RATES))];
        scene->frame_seconds = 1.0 / FRAME_RATES[random_below(seed, COUNT_OF(FRAME_RATES))];
    } while (scene->tick_seconds > 10 * scene->frame_seconds ||
             (scene->flaw != FLAWLESS &&
              (scene->tick_seconds < 2.9 * scene->frame_seconds || scene->tick_seconds < 0.03)));
    float uneven = chance(seed, 0.3F) ? 0.25F : 0;
    scene->tick_count = 14 + (int)random_below(seed, 4);
    scene->ticks[0] = chance(seed, 0.3F) ? random_between(seed, 0, 1000) : 0;
    for (int i = 1; i < scene->tick_count; i++) {
        scene->ticks[i] =
            scene->ticks[i - 1] + scene->tick_seconds * (1 + random_between(seed, -uneven, uneven));
    }
    scene->uneven_frames = chance(seed, 0.3F);
    uint32_t ticks_late = random_below(seed, 4);
    scene->delay = scene->tick_seconds * (ticks_late < 3 ? ticks_late : random_between(seed, 0, 3));
}

static void choose_engine(world *scene) {
    static const uint32_t LOGS[] = {0, TSP_KNOWN_ANGULAR_VELOCITY,
                                    TSP_KNOWN_ANGULAR_VELOCITY | TSP_KNOWN_VELOCITY, 15};
    uint64_t *seed = &scene->seed;
    bool needs_rates = scene->flaw >= SHORT_ARC && scene->flaw <= LONG_WAY;
    scene->blend = (blend)random_below(seed, BLENDS);
    scene->logged = LOGS[needs_rates + random_below(seed, COUNT_OF(LOGS) - needs_rates)];
    scene->flat = chance(seed, 0.3F);
    scene->hub_drawn = chance(seed, 0.7F);
    scene->decimals = chance(seed, 0.4F) ? 3 + (int)random_below(seed, 3) : 0;
    scene->flaw_tick = 9 + (int)random_below(seed, 2);
    scene->flaw_size = random_between(seed, 0, 1);
    scene->flaw_direction = random_direction(seed);
}

/* rad a tick. */
static double wheel_turn(world *scene, flaw with) {
    uint64_t *seed = &scene->seed;
    bool follows_turns =
        scene->blend == BLEND_NONE || (scene->blend != BLEND_SLERP && scene->logged);
    /* To lose a whole turn in each frame changes no picture. */
    float visible = (float)fmin(25, TSP_TAU * (scene->tick_seconds / scene->frame_seconds - 1));
    return with == SHORT_ARC   ? either_way(seed, 3.6F, visible)
           : with == LOST_TURN ? either_way(seed, 10, 25)
           : with != LONG_WAY && follows_turns && chance(seed, 0.7F) ? either_way(seed, 2, 25)
                                                                     : either_way(seed, 0.2F, 2.4F);
}

static void build_car(world *scene) {
    uint64_t *seed = &scene->seed;
    actor *actors = scene->actors;
    double tick = scene->tick_seconds;
    double speed = random_between(seed, 5, 40);
    double heading = random_between(seed, 0, 6.28F);
    tsp_vec3 start = random_vec3(seed, 200);
    actors[CAR].place[0] = swaying(scene, start.x, speed * sin(heading), speed / 4);
    actors[CAR].place[1] = swaying(scene, 0.5, 0, 0.3);
    actors[CAR].place[2] = swaying(scene, start.z, speed * cos(heading), speed / 4);
    /* In world space, a straight blend is adequate only in a gentle turn. */
    double yaw = scene->flaw == WORLD_BLEND ? either_way(seed, 0.55F, 1)
                 : scene->flat              ? either_way(seed, 0, 0.1F)
                                            : either_way(seed, 0, 0.5F);
    actors[CAR].yaw = swaying(scene, heading, yaw / tick, 0.2 * fabs(yaw) / tick);
    actors[HUB].parent = actors[REAR].parent = CAR;
    actors[FRONT].parent = HUB;
    actors[HUB].place[0].start = actors[REAR].place[0].start = 0.8;
    actors[HUB].place[1] = swaying(scene, -0.2, 0, scene->flat ? 0 : 0.3);
    actors[HUB].place[2].start = 1.4;
    actors[HUB].yaw = swaying(scene, 0, 0, 1);
    actors[REAR].place[2].start = -1.4;
    for (int wheel = FRONT; wheel <= REAR; wheel++) {
        double rate = wheel_turn(scene, wheel == REAR ? scene->flaw : FLAWLESS) / tick;
        actors[wheel].spin = swaying(scene, 0, rate, 0.05 * fabs(rate));
    }
    if (!scene->flat && scene->flaw != WORLD_BLEND && chance(seed, 0.2F)) {
        actors[CAR].scale = tsp_vec3_scale(tsp_v3(scene->hub_drawn ? -1 : 1, 1, 1), 1.5F);
    }
}

static void build_others(world *scene) {
    uint64_t *seed = &scene->seed;
    for (int i = BALL; i <= VISITOR; i++) {
        actor *other = &scene->actors[i];
        for (int axis = 0; axis < 3; axis++) {
            double start = either_way(seed, 30, 100);
            other->place[axis] = swaying(scene, start, either_way(seed, 3, 9), 2);
        }
        double turn =
            scene->flaw == MATRIX_BLEND ? either_way(seed, 0.8F, 2) : either_way(seed, 0, 1);
        other->yaw = swaying(scene, 1, turn / scene->tick_seconds, 0.3);
        other->scale.y = chance(seed, 0.3F) ? -2 : 1;
    }
    scene->bounce_time = scene->ticks[2] + scene->tick_seconds * random_between(seed, 0, 0.7F);
    bool jumps = scene->flaw == SILENT_JUMP || scene->flaw == UNHEEDED_JUMP;
    scene->jump_tick = jumps ? scene->flaw_tick : chance(seed, 0.5F) ? 6 : 0;
    scene->jump = random_direction(seed);
    scene->jump = tsp_vec3_scale(scene->jump, random_between(seed, 12, 200));
    scene->visit[0] = 1 + (int)random_below(seed, 3);
    scene->visit[1] = 6;
    scene->visit[2] = 6 + (int)random_below(seed, 3);
    scene->visit[3] = 11 + (int)random_below(seed, 8);
}

world random_world(uint64_t seed, flaw with) {
    world scene = {.seed = hash_mix(seed), .flaw = with};
    for (int i = 0; i < ACTORS; i++) {
        scene.actors[i] = (actor){.parent = -1, .scale = {1, 1, 1}};
    }
    choose_times(&scene);
    choose_engine(&scene);
    /* Curves that follow the rates hold a car together in world space too. */
    if (with == WORLD_BLEND) {
        scene.blend = BLEND_SLERP;
    }
    build_car(&scene);
    build_others(&scene);
    return scene;
}
