/* Changing a definition as a whole: fitting its springs, scaling it, and taking out its trailer. */
#include "def.h"

#include <string.h>

#define COPY_TRAILER_PARTS(to, from)                                                               \
    (to).chassis = (from).chassis;                                                                 \
    memcpy((to).axles, (from).axles, sizeof(to).axles);                                            \
    (to).wheel = (from).wheel;                                                                     \
    (to).suspension = (from).suspension;                                                           \
    (to).second_tyre = (from).second_tyre;                                                         \
    (to).tyre = (from).tyre;                                                                       \
    (to).brakes = (from).brakes;                                                                   \
    (to).steering = (from).steering;                                                               \
    (to).aero = (from).aero

tsp_vehicle_def tsp_vehicle_def_trailer(const tsp_vehicle_def *def) {
    tsp_vehicle_def towed = *def;
    COPY_TRAILER_PARTS(towed, def->trailer);
    towed.engine.kind = TSP_ENGINE_NONE;
    towed.assist.stability = false;
    towed.boost.force = 0;
    towed.arcade = (tsp_arcade_def){0};
    towed.hop.speed = 0;
    towed.lean.enabled = false;
    towed.tracks.enabled = false;
    towed.hitch.kind = TSP_HITCH_NONE;
    return towed;
}

tsp_trailer_def tspi_vehicle_as_trailer(const tsp_vehicle_def *def) {
    tsp_trailer_def trailer;
    COPY_TRAILER_PARTS(trailer, *def);
    return trailer;
}

float tsp_engine_torque(const tsp_engine_def *engine, float rpm) {
    bool has_curve = engine->torque_curve.count >= 1 && engine->torque_curve.count <= TSP_MAX_LIST;
    return has_curve && engine->max_rpm > 0
               ? engine_full_torque(engine, engine_curve_scale(engine), rpm * RPM)
               : 0;
}

void tsp_vehicle_def_fit_springs(tsp_vehicle_def *def, float frequency, float damping_ratio) {
    if (def->chassis.axle_count < 1 || def->chassis.axle_count > TSP_MAX_AXLES) {
        return;
    }
    float mass = def->chassis.mass / (float)def_wheel_count(def);
    float rate = (float)TSP_TAU * frequency;
    float sag = STANDARD_GRAVITY / (rate * rate);
    float damping = 2 * damping_ratio * mass * rate;
    def->suspension = (tsp_suspension_def){.stiffness = mass * rate * rate,
                                           .bump_damping = 0.8F * damping,
                                           .rebound_damping = 1.2F * damping,
                                           .travel = 2.2F * sag,
                                           .bump_stop_stiffness = 30 * mass * rate * rate};
    for (int i = 0; i < def->chassis.axle_count; i++) {
        tsp_axle_def *axle = &def->axles[i];
        axle->spring_scale = (def_rest_load(def, i) - axle->unsprung_mass * STANDARD_GRAVITY) /
                             (mass * STANDARD_GRAVITY);
        axle->height -= sag;
        axle->stiffness = axle->bump_damping = axle->rebound_damping = 0;
        axle->bump_stop_stiffness = axle->travel = axle->preload = axle->design_travel = 0;
        axle->spring_forces.count = axle->bump_forces.count = axle->rebound_forces.count = 0;
    }
}

/* Factors on each kind of quantity. Gravity stays, so time goes as the root of length. */
typedef struct scales {
    float length, mass, time;
} scales;

static void scale_tyre(tsp_tyre_def *tyre, scales by) {
    float energy = by.mass * by.length;
    tyre->nominal_load *= by.mass;
    tyre->trail *= by.length;
    tyre->relaxation_length *= by.length;
    tyre->heat_capacity *= energy;
    tyre->cooling *= energy / by.time;
    tyre->life *= energy;
    tyre->magic_formula.fnomin *= by.mass;
    tyre->magic_formula.unloaded_radius *= by.length;
    tyre->magic_formula.lateral_stiffness *= by.mass / by.length;
}

static void scale_list(tsp_list *list, float factor) {
    for (int i = 0; i < TSP_MAX_LIST; i++) {
        list->values[i] *= factor;
    }
}

/* `factor` is that on the gain's value. */
static void scale_gain(tsp_vec3 *gain, float factor, float length) {
    gain->x *= factor / length;
    gain->y *= factor / (length * length);
    gain->z *= factor / (length * length * length);
}

