/* Creating spring bones from their definitions. spring_kernel.c simulates them. */
#include "skeleton_data.h"

#include "base/report.h"

tsp_spring_def tsp_default_spring_def(void) {
    return (tsp_spring_def){
        .stamp = STAMP(tsp_spring_def),
        .root = TSP_NO_BONE,
        .end = TSP_NO_BONE,
        .settings = {.stiffness = 150, .damping = 4, .drag = 0.2F, .radius = 0.01F},
        .mutable_axes = true};
}

static tsp_result check_settings(const tsp_spring_settings *settings, tsp_error *error) {
    const double most_resistance = 1e4;
    TRY(tspi_require_vector(error, "gravity", settings->gravity));
    TRY(tsp_require_range(error, "stiffness", settings->stiffness, 0, TSP_MAX_SPRING_STIFFNESS));
    TRY(tsp_require_range(error, "damping", settings->damping, 0, most_resistance));
    TRY(tsp_require_range(error, "drag", settings->drag, 0, most_resistance));
    return tsp_require_range(error, "radius", settings->radius, 0, TSP_MAX_VALUE);
}

/* Sets the coupling between bones and the substep rate for a stiffness.
 *
 * With a coupling k, the slowest mode of n equal bones has an angular frequency of 2·sin(π / (4n +
 * 2))·√k, and k is chosen to make that √stiffness. The fastest mode is under 2·√k, and leapfrog is
 * stable with more than π substeps in its period. The rate is a whole multiple of the lowest one,
 * so that chains of similar stiffness can share SIMD lanes. */
static void set_coupling_and_rate(spring_layout *layout, float stiffness) {
    const double least_rate = 180;
    double slowest = 2 * sin(TSP_PI / (4 * layout->chain.turning + 2));
    layout->coupling = (float)(1 / (slowest * slowest));
    layout->step_rate =
        (float)(least_rate * (1 + floor(2 * sqrtf(stiffness * layout->coupling) / least_rate)));
}

static tsp_result check_collider(const tsp_skeleton *skeleton,
                                 const tsp_spring_collider *collider) {
    TRY(tsp_require_range(NULL, "shape", collider->shape, TSP_SPRING_SPHERE, TSP_SPRING_PLANE));
    TRY(tspi_require_anchor(NULL, "anchor", skeleton, collider->anchor));
    TRY(tspi_require_vector(NULL, "axis", collider->axis));
    if (collider->shape == TSP_SPRING_PLANE && is_zero(collider->axis)) {
        return REFUSE(TSP_INVALID, "axis is zero; a plane needs its normal there");
    }
    return tsp_require_range(NULL, "radius", collider->radius, 0, TSP_MAX_VALUE);
}

static tsp_result check_colliders(const tsp_skeleton *skeleton, const tsp_spring_def *def) {
    TRY(tsp_require_count(NULL, "collider_count", (double)def->collider_count, 0,
                          TSP_MAX_SPRING_COLLIDERS));
    if (!def->colliders && def->collider_count > 0) {
        return REFUSE(TSP_INVALID, "colliders is NULL, but collider_count is not 0");
    }
    for (size_t i = 0; i < def->collider_count; i++) {
        TRY_ABOUT(check_collider(skeleton, &def->colliders[i]), "collider %zu", i);
    }
    return TSP_OK;
}

tsp_result tsp_spring_create(tsp_skeleton *skeleton, const tsp_spring_def *def,
                             tsp_modifier **modifier, tsp_error *error) {
    TRY(REQUIRE_STAMP(error, def, spring_def));
    TRY(check_settings(&def->settings, error));
    TRY(pass_on(check_colliders(skeleton, def), error));
    spring_layout layout = {.centred = def->centre.index != 0,
                            .collider_count = (int32_t)def->collider_count};
    TRY(tspi_chain_find(skeleton->def.rig, def->root, def->end, def->tip, def->mutable_axes,
                        &layout.chain, error));
    if (layout.chain.turning == 0) {
        return FAIL(error, TSP_INVALID, "root is end, and there is no tip: nothing can swing");
    }
    for (size_t i = 0; i < def->collider_count; i++) {
        layout.collider_shapes[i] = def->colliders[i].shape;
    }
    set_coupling_and_rate(&layout, def->settings.stiffness);
    size_t floats = ROOT_FLOATS + (size_t)layout.chain.turning * BEAD_FLOATS +
                    def->collider_count * COLLIDER_FLOATS;
    size_t size = sizeof(spring_modifier) + floats * sizeof(float) +
                  def->collider_count * sizeof(tsp_spring_collider);
    tsp_modifier *made;
    TRY(tspi_modifier_add(skeleton, MODIFIER_SPRING, size, &layout, sizeof layout,
                          tsp_anchor_on_node(def->centre, tsp_v3(0, 0, 0)), &made, error));
    spring_modifier *spring = (spring_modifier *)made;
    spring->settings = def->settings;
    spring->layout = layout;
    spring->colliders = (tsp_spring_collider *)&spring->state[floats];
    for (size_t i = 0; i < def->collider_count; i++) {
        spring->colliders[i] = def->colliders[i];
    }
    return return_modifier(made, modifier);
}

tsp_result tsp_spring_set_settings(tsp_modifier *spring, const tsp_spring_settings *settings,
                                   tsp_error *error) {
    if (spring->kind != MODIFIER_SPRING) {
        return FAIL(error, TSP_INVALID, "the modifier is not a spring");
    }
    TRY(check_settings(settings, error));
    spring_modifier *chain = (spring_modifier *)spring;
    chain->settings = *settings;
    set_coupling_and_rate(&chain->layout, settings->stiffness);
    tspi_modifier_update_key(spring, &chain->layout, sizeof chain->layout);
    return TSP_OK;
}
