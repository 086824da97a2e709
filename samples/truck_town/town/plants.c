/* Trees, bushes and rocks. Each kind is one mesh, drawn in many places. */
#include "plan.h"

#define BARK 0x6e4f38

void add_plant(town *place, tsp_plant kind, tsp_vec3 foot, double size) {
    plant_instances *instances = &place->plants[kind];
    if (instances->count == MAX_PLANTS) {
        return;
    }
    tsp_sketch s =
        tsp_sketch_moved(town_sketch(place, LAYER_INVISIBLE), foot, town_random(place, 0, TSP_TAU));
    s = tsp_sketch_scaled(s, AT(size, size, size));
    instances->matrices[instances->count] = s.frame;
    instances->tints[instances->count++] =
        tsp_rgb(tsp_mix_colors(0xffffff, 0xc4d0c0, town_random(place, 0, 1)));
    if (kind == TSP_PLANT_ROCK) {
        tsp_sketch_plant(s, kind, false);
    } else if (kind != TSP_PLANT_BUSH) {
        tsp_sketch_box(s, BARK, AT(0, 1.5, 0), AT(0.5, 4, 0.5));
    }
}

/* Chooses a kind of plant at random. High ground gets pines. */
static tsp_plant choose_plant(town *place, tsp_vec3 foot) {
    double roll = town_random(place, 0, 1);
    if (roll < 0.2) {
        return roll < 0.06 ? TSP_PLANT_ROCK : TSP_PLANT_BUSH;
    }
    if (foot.y + town_random(place, -6, 6) > 9) {
        return TSP_PLANT_PINE;
    }
    return roll < 0.38 ? TSP_PLANT_MAPLE : roll < 0.5 ? TSP_PLANT_POPLAR : TSP_PLANT_OAK;
}

/* Returns whether a point is in the area east of the park that is kept clear for the approach to
 * the stunts. */
static bool is_run_up(double x, double z) {
    return x > -66 && x < -28 && z > -82 && z < 30;
}

/* Plants are densest in woods, where a Perlin noise is high, and beside the roads. Poplars line the
 * end of the side road. */
void scatter_plants(town *place) {
    for (int attempt = 0; attempt < 4600; attempt++) {
        double x = town_random(place, -285, 325);
        double z = town_random(place, -295, 315);
        float clearance = land_clearance(place, x, z);
        float wood = tsp_noise(AT((float)x / 75, 0.5F, (float)z / 75), 0, 7);
        double chance = (clearance < 28 ? 0.5 : 0.06) + 0.65 * tsp_smooth_ramp(0, 0.3F, wood);
        if (clearance > 11 && !is_run_up(x, z) && town_random(place, 0, 1) < chance) {
            tsp_vec3 foot = land_at(place, x, z);
            tsp_plant kind = choose_plant(place, foot);
            add_plant(place, kind, foot, town_random(place, 0.85, 1.5));
        }
    }
    for (int i = 0; i < 12; i++) {
        int index = place->lane.count - 8 - i / 2 * 4;
        tsp_vec3 foot = tsp_vec3_add_scaled(road_point(&place->lane, index),
                                            road_left(&place->lane, index), i % 2 ? 8 : -8);
        add_plant(place, TSP_PLANT_POPLAR, land_at(place, foot.x, foot.z), 1.1);
    }
}
