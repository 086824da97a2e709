#include <truespin/effects.h>

#include "kit.h"

#include <truespin/particles.h>

typedef enum effect_kind {
    EFFECT_SMOKE,
    EFFECT_DUST,
    EFFECT_SPARKS,
    EFFECT_FLAME,
    EFFECT_COUNT
} effect_kind;

struct tsp_effects {
    tsp_host host;
    tsp_particles *particles[EFFECT_COUNT];
    tsp_skids *skids;
    /* Each emitter's tsp_emitter.progress, kept between ticks: the flame's, then each tyre's. */
    double progress[TSP_MAX_EFFECT_CARS][2 * TSP_MAX_WHEELS + 1];
    uint64_t seed;
};

static const struct {
    float lift;      /* m/s², upwards */
    float drag;      /* 1/s */
    float lifetime;  /* s */
    float radius[2]; /* m, at birth and at death */
    unsigned rgb[2];
    float opacity;
    float glow;
} kinds[EFFECT_COUNT] = {
    [EFFECT_SMOKE] = {1.2F, 2, 1.4F, {0.25F, 1.4F}, {0xf4f4f4, 0xd8dadf}, 0.34F, 0},
    [EFFECT_DUST] = {0.3F, 2, 1.2F, {0.22F, 1.3F}, {0xc2a878, 0xd9cba6}, 0.32F, 0},
    [EFFECT_SPARKS] = {-9.81F, 0.6F, 0.55F, {0.06F, 0.03F}, {0xfff0a0, 0xff6010}, 1, 1},
    [EFFECT_FLAME] = {0, 0, 0.13F, {0.11F, 0.26F}, {0x70b0ff, 0xff6a10}, 0.9F, 1},
};

static tsp_result create_parts(tsp_effects *effects, tsp_error *error) {
    for (int kind = 0; kind < EFFECT_COUNT; kind++) {
        tsp_particles_def def = tsp_default_particles_def();
        def.host = effects->host;
        def.capacity = 1024;
        def.acceleration = AT(0, kinds[kind].lift, 0);
        def.drag = kinds[kind].drag;
        def.lifetime = kinds[kind].lifetime;
        def.lifetime_spread = 0.3F;
        TRY(tsp_particles_create(&def, &effects->particles[kind], error));
    }
    tsp_skids_def def = tsp_default_skids_def();
    def.host = effects->host;
    def.trails = TSP_MAX_EFFECT_CARS * 2 * TSP_MAX_WHEELS;
    return tsp_skids_create(&def, &effects->skids, error);
}

tsp_result tsp_effects_create(const tsp_host *host, tsp_effects **created, tsp_error *error) {
    tsp_host hooks = host ? *host : tsp_default_host();
    TRY(tsp_require_host(error, &hooks));
    tsp_effects *effects = tsp_allocate(&hooks, 1, sizeof *effects);
    if (!effects) {
        return FAIL_NO_MEMORY(error);
    }
    effects->host = hooks;
    tsp_result result = create_parts(effects, error);
    if (result == TSP_OK) {
        *created = effects;
    } else {
        tsp_effects_destroy(effects);
    }
    return result;
}

void tsp_effects_destroy(tsp_effects *effects) {
    if (!effects) {
        return;
    }
    for (int kind = 0; kind < EFFECT_COUNT; kind++) {
        tsp_particles_destroy(effects->particles[kind]);
    }
    tsp_skids_destroy(effects->skids);
    tsp_host host = effects->host;
    tsp_release(&host, effects);
}

/* Gets the state and the hub node of a wheel. The numbering continues through the trailer's wheels.
 * Returns false if there is no such wheel. */
static bool find_wheel(const tsp_drawn_car *car, int number, tsp_wheel_state *wheel,
                       tsp_node_id *hub) {
    const tsp_vehicle *unit = car->vehicle;
    for (; unit && number >= tsp_vehicle_wheel_count(unit); unit = tsp_vehicle_trailer(unit)) {
        number -= tsp_vehicle_wheel_count(unit);
    }
    if (unit) {
        *wheel = tsp_vehicle_get_wheel(unit, number);
        *hub = tsp_vehicle_wheel_nodes(unit, number).hub;
    }
    return unit != NULL;
}

/* Runs an emitter on a node for this tick, continuing from `*progress`. */
static void emit_from_node(tsp_effects *effects, effect_kind kind, const tsp_drawn_car *car,
                           tsp_node_id node, tsp_emitter source, double *progress) {
    source.progress = *progress;
    tsp_particles_emit(effects->particles[kind], &source, car->scene, node);
    *progress = source.progress;
}

