/* TruespinInterpolation3D: the root of a branch, and the calls on the nodes of any branch. */
#include "branches.h"
#include "classes.h"
#include "loop.h"

typedef struct interpolation {
    gd_instance base;
    bool disabled;
} interpolation;

static bool is_enabled(const interpolation *self) {
    return !self->disabled;
}

static void set_enabled(interpolation *self, bool enabled) {
    self->disabled = !enabled;
    branches_set_role(self->base.object, enabled ? BRANCH_ON : BRANCH_OFF);
}

static void create(void *self) {
    set_enabled(self, true);
}

static void notify(void *instance, int what) {
    interpolation *self = instance;
    if (what == Node_NOTIFICATION_ENTER_TREE) {
        branches_start();
        loop_join(self->base.object);
    }
}

static bool require_node(gd_object *node, const char *method) {
    if (!node) {
        gd_error(NULL, "TruespinInterpolation3D.%s() needs a node, but was given null", method);
    }
    return node != NULL;
}

/* The rates to add to, or NULL after an error. */
static tsp_sample *rates_for(gd_object *node, const char *method, uint32_t known) {
    if (!require_node(node, method)) {
        return NULL;
    }
    if (!Engine_is_in_physics_frame()) {
        gd_error(node, "%s() describes one tick, so call it from _physics_process()", method);
        return NULL;
    }
    tsp_sample *rates = branches_give_rates(mark_of(node));
    rates->known |= known;
    return rates;
}

static void set_linear_velocity(gd_object *node, tsp_vec3 velocity) {
    tsp_sample *rates = rates_for(node, __func__, TSP_KNOWN_VELOCITY);
    if (rates) {
        rates->velocity = velocity;
    }
}

static void set_angular_velocity(gd_object *node, tsp_vec3 velocity) {
    tsp_sample *rates = rates_for(node, __func__, TSP_KNOWN_ANGULAR_VELOCITY);
    if (rates) {
        rates->angular_velocity = velocity;
    }
}

static void set_turn(gd_object *node, tsp_vec3 axle, double angle) {
    tsp_sample *rates = rates_for(node, __func__, TSP_KNOWN_AXLE | TSP_KNOWN_TURNED);
    if (rates) {
        rates->axle = axle;
        rates->turned = (float)angle;
    }
}

static gd_variant get_rates(gd_object *node) {
    tsp_sample rates = mark_rates(require_node(node, __func__) ? mark_find(node) : NULL);
    const struct {
        const char *key;
        uint32_t flag;
        gd_variant value;
    } items[] = {{"velocity", TSP_KNOWN_VELOCITY, gd_box(GD_TYPE(VECTOR3), &rates.velocity)},
                 {"angular_velocity", TSP_KNOWN_ANGULAR_VELOCITY,
                  gd_box(GD_TYPE(VECTOR3), &rates.angular_velocity)},
                 {"axle", TSP_KNOWN_AXLE, gd_box(GD_TYPE(VECTOR3), &rates.axle)},
                 {"spin", TSP_KNOWN_TURNED, gd_from_float(rates.turned)}};
    gd_variant given = gd_new(GD_TYPE(DICTIONARY));
    for (size_t i = 0; i < sizeof items / sizeof *items; i++) {
        if (rates.known & items[i].flag) {
            gd_set(&given, gd_from_text(GD_TYPE(STRING), items[i].key), items[i].value);
        }
    }
    return given;
}

static bool is_interpolating(gd_object *node) {
    gd_transform drawn;
    return require_node(node, __func__) && branches_drawn_transform(node, &drawn);
}

static gd_transform get_drawn_transform(gd_object *node) {
    gd_transform drawn = gd_from_pose(tsp_pose_identity());
    if (require_node(node, __func__) && !branches_drawn_transform(node, &drawn)) {
        drawn = Node3D_get_global_transform_interpolated(node);
    }
    return drawn;
}

#include <TruespinInterpolation3D.inc>

const gd_class INTERPOLATION_CLASS = {
    .members = &MEMBERS, .size = sizeof(interpolation), .create = create, .notify = notify};
