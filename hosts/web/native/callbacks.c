/* The libraries' callbacks, each passed on to JavaScript through one import. */
#include "web.h"

static void get_body(void *user, tsp_body_id body, tsp_body_motion *motion) {
    web_call(user, WEB_GET_BODY, &body, motion, NULL);
}

static void move_body(void *user, tsp_body_id body, const tsp_body_motion *motion) {
    web_call(user, WEB_MOVE_BODY, &body, motion, NULL);
}

static void cast_wheels(void *user, tsp_body_id chassis, const tsp_wheel_cast *casts, size_t count,
                        tsp_wheel_contact *contacts) {
    for (size_t i = 0; i < count; i++) {
        web_call(user, WEB_CAST_WHEEL, &chassis, &casts[i], &contacts[i]);
    }
}

static void apply_force(void *user, tsp_body_id body, tsp_vec3 force, tsp_vec3 torque) {
    web_call(user, WEB_APPLY_FORCE, &body, &force, &torque);
}

tsp_fleet_def web_fleet_def(void *user) {
    tsp_fleet_def def = tsp_default_fleet_def();
    def.host = web_host();
    def.user = user;
    def.get_body = get_body;
    def.move_body = move_body;
    def.cast_wheels = cast_wheels;
    def.apply_force = apply_force;
    return def;
}

static tsp_result run_tick(void *user, tsp_session *session, double seconds) {
    (void)session;
    web_call(user, 0, &(web_step){.seconds = seconds}, NULL, NULL);
    return TSP_OK;
}

tsp_session_def web_session_def(void *user) {
    tsp_session_def def = tsp_default_session_def();
    def.tick = run_tick;
    def.user = user;
    return def;
}

static void drive(void *user, const tsp_vehicle *vehicle, double time, double seconds,
                  tsp_controls *controls) {
    web_call(user, 0, vehicle, &(web_step){time, seconds}, controls);
}

void web_set_driver(tsp_vehicle *vehicle, void *user) {
    tsp_vehicle_set_driver_out(vehicle, user ? drive : NULL, user);
}
