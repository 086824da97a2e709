/* The stunt park. Its lanes run along −X; in a lane's frame, +Z is the way to drive. */
#include "plan.h"

#define WHITE 0xf5f1e8
#define ORANGE 0xf0842a
#define BLUE 0x2f86c9
#define GREY 0x6b727c

static sketch lane(const town *place, double x, double z) {
    return sketch_moved(town_sketch(place, LAYER_SOLID), AT(x, 0, z), -QUARTER_TURN);
}

static void put(town *place, sketch s, prop_kind kind, tsp_vec3 foot) {
    add_prop(place, kind, tsp_mat4_point(&s.frame, foot));
}

static void apron(town *place) {
    sketch s = town_sketch(place, LAYER_PAVING);
    for (int tile = 0; tile < 256; tile++) {
        int row = tile / 16;
        unsigned rgb = sketch_mix(0x8b8d92, 0x97989a, town_random(place, 0, 1));
        tsp_builder_plane(sketch_pen(s, rgb, AT(-215 + 10 * (tile % 16), 0, -115 + 10 * row)), 10,
                          10);
    }
    for (int side = 0; side < 4; side++) {
        sketch edge = sketch_moved(s, AT(-140, 0, -40), side * QUARTER_TURN);
        for (int x = -80; x < 80; x += 4) {
            sketch_face(
                edge, x % 8 ? WHITE : 0xd6453a,
                POINTS(AT(x, 0, 80), AT(x, -0.12, 81.5), AT(x + 4, -0.12, 81.5), AT(x + 4, 0, 80)));
        }
        for (int x = -60; x <= 60; x += 40) {
            add_street_lamp(place, sketch_moved(edge, AT(x + 8, -0.1, 83), TSP_PI));
        }
    }
}

/* Chevrons on the ground that lead up to a stunt. */
static void run_up(town *place, sketch s, int count) {
    for (int i = 0; i < 2 * count; i++) {
        int mark = i / 2;
        double z = -6 - 8 * mark;
        sketch_face(on_layer(place, sketch_side(s, i % 2), LAYER_DECALS), 0xf2c53d,
                    POINTS(AT(0, 0.02, z), AT(0, 0.02, z + 1.2), AT(2.2, 0.02, z - 0.8),
                           AT(2.2, 0.02, z - 2)));
    }
}

/* Its foot is curved, so that a fast car's bumper does not strike it. */
static void ramp(sketch s, unsigned rgb, double width, double length, double height) {
    enum {
        STEPS = 10
    };
    for (int step = 0; step < STEPS; step++) {
        double z = length * step / STEPS;
        double next_z = length * (step + 1) / STEPS;
        double y = height * pow(z / length, 1.5);
        double next_y = height * pow(next_z / length, 1.5);
        double edges[] = {-width / 2, 0.5 - width / 2, width / 2 - 0.5, width / 2};
        for (int band = 0; band < 3; band++) {
            double x = edges[band];
            sketch_slab(
                s,
                band == 1  ? rgb
                : step % 2 ? WHITE
                           : 0x3a3f48,
                AT(edges[band + 1] - x, 0, 0),
                POINTS(AT(x, -0.1, z), AT(x, -0.1, next_z), AT(x, next_y, next_z), AT(x, y, z)));
        }
    }
}

static void table_top(town *place, sketch s) {
    run_up(place, s, 4);
    ramp(s, BLUE, 9, 16, 2.6);
    sketch_box(s, GREY, AT(0, 1.25, 25), AT(9, 2.7, 18));
    ramp(sketch_moved(s, AT(0, 0, 62), TSP_PI), BLUE, 9, 28, 2.6);
}

enum {
    LOOP_STEPS = 120
};
#define LOOP_LENGTH 84.0 /* m */
#define LOOP_SLANT 0.12  /* rad; it carries the exit past the entry */

/* The loop is a straight strip rolled on a cylinder, at a slant, so a car that enters straight
 * needs no steering. Its curvature builds up towards the top, as on a roller coaster. `at` is in
 * the strip: X across, Y above its surface and Z along it. */
static tsp_vec3 on_loop(tsp_vec3 at) {
    double around = at.z * cos(LOOP_SLANT) - at.x * sin(LOOP_SLANT);
    double y = 0;
    double z = 0;
    double pitch = 0;
    for (int step = 0; step < 64; step++) {
        double share = fmin(fmax(around * (step + 0.5) / 64 / LOOP_LENGTH, 0), 1);
        pitch = TSP_TAU * share - 0.45 * sin(TSP_TAU * share);
        y += sin(pitch) * around / 64;
        z += cos(pitch) * around / 64;
    }
    return AT(at.z * sin(LOOP_SLANT) + at.x * cos(LOOP_SLANT), y + at.y * cos(pitch),
              z - at.y * sin(pitch));
}