/* Spawns sparks at each of the car's impacts in the last tick, more for a harder one. */
static void throw_sparks(tsp_effects *effects, const tsp_drawn_car *car) {
    size_t count;
    const tsp_contact_event *contacts = tsp_world_events(car->world, &count);
    const tsp_vehicle_event *events = tsp_vehicle_events(car->vehicle, &count);
    tsp_vec3 carried = tsp_vec3_scale(tsp_vehicle_get_state(car->vehicle).velocity, 0.7F);
    tsp_dvec3 origin = tsp_scene_origin(car->scene);
    for (size_t i = 0; i < count; i++) {
        float sparks = events[i].kind == TSP_VEHICLE_IMPACT ? fminf(2 * events[i].size, 24) : 0;
        for (int spark = 2; spark < (int)sparks; spark++) {
            tsp_dvec3 at = contacts[events[i].index].point;
            double bearing = TSP_TAU * tsp_random(&effects->seed);
            tsp_vec3 burst = AT(4 * sin(bearing), 5 * tsp_random(&effects->seed), 4 * cos(bearing));
            tsp_particles_spawn(effects->particles[EFFECT_SPARKS],
                                AT(at.x - origin.x, at.y - origin.y, at.z - origin.z),
                                tsp_vec3_add(carried, burst), events[i].fraction);
        }
    }
}

void tsp_effects_tick(tsp_effects *effects, double seconds, tsp_drawn_car *const *cars,
                      size_t count) {
    if (count == 0 || tsp_scene_tick_repeats(cars[0]->scene)) {
        return;
    }
    for (int kind = 0; kind < EFFECT_COUNT; kind++) {
        tsp_particles_tick(effects->particles[kind], seconds);
    }
    for (size_t i = 0; i < count && i < TSP_MAX_EFFECT_CARS; i++) {
        const tsp_drawn_car *car = cars[i];
        tsp_wheel_state wheel;
        tsp_node_id hub;
        for (int number = 0; find_wheel(car, number, &wheel, &hub); number++) {
            bool loose = is_loose(wheel.tag);
            float rate = 4 * (wheel.skid - 1.5F) +
                         (loose ? 0.9F * fabsf(wheel.omega) * wheel.radius + 4 : 0);
            tsp_emitter source = {wheel.load > 0 ? clamp(rate, 0, 36) : 0,
                                  AT(0, -0.6 * wheel.radius, 0),
                                  AT(0, 0.9, 0),
                                  1.1F,
                                  0.25F,
                                  0};
            emit_from_node(effects, loose ? EFFECT_DUST : EFFECT_SMOKE, car, hub, source,
                           &effects->progress[i][number + 1]);
        }
        float boost = tsp_property_latest(car->scene, car->dials[TSP_DIAL_BOOST]).number;
        tsp_emitter flame = {
            220 * boost, tsp_car_look_fittings(car->look)->exhaust, AT(0, 0, -11), 1, 1, 0};
        emit_from_node(effects, EFFECT_FLAME, car, tsp_vehicle_node(car->vehicle), flame,
                       &effects->progress[i][0]);
        throw_sparks(effects, car);
    }
}

void tsp_effects_update(tsp_effects *effects, tsp_drawn_car *const *cars, size_t count) {
    for (size_t i = 0; i < count && i < TSP_MAX_EFFECT_CARS; i++) {
        tsp_wheel_state wheel;
        tsp_node_id hub;
        for (int number = 0; find_wheel(cars[i], number, &wheel, &hub); number++) {
            bool loose = is_loose(wheel.tag);
            bool marks = wheel.load > 0 && !tsp_node_jumped_in_frame(cars[i]->scene, hub);
            tsp_vec3 up = marks ? wheel.normal : AT(0, 1, 0);
            tsp_vec3 centre = tsp_node_drawn_pose(cars[i]->scene, hub).position;
            float opacity = marks ? fminf(0.15F * wheel.skid + (loose ? 0.16F : 0), 0.6F) : 0;
            tsp_skid_point point = {tsp_vec3_add_scaled(centre, up, 0.02F - wheel.radius), up,
                                    wheel.width, tsp_rgba(loose ? 0x4a3c20 : 0x101012, opacity)};
            tsp_skids_add(effects->skids, (int)i * 2 * TSP_MAX_WHEELS + number, &point);
        }
    }
}

void tsp_effects_draw(tsp_effects *effects, tsp_renderer *renderer, float alpha) {
    tsp_draw_skids(renderer, effects->skids);
    for (int kind = 0; kind < EFFECT_COUNT; kind++) {
        const tsp_particle *drawn;
        size_t count = tsp_particles_draw(effects->particles[kind], alpha, &drawn);
        const float *radius = kinds[kind].radius;
        for (size_t i = 0; i < count; i++) {
            float age = drawn[i].age;
            unsigned rgb = tsp_mix_colors(kinds[kind].rgb[0], kinds[kind].rgb[1], 2 * age);
            tsp_sprite sprite = {drawn[i].position,
                                 radius[0] + (radius[1] - radius[0]) * sqrtf(age),
                                 tsp_rgba(rgb, kinds[kind].opacity * (1 - age)),
                                 drawn[i].position.x + drawn[i].position.z, kinds[kind].glow};
            tsp_draw_sprites(renderer, &sprite, 1);
        }
    }
}
