/* The stunt park. Each stunt is on a lane that runs along −X. In a lane's own frame, cars drive
 * along +Z. */
#include "plan.h"

#define ORANGE 0xf0842a
#define BLUE 0x2f86c9
#define RED 0xd6453a
#define YELLOW 0xf2c53d
#define GREEN 0x2f9470
#define GREY 0x6b727c

/* Returns a sketch in the frame of a lane whose origin is at X and Z. */
static tsp_sketch lane_frame(const town *place, double x, double z) {
    return tsp_sketch_moved(town_sketch(place, LAYER_SOLID), AT(x, 0, z), -QUARTER_TURN);
}

/* Adds a prop at a position given in the sketch's frame. */
static void add_prop_in_frame(town *place, tsp_sketch s, prop_kind kind, tsp_vec3 foot) {
    add_prop(place, kind, tsp_mat4_point(&s.frame, foot));
}

/* Models the park's paved area, with kerbs and lamps around it. */
static void build_paving(town *place) {
    tsp_sketch s = town_sketch(place, LAYER_PAVING);
    for (int tile = 0; tile < 256; tile++) {
        int row = tile / 16;
        unsigned rgb = tsp_mix_colors(0x82858c, 0x95969a, town_random(place, 0, 1));
        tsp_builder_plane(
            tsp_sketch_prepare(s, rgb, AT(-215 + 10 * (tile % 16), 0, -115 + 10 * row)), 10, 10);
    }
    for (int side = 0; side < 4; side++) {
        tsp_sketch edge = tsp_sketch_moved(s, AT(-140, 0, -40), side * QUARTER_TURN);
        for (int x = -80; x < 80; x += 4) {
            tsp_sketch_polygon(
                edge, x % 8 ? WHITE : RED,
                POINTS(AT(x, 0, 80), AT(x, -0.12, 81.5), AT(x + 4, -0.12, 81.5), AT(x + 4, 0, 80)));
        }
        for (int x = -60; x <= 60; x += 40) {
            add_street_lamp(place, tsp_sketch_moved(edge, AT(x + 8, -0.1, 83), TSP_PI));
        }
    }
}

/* Models the approach to a stunt: a painted lane with `marks` chevrons, and a pair of flags. */
static void build_run_up(town *place, tsp_sketch s, unsigned rgb, int marks) {
    tsp_sketch paint = on_layer(place, s, LAYER_DECALS);
    float length = 8 * (float)marks + 4;
    tsp_builder_plane(
        tsp_sketch_prepare(paint, tsp_mix_colors(rgb, GREY, 0.3), AT(0, 0.01, -length / 2)), 6,
        length);
    for (int side = 0; side < 2; side++) {
        for (int z = -6; z > -6 - 8 * marks; z -= 8) {
            tsp_sketch_polygon(tsp_sketch_mirrored(paint, side), WHITE,
                               POINTS(AT(0, 0.025, z), AT(0, 0.025, z + 1.2),
                                      AT(2.2, 0.025, z - 0.8), AT(2.2, 0.025, z - 2)));
        }
        tsp_sketch flag = tsp_sketch_moved(
            on_layer(place, tsp_sketch_mirrored(s, side), LAYER_TRIM), AT(5.5, 0, -8), 0);
        tsp_sketch_beam(flag, WHITE, AT(0, 0, 0), AT(0, 5.6, 0), 0.08);
        tsp_sketch_prism(flag, rgb, AT(0, 0, 0.03),
                         POINTS(AT(0, 1.8, 0), AT(0.8, 2.4, 0), AT(1.05, 5, 0), AT(0, 5.6, 0)));
    }
}

static void build_tent(tsp_sketch s, unsigned rgb) {
    for (int panel = 0; panel < 16; panel++) {
        tsp_sketch_prism(
            tsp_sketch_moved(s, AT(0, 0, 0), TSP_TAU * panel / 16), panel % 2 ? WHITE : rgb,
            AT(0, 0, -0.02),
            POINTS(AT(-1.3, -0.2, 6.5), AT(1.3, -0.2, 6.5), AT(1.3, 3.2, 6.5), AT(-1.3, 3.2, 6.5)));
        tsp_sketch_polygon(tsp_sketch_moved(s, AT(0, 0, 0), TSP_TAU * panel / 16),
                           panel % 2 ? rgb : WHITE,
                           POINTS(AT(-1.42, 3, 7.1), AT(1.42, 3, 7.1), AT(0, 7.5, 0)));
    }
    tsp_sketch_beam(s, WHITE, AT(0, 7, 0), AT(0, 9.3, 0), 0.1);
    tsp_sketch_prism(s, rgb, AT(0, 0, 0.03), POINTS(AT(0, 8.3, 0), AT(1.8, 8.8, 0), AT(0, 9.3, 0)));
}