static void scale_axle(tsp_axle_def *axle, scales by) {
    float spring = by.mass / by.length;
    float damper = by.mass / by.time;
    axle->position *= by.length;
    axle->height *= by.length;
    axle->track *= by.length;
    axle->anti_roll *= spring;
    axle->wheel_width *= by.length;
    axle->wheel_inertia *= by.mass * by.length * by.length;
    axle->stiffness *= spring;
    axle->bump_damping *= damper;
    axle->rebound_damping *= damper;
    axle->bump_stop_stiffness *= spring;
    axle->travel *= by.length;
    axle->preload *= by.mass;
    axle->anti_roll_damping *= damper;
    scale_list(&axle->spring_travels, by.length);
    scale_list(&axle->spring_forces, by.mass);
    scale_list(&axle->damper_speeds, by.time);
    scale_list(&axle->bump_forces, by.mass);
    scale_list(&axle->rebound_forces, by.mass);
    axle->roll_centre_height *= by.length;
    axle->side_compliance_deg /= by.mass;
    axle->brake_compliance_deg /= by.mass;
    axle->design_travel *= by.length;
    scale_gain(&axle->toe_gain_deg, 1, by.length);
    scale_gain(&axle->camber_gain_deg, 1, by.length);
    scale_gain(&axle->knuckle_gain_deg, 1, by.length);
    scale_gain(&axle->forward_gain, by.length, by.length);
    scale_gain(&axle->outward_gain, by.length, by.length);
    axle->unsprung_mass *= by.mass;
    axle->tyre_stiffness *= spring;
    axle->tyre_damping *= damper;
    axle->overturning_stiffness *= by.mass * by.length;
}

static void scale_body(tsp_vehicle_def *def, scales by) {
    float inertia = by.mass * by.length * by.length;
    float spring = by.mass / by.length;
    def->chassis.mass *= by.mass;
    def->chassis.inertia = tsp_vec3_scale(def->chassis.inertia, inertia);
    def->chassis.inertia_product *= inertia;
    def->chassis.centre_of_mass = tsp_vec3_scale(def->chassis.centre_of_mass, by.length);
    for (int i = 0; i < TSP_MAX_CHASSIS_BOXES; i++) {
        tsp_chassis_box *box = &def->chassis.boxes[i];
        box->size = tsp_vec3_scale(box->size, by.length);
        box->centre = tsp_vec3_scale(box->centre, by.length);
    }
    for (int i = 0; i < TSP_MAX_AXLES; i++) {
        scale_axle(&def->axles[i], by);
    }
    def->wheel.radius *= by.length;
    def->wheel.width *= by.length;
    def->wheel.inertia *= inertia;
    def->suspension.stiffness *= spring;
    def->suspension.bump_stop_stiffness *= spring;
    def->suspension.bump_damping *= by.mass / by.time;
    def->suspension.rebound_damping *= by.mass / by.time;
    def->suspension.travel *= by.length;
    scale_tyre(&def->tyre, by);
    scale_tyre(&def->second_tyre, by);
    def->brakes.torque *= by.mass * by.length;
    def->brakes.handbrake_torque *= by.mass * by.length;
    def->steering.trail *= by.length;
    def->aero.drag_area *= spring;
    def->aero.downforce_area *= spring;
    def->aero.centre *= by.length;
}

/* The engine keeps its revs, and the final drive makes up for that. */
static void scale_drive(tsp_vehicle_def *def, scales by) {
    float power = by.mass * by.time;
    def->engine.max_torque *= power;
    def->engine.max_power *= power;
    def->engine.braking_torque *= power;
    def->engine.inertia *= power * by.time;
    def->clutch.max_torque *= power;
    def->gearbox.final_drive *= by.time;
    def->gearbox.shift_time *= by.time;
    def->differential.preload *= by.mass * by.length;
    def->fuel.mass *= by.mass;
    def->fuel.tank = tsp_vec3_scale(def->fuel.tank, by.length);
    def->turbo.lag *= by.time;
    def->boost.force *= by.mass;
    def->arcade.drift_strength /= by.length;
    def->arcade.air_control /= by.length;
    def->hop.speed *= by.time;
    def->hop.boost_force *= by.mass;
    def->lean.time *= by.time;
    def->tracks.turn_rate /= by.time;
    def->tracks.steer_torque *= by.mass * by.length;
}

void tsp_vehicle_def_scale(tsp_vehicle_def *def, float size, float mass) {
    scales by = {.length = size, .mass = mass, .time = sqrtf(size)};
    tsp_vehicle_def towed = tsp_vehicle_def_trailer(def);
    scale_body(&towed, by);
    def->trailer = tspi_vehicle_as_trailer(&towed);
    scale_body(def, by);
    scale_drive(def, by);
    def->hitch.point = tsp_vec3_scale(def->hitch.point, size);
    def->hitch.trailer_point = tsp_vec3_scale(def->hitch.trailer_point, size);
    def->hitch.length *= size;
}
