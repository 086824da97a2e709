/* The rotors of the windmills and the fan, which are animated and not simulated. The game gives the
 * scene each rotor's angular velocity with its pose. That is enough to interpolate it correctly,
 * however far it turns in a tick. */
#include "plan.h"

#include <truespin/body.h>

#define FAN_REACH 24.0F         /* m */
#define FAN_FORCE 9e3F          /* N, right in front of the fan */
#define FAN_RADIUS 5            /* m from its axis within which the wind acts */
#define FAN_MAX_ACCELERATION 12 /* m/s², which limits the force on light bodies */

/* At 10 ticks a second the windmill turns 195° a tick and the fan 230°, so slerp runs both
 * backwards. The mill passes half a turn at 1 tick a second. */
static const struct {
    const char *name;
    float rate; /* rad/s */
    int blades;
    double root, tip, chord; /* m */
    unsigned rgb;
} kinds[ROTOR_COUNT] = {
    [ROTOR_WINDMILL] = {"windmill", 34, 2, 0.2, 2.9, 1.2, WHITE},
    [ROTOR_MILL] = {"mill", 3.3F, 4, 2.2, 10.5, 2.2, 0xeadfc8},
    [ROTOR_FAN] = {"fan", 40, 2, 0.3, 2.6, 1.5, 0x24508a},
};

void add_rotor(town *place, rotor_kind kind, tsp_sketch s) {
    tsp_node_id mount;
    tsp_pose pose = tsp_mat4_decompose(&s.frame, NULL, NULL);
    app_require(tsp_node_create(place->scene, TSP_NO_NODE, pose, &mount), NULL);
    app_require(tsp_node_create(place->scene, mount, tsp_pose_identity(), &place->rotors[kind]),
                NULL);
    app_require(tsp_node_set_name(place->scene, place->rotors[kind], kinds[kind].name), NULL);
}

int rotor_blades(rotor_kind kind) {
    return kinds[kind].blades;
}

void sketch_rotor(tsp_sketch s, rotor_kind kind) {
    double tip = kinds[kind].tip;
    double chord = kinds[kind].chord;
    double band = 0.75 * tip;
    tsp_sketch_rod(s, 0x3a3f48, AT(0, 0, -0.5 * chord), AT(0, 0, 0.3 * chord), 0.3 * chord);
    for (int i = 0; i < kinds[kind].blades; i++) {
        tsp_sketch arm =
            tsp_sketch_turned(s, AT(0, 0, 0), AT(0, 0, 1), TSP_TAU * i / kinds[kind].blades);
        tsp_sketch blade = tsp_sketch_moved(arm, AT(0, 0, 0), 0.25);
        tsp_sketch_beam(arm, 0x6b4a35, AT(0, 0, 0), AT(0, tip, 0), 0.12 * chord);
        tsp_sketch_prism(blade, kinds[kind].rgb, AT(0, 0, 0.04),
                         POINTS(AT(0, kinds[kind].root, 0), AT(0.7 * chord, kinds[kind].root, 0),
                                AT(chord, band, 0), AT(0, band, 0)));
        tsp_sketch_prism(blade, 0xd6453a, AT(0, 0, 0.04),
                         POINTS(AT(0, band, 0), AT(chord, band, 0), AT(0.8 * chord, 0.96 * tip, 0),
                                AT(0, tip, 0)));
    }
}

/* Pushes a body that is in the fan's wind. The force falls linearly to zero at FAN_REACH. */
static void apply_fan_force(const town *place, tsp_body_id body) {
    tsp_mat4 fan = tsp_node_world_matrix(place->scene, place->rotors[ROTOR_FAN]);
    tsp_dvec3 at = tsp_body_get_state(place->world, body).centre_of_mass;
    tsp_vec3 wind = tsp_mat4_column(&fan, 2);
    tsp_vec3 offset = tsp_vec3_sub(AT(at.x, at.y, at.z), tsp_mat4_column(&fan, 3));
    float along = tsp_vec3_dot(offset, wind);
    if (along > 0 && along < FAN_REACH &&
        tsp_vec3_length(tsp_vec3_cross(offset, wind)) < FAN_RADIUS) {
        float force =
            fminf(FAN_FORCE, FAN_MAX_ACCELERATION * tsp_body_get_mass(place->world, body).mass);
        tsp_body_add_force(place->world, body,
                           tsp_vec3_scale(wind, force * (1 - along / FAN_REACH)), AT(0, 0, 0));
    }
}

void town_tick(town *place, double seconds, const tsp_vehicle *visitor) {
    double end = tsp_world_time(place->world) + seconds;
    for (int kind = 0; kind < ROTOR_COUNT; kind++) {
        tsp_vec3 axle = AT(0, 0, 1);
        tsp_quat turn = tsp_quat_about(axle, (float)fmod(kinds[kind].rate * end, TSP_TAU));
        tsp_sample sample = tsp_sample_moving(tsp_pose_make(AT(0, 0, 0), turn), AT(0, 0, 0),
                                              tsp_vec3_scale(axle, kinds[kind].rate));
        sample.turned = (float)(kinds[kind].rate * seconds);
        sample.axle = axle;
        sample.known |= TSP_KNOWN_AXLE | TSP_KNOWN_TURNED;
        tsp_node_set_sample(place->scene, place->rotors[kind], &sample);
    }
    apply_fan_force(place, tsp_vehicle_body(visitor));
    for (size_t i = 0; i < place->prop_count; i++) {
        apply_fan_force(place, place->props[i].body);
    }
}