/* Models roofed rows of seats that face the frame's +Z, with a crowd. */
static void build_grandstand(town *place, tsp_sketch s) {
    static const unsigned shirts[] = {RED, BLUE, YELLOW, WHITE, GREEN, 0x8b5aa8};
    tsp_sketch trim = on_layer(place, s, LAYER_TRIM);
    for (int row = 0; row < 5; row++) {
        tsp_sketch_box(s, 0xb9bcc2, AT(0, 0.45 * row, -1.3 * row), AT(30, 0.9 * row + 1.2, 1.3));
        for (int seat = 0; seat < 26; seat++) {
            tsp_vec3 at = AT(1.1 * seat - 13.75, 0.9 * row + 0.95, -1.3 * row);
            if (town_random(place, 0, 1) < 0.6) {
                tsp_sketch_box(trim, ANY_OF(place, shirts), at, AT(0.55, 0.7, 0.4));
                tsp_sketch_box(trim, tsp_mix_colors(0xf0c8a0, 0x7a4a2c, town_random(place, 0, 1)),
                               AT(at.x, at.y + 0.52, at.z), AT(0.3, 0.32, 0.3));
            }
        }
    }
    for (int bay = 0; bay < 10; bay++) {
        tsp_sketch_beam(trim, GREY, AT(3.3 * bay - 14.85, 0, -6), AT(3.3 * bay - 14.85, 7.6, -6),
                        0.2);
        tsp_sketch_prism(trim, bay % 2 ? WHITE : RED, AT(3.2, 0, 0),
                         POINTS(AT(3.2 * bay - 16, 7.5, -6.5), AT(3.2 * bay - 16, 8.3, 1),
                                AT(3.2 * bay - 16, 7.9, -6.5)));
    }
}

static void build_balloon(tsp_sketch s, unsigned rgb) {
    static const double outline[][2] = {{1.2, 3},    {5.2, 8},    {7.2, 12.5},
                                        {6.4, 16.5}, {3.6, 19.2}, {0, 20}};
    for (int panel = 0; panel < 12; panel++) {
        tsp_sketch cloth = tsp_sketch_moved(s, AT(0, 0, 0), TSP_TAU * panel / 12);
        for (size_t i = 0; i + 1 < COUNT_OF(outline); i++) {
            const double *a = outline[i];
            const double *b = outline[i + 1];
            tsp_sketch_polygon(cloth, panel % 2 ? YELLOW : rgb,
                               POINTS(AT(-0.268 * a[0], a[1], a[0]), AT(0.268 * a[0], a[1], a[0]),
                                      AT(0.268 * b[0], b[1], b[0]), AT(-0.268 * b[0], b[1], b[0])));
        }
        tsp_sketch_beam(cloth, GREY, AT(0, 1, 0.7), AT(0, 3, 1.2), 0.04);
    }
    tsp_sketch_box(s, 0x9a6a44, AT(0, 0.6, 0), AT(1.5, 1.2, 1.5));
}

/* Models the tents, grandstands and hot-air balloons around the park. */
static void build_scenery(town *place) {
    static const unsigned tents[] = {RED, BLUE, GREEN};
    tsp_sketch s = town_sketch(place, LAYER_SOLID);
    for (int i = 0; i < 3; i++) {
        build_tent(tsp_sketch_moved(s, AT(-120 - 22 * i, 0, 48), 0), tents[i]);
        build_tent(tsp_sketch_moved(s, AT(-212, 0, -6 - 18 * i), 0), tents[i]);
    }
    build_grandstand(place, tsp_sketch_moved(s, AT(-150, 0, -116), 0));
    build_grandstand(place, tsp_sketch_moved(s, AT(-100, 0, -52), TSP_PI));
    build_balloon(tsp_sketch_moved(on_layer(place, s, LAYER_DECALS), AT(-250, 48, 20), 0), RED);
    build_balloon(tsp_sketch_moved(on_layer(place, s, LAYER_DECALS), AT(-38, 58, 170), 0), BLUE);
}

/* Models a ramp that rises along +Z. Its foot is curved, so that a fast car's bumper does not
 * strike it. */
static void build_ramp(tsp_sketch s, unsigned rgb, double width, double length, double height) {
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
            tsp_sketch_prism(
                s,
                band == 1  ? rgb
                : step % 2 ? WHITE
                           : 0x3a3f48,
                AT(edges[band + 1] - x, 0, 0),
                POINTS(AT(x, -0.1, z), AT(x, -0.1, next_z), AT(x, next_y, next_z), AT(x, y, z)));
        }
    }
}