static void loop(town *place, sketch s) {
    /* Its section, clockwise as the driver sees it, and the colour from each point to the next. */
    static const struct {
        float x, y;
        unsigned rgb;
    } section[] = {{3.6F, 0.5F, WHITE}, {3.3F, 0, ORANGE},    {0.2F, 0, WHITE},
                   {-0.2F, 0, ORANGE},  {-3.3F, 0, WHITE},    {-3.6F, 0.5F, WHITE},
                   {-3.8F, 0.5F, BLUE}, {-3.8F, -0.4F, BLUE}, {3.8F, -0.4F, BLUE},
                   {3.8F, 0.5F, WHITE}};
    enum {
        CORNERS = LENGTH_OF(section)
    };
    run_up(place, s, 9);
    s = sketch_moved(s, AT(0, 0.005, 0), -LOOP_SLANT);
    tsp_vec3 rings[2][CORNERS];
    for (int step = 0; step <= LOOP_STEPS; step++) {
        tsp_vec3 *ring = rings[step % 2];
        const tsp_vec3 *last = rings[1 - step % 2];
        double along = (LOOP_LENGTH + 2) * step / LOOP_STEPS - 0.5;
        for (int k = 0; k < CORNERS; k++) {
            ring[k] = on_loop(AT(section[k].x, section[k].y, along));
        }
        for (int k = 0; step > 0 && k < CORNERS; k++) {
            int next = (k + 1) % CORNERS;
            unsigned rgb = sketch_mix(section[k].rgb, 0x803010, step / 4 % 2 ? 0.12 : 0);
            sketch_face(s, rgb, POINTS(last[k], last[next], ring[next], ring[k]));
        }
    }
    for (int leg = 0; leg < 4; leg++) {
        double outward = leg < 2 ? -1 : 1;
        double along = LOOP_LENGTH * (0.5 + outward * (leg % 2 ? 0.12 : 0.24));
        tsp_vec3 top = on_loop(AT(3.9 * outward, -0.2, along));
        sketch_rod(s, GREY, top, AT(top.x + 6 * outward, -0.5, top.z), 0.3);
    }
}

static void crate_wall(town *place, sketch s) {
    for (int level = 0; level < 4; level++) {
        for (int i = 0; i < 6 - level; i++) {
            put(place, s, PROP_CRATE, AT(1.1 * (i - (5 - level) / 2.0), level, 0));
        }
    }
}

static void skittles(town *place, sketch s) {
    run_up(place, s, 3);
    for (int rank = 0; rank < 4; rank++) {
        for (int i = 0; i <= rank; i++) {
            put(place, s, PROP_PIN, AT(1.4 * (i - rank / 2.0), 0, 1.3 * rank));
        }
    }
    put(place, s, PROP_BALL, AT(0, 0, -16));
}

static void fan(town *place, sketch s) {
    sketch ring = sketch_turned(s, AT(0, 3.4, 0), AT(1, 0, 0), QUARTER_TURN);
    static const tsp_profile_point duct[] = {
        {2.9F, -0.7F}, {3.2F, -0.7F}, {3.2F, 0.7F}, {2.9F, 0.7F}, {2.9F, -0.7F}};
    tsp_builder_lathe(sketch_pen(ring, 0xf2c53d, AT(0, 0, 0)), duct, LENGTH_OF(duct), 28);
    sketch_box(s, GREY, AT(0, 0.2, -0.5), AT(4, 0.5, 3));
    sketch_beam(s, GREY, AT(0, 0.3, -1.7), AT(0, 3.4, -0.9), 0.5);
    sketch_rod(s, GREY, AT(0, 3.4, -1.6), AT(0, 3.4, -0.2), 0.55);
    add_rotor(place, ROTOR_FAN, sketch_moved(s, AT(0, 3.4, 0), 0));
}

void build_park(town *place) {
    apron(place);
    run_up(place, lane(place, -115, 0), 4);
    ramp(lane(place, -115, 0), ORANGE, 7, 10, 1.5);
    crate_wall(place, lane(place, -165, 0));
    table_top(place, lane(place, -120, -32));
    loop(place, lane(place, -150, -75));
    skittles(place, lane(place, -160, 24));
    fan(place, sketch_moved(town_sketch(place, LAYER_SOLID), AT(-92, 0, 33), 2.6));
    sketch slalom = lane(place, -85, -106);
    for (int i = 0; i < 9; i++) {
        put(place, slalom, PROP_CONE, AT(0, 0, 13 * i));
        put(place, lane(place, -95, -17), PROP_BARREL, AT(0.9 * (i % 3) - 0.9, 0, i - i % 3));
    }
    for (int i = 0; i < 6; i++) {
        add_prop(place, PROP_CONE, AT(4.1, 0, -76 + 3 * i));
    }
}
