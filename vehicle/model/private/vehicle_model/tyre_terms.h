/* A tyre's numbers in the form that the kernel uses. Each struct of terms holds only floats, so
 * that a block can keep it as one row for each of them. */
#ifndef VEHICLE_TYRE_TERMS_H
#define VEHICLE_TYRE_TERMS_H

#include <stdbool.h>
#include <stdint.h>

/* What every tyre has. Forces are divided by the load. */
typedef struct tyre_terms {
    float mu, sliding_loss, slip_stiffness, cornering_stiffness, roundness;
    float load_sensitivity, stiffness_sensitivity;
    float nominal_load; /* N, or 0 for the wheel's load at rest */
    float forward_grip; /* the peak forwards ÷ the peak sideways */
    float camber_slip;  /* camber stiffness ÷ cornering stiffness */
    float peak_demand;  /* TMeasy: first slope · slip at the peak ÷ peak */
    float trail;        /* m, at the nominal load */
    float carcass;      /* m that the carcass gives sideways under a force of the nominal load */
} tyre_terms;

/* The Magic Formula's coefficients, with the scale factors and the pressure multiplied in, so that
 * PAC2002 and MF 6 share one set of equations. An array is a polynomial in the load's excess over
 * the nominal one, lowest power first. A name that ends in `camber` multiplies the camber, and one
 * that ends in `camber2` its square. */
typedef struct curve_terms {
    float shape, peak[2], peak_camber2;
    float curvature[3], asymmetry;
    float shift[2], lift[2]; /* the horizontal and the vertical shift */
} curve_terms;

/* How slip in the other direction weakens a force. */
typedef struct weight_terms {
    float slope, slope_camber2;
    float fade; /* of the slope, with the force's own slip */
    float shape, curvature[2], shift[2];
} weight_terms;

typedef struct formula_terms {
    float per_nominal_load;
    float version_6, weighted; /* flags: it is MF 6; slips combine by weights, not on an ellipse */
    float facing; /* −1 if it measures the slip angle the other way round, or else 1 */
    curve_terms forward, left;
    float slip_stiffness[2], slip_stiffness_exponent;
    float cornering_stiffness, cornering_camber, cornering_bend;
    float stiffest_load, stiffest_load_camber2; /* ÷ the nominal load */
    float asymmetry_camber, curvature_camber2;
    float shift_camber, lift_camber[2], camber_stiffness[2];

    weight_terms forward_weight, left_weight;
    float left_weight_centre;
    /* The sideways force that the slip ratio induces. */
    float induced[2], induced_camber, induced_fade, induced_shape, induced_slope;

    float trail[2], trail_camber, trail_camber2, trail_shape;
    float trail_slope[3], trail_slope_camber, trail_slope_abs_camber;
    float trail_curvature[3], trail_asymmetry, trail_asymmetry_camber;
    float trail_shift[2], trail_shift_camber[2];
    float residual[2], residual_camber[2], residual_camber2[2];
    float residual_slope, residual_slope_of_force;
    float arm, arm_of_force, arm_camber[2]; /* of the forward force */
} formula_terms;

#define TERMS_IN(type) (sizeof(type) / sizeof(float))

/* Which code gives a tyre's forces. */
typedef enum tyre_law {
    LAW_PARABOLA,
    LAW_TMEASY,
    LAW_FORMULA,
    LAW_HOOK
} tyre_law;

/* What the tyres of a block's vehicles have in common. It has no padding. */
typedef struct tyre_layout {
    uint32_t second;      /* a bit for each wheel that has the second tyre */
    uint8_t law[2];       /* of the first and the second tyre */
    bool aligns, relaxes; /* some tyre has an aligning moment; a relaxation length */
} tyre_layout;

/* The factor on friction, for floats and for SIMD lanes. `excess` is the temperature's distance
 * from the best one, in units of the temperature range. */
#define OFF_TEMPERATURE(excess) ((excess) * (excess) / (1 + (excess) * (excess)))
#define TREAD_GRIP(excess, temperature_loss, wear, worn_loss)                                      \
    ((1 - (temperature_loss)*OFF_TEMPERATURE(excess)) * (1 - (worn_loss) * (wear)))

/* K that a tread gains in a step, by backward Euler, for floats and for SIMD lanes. It is `excess`
 * K warmer than the air, takes `heat` W, and loses `cooling` W for each K. */
#define TREAD_WARMING(heat, excess, cooling, heat_capacity, seconds)                               \
    (((heat) - (cooling) * (excess)) * (seconds) / ((heat_capacity) + (cooling) * (seconds)))

#endif