/* Models a jump with a flat top between its take-off and landing ramps. */
static void build_table_top(town *place, tsp_sketch s) {
    build_run_up(place, s, BLUE, 5);
    build_ramp(s, BLUE, 9, 16, 2.6);
    tsp_sketch_box(s, BLUE, AT(0, 1.25, 25), AT(9, 2.7, 18));
    build_ramp(tsp_sketch_moved(s, AT(0, 0, 62), TSP_PI), BLUE, 9, 28, 2.6);
}

/* Models two piers with ramps, and hangs a plank bridge between them over a pool. The first ramp's
 * foot is at X and Z. */
static void build_plank_bridge(town *place, double x, double z) {
    const double ramp = 18;
    const double pier = 6;
    const double height = 2.2;
    double span = add_plank_bridge(place, AT(x - ramp - pier - 0.05, height, z)) + 0.1;
    tsp_sketch s = lane_frame(place, x, z);
    build_run_up(place, s, YELLOW, 3);
    for (int end = 0; end < 2; end++) {
        tsp_sketch bank =
            tsp_sketch_moved(s, AT(0, 0, end * (2 * (ramp + pier) + span)), end * TSP_PI);
        build_ramp(bank, YELLOW, 6, ramp, height);
        tsp_sketch_box(bank, 0xc2b49c, AT(0, height / 2, ramp + pier / 2), AT(6, height, pier));
        for (int side = -1; side <= 1; side += 2) {
            tsp_sketch_rod(bank, 0x6b4a35, AT(2.8 * side, 0, ramp + pier - 0.2),
                           AT(2.8 * side, height + 1.6, ramp + pier - 0.2), 0.18);
        }
    }
    tsp_builder_plane(tsp_sketch_prepare(on_layer(place, s, LAYER_WATER), 0x3f93b5,
                                         AT(0, 0.03, ramp + pier + span / 2)),
                      12, (float)span);
}

enum {
    LOOP_STEPS = 120
};
#define LOOP_LENGTH 84.0 /* m */
#define LOOP_SLANT 0.13  /* rad; it carries the exit past the entry */

/* Maps a point of a flat strip onto the vertical loop. In `at`, X is across the strip, Y is above
 * its surface and Z is along it. The strip is rolled up at a slant, so a car that enters straight
 * needs no steering. The curvature increases towards the top, as on a roller coaster. */
static tsp_vec3 loop_point(tsp_vec3 at) {
    double around = at.z * cos(LOOP_SLANT) - at.x * sin(LOOP_SLANT);
    double y = 0;
    double z = 0;
    double pitch = 0;
    for (int step = 0; step < 64; step++) {
        double share = dclamp(around * (step + 0.5) / 64 / LOOP_LENGTH, 0, 1);
        pitch = TSP_TAU * share - 0.3 * sin(TSP_TAU * share);
        y += sin(pitch) * around / 64;
        z += cos(pitch) * around / 64;
    }
    return AT(at.z * sin(LOOP_SLANT) + at.x * cos(LOOP_SLANT), y + at.y * cos(pitch),
              z - at.y * sin(pitch));
}

/* Models the vertical loop and its supports. */
static void build_loop(town *place, tsp_sketch s) {
    /* The track's cross-section, clockwise as the driver sees it, with the colour from each point
     * to the next. It is concave, to steer a car back to the middle, and flattens at both ends. */
    static const struct {
        float x, y;
        unsigned rgb;
    } section[] = {{4.4F, 1.1F, WHITE},    {4.1F, 0.6F, ORANGE},   {2.7F, 0.25F, ORANGE},
                   {1.4F, 0.06F, ORANGE},  {0.2F, 0, WHITE},       {-0.2F, 0, ORANGE},
                   {-1.4F, 0.06F, ORANGE}, {-2.7F, 0.25F, ORANGE}, {-4.1F, 0.6F, WHITE},
                   {-4.4F, 1.1F, WHITE},   {-4.6F, 1.1F, BLUE},    {-4.6F, -0.4F, BLUE},
                   {4.6F, -0.4F, BLUE},    {4.6F, 1.1F, WHITE}};
    enum {
        CORNERS = COUNT_OF(section)
    };
    build_run_up(place, s, ORANGE, 10);
    s = tsp_sketch_moved(s, AT(0, 0.005, 0), -LOOP_SLANT);
    tsp_vec3 rings[2][CORNERS];
    for (int step = 0; step <= LOOP_STEPS; step++) {
        tsp_vec3 *ring = rings[step % 2];
        const tsp_vec3 *last = rings[1 - step % 2];
        double along = (LOOP_LENGTH + 2) * step / LOOP_STEPS - 0.5;
        float dish =
            tsp_smooth_ramp(0, 0.16F * LOOP_STEPS, fminf((float)step, (float)(LOOP_STEPS - step)));
        for (int k = 0; k < CORNERS; k++) {
            ring[k] =
                loop_point(AT(section[k].x, section[k].y * (section[k].y > 0 ? dish : 1), along));
        }
        for (int k = 0; step > 0 && k < CORNERS; k++) {
            int next = (k + 1) % CORNERS;
            unsigned rgb = tsp_mix_colors(section[k].rgb, 0x803010, step / 4 % 2 ? 0.12 : 0);
            tsp_sketch_polygon(s, rgb, POINTS(last[k], last[next], ring[next], ring[k]));
        }
    }
    for (int leg = 0; leg < 4; leg++) {
        double outward = leg < 2 ? -1 : 1;
        double along = LOOP_LENGTH * (0.5 + outward * (leg % 2 ? 0.12 : 0.24));
        tsp_vec3 top = loop_point(AT(4.7 * outward, -0.2, along));
        tsp_sketch_rod(s, GREY, top, AT(top.x + 6 * outward, -0.5, top.z), 0.3);
    }
}

static void add_crate_wall(town *place, tsp_sketch s) {
    for (int level = 0; level < 4; level++) {
        for (int i = 0; i < 6 - level; i++) {
            add_prop_in_frame(place, s, PROP_CRATE, AT(1.1 * (i - (5 - level) / 2.0), level, 0));
        }
    }
}

/* Adds ten bowling pins and a large ball. */
static void add_skittles(town *place, tsp_sketch s) {
    build_run_up(place, s, GREEN, 4);
    for (int rank = 0; rank < 4; rank++) {
        for (int i = 0; i <= rank; i++) {
            add_prop_in_frame(place, s, PROP_PIN, AT(1.4 * (i - rank / 2.0), 0, 1.3 * rank));
        }
    }
    add_prop_in_frame(place, s, PROP_BALL, AT(0, 0, -16));
}

/* Models the duct and stand of the giant fan, and adds its rotor. */
static void build_fan(town *place, tsp_sketch s) {
    tsp_sketch ring = tsp_sketch_turned(s, AT(0, 3.4, 0), AT(1, 0, 0), QUARTER_TURN);
    static const tsp_profile_point duct[] = {
        {2.9F, -0.7F}, {3.2F, -0.7F}, {3.2F, 0.7F}, {2.9F, 0.7F}, {2.9F, -0.7F}};
    tsp_builder_lathe(tsp_sketch_prepare(ring, YELLOW, AT(0, 0, 0)), duct, COUNT_OF(duct), 28);
    tsp_sketch_box(s, GREY, AT(0, 0.2, -0.5), AT(4, 0.5, 3));
    tsp_sketch_beam(s, GREY, AT(0, 0.3, -1.7), AT(0, 3.4, -0.9), 0.5);
    tsp_sketch_rod(s, GREY, AT(0, 3.4, -1.6), AT(0, 3.4, -0.2), 0.55);
    add_rotor(place, ROTOR_FAN, tsp_sketch_moved(s, AT(0, 3.4, 0), 0));
}

void build_park(town *place) {
    build_paving(place);
    build_scenery(place);
    build_run_up(place, lane_frame(place, -115, 0), RED, 5);
    build_ramp(lane_frame(place, -115, 0), RED, 7, 10, 1.5);
    add_crate_wall(place, lane_frame(place, -165, 0));
    build_table_top(place, lane_frame(place, -120, -32));
    build_loop(place, lane_frame(place, -150, -75));
    add_skittles(place, lane_frame(place, -160, 24));
    build_fan(place, tsp_sketch_moved(town_sketch(place, LAYER_SOLID), AT(-92, 0, 33), 2.6));
    build_plank_bridge(place, -95, -96);
    build_run_up(place, lane_frame(place, -138, 12), RED, 3);
    add_brick_wall(place, AT(-139, 0, 12));
    tsp_sketch slalom = lane_frame(place, -85, -106);
    for (int i = 0; i < 9; i++) {
        add_prop_in_frame(place, slalom, PROP_CONE, AT(0, 0, 13 * i));
        add_prop_in_frame(place, lane_frame(place, -95, -17), PROP_BARREL,
                          AT(0.9 * (i % 3) - 0.9, 0, i - i % 3));
    }
    for (int i = 0; i < 6; i++) {
        add_prop(place, PROP_CONE, AT(4.1, 0, -76 + 3 * i));
    }
}
