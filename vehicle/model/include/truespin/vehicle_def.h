/** @file
 *  What a vehicle is: plain data, part by part, as a car file holds it.
 *
 *  Places are in the vehicle's own frame: +Y up, +Z forward, +X left. The built-in vehicles have
 *  their origin on the ground, midway between the axles, when they are at rest. */
#ifndef TRUESPIN_VEHICLE_DEF_H
#define TRUESPIN_VEHICLE_DEF_H

#include <truespin/maths.h>
#include <truespin/result.h>
#include <truespin/tyre.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most axles on a vehicle, or on its trailer. */
#define TSP_MAX_AXLES 10
/** The most wheels on a vehicle, or on its trailer. */
#define TSP_MAX_WHEELS 20
/** The most boxes in a chassis' shape. */
#define TSP_MAX_CHASSIS_BOXES 4
/** The most numbers in a tsp_list. */
#define TSP_MAX_LIST 16

/** A short list of numbers. */
typedef struct tsp_list {
    int count;                  /**< up to TSP_MAX_LIST; only an axle's curves may be empty */
    float values[TSP_MAX_LIST]; /**< the first `count` are used */
} tsp_list;

/** A part of a chassis' shape. */
typedef struct tsp_chassis_box {
    tsp_vec3 size;   /**< m: width, height and length */
    tsp_vec3 centre; /**< m */
} tsp_chassis_box;

/** The one rigid body of a vehicle. */
typedef struct tsp_chassis_def {
    float mass;              /**< kg, wheels included */
    tsp_vec3 inertia;        /**< kg·m², in pitch, yaw and roll */
    tsp_vec3 centre_of_mass; /**< m */
    float friction;          /**< of the bodywork, as tsp_surface.friction */
    float restitution;       /**< 0 to 1: how much of a crash's speed comes back */
    int axle_count;          /**< how many of the definition's axles are used */
    int box_count;           /**< how many of `boxes` are used */
    tsp_chassis_box boxes[TSP_MAX_CHASSIS_BOXES]; /**< the shape that collides */
    const struct tsp_shape *shapes; /**< if not NULL, the built-in world uses these (see shape.h) in
                                       place of the boxes; not in car files */
    size_t shape_count;             /**< the length of `shapes` */
    float inertia_product; /**< kg·m², the sum of mass · y · z about the centre of mass. The model
                              applies it, so your engine's body needs only `inertia`. */
} tsp_chassis_def;

/** Each wheel. */
typedef struct tsp_wheel_def {
    float radius;    /**< m */
    float width;     /**< m */
    float inertia;   /**< kg·m², about the axle */
    bool gyroscopic; /**< whether the spinning wheels resist being turned, and so twist the chassis
                      */
} tsp_wheel_def;

/** Each wheel's spring and damper. */
typedef struct tsp_suspension_def {
    float stiffness;           /**< N/m; the spring is slack at full droop */
    float bump_damping;        /**< N·s/m, while compressing */
    float rebound_damping;     /**< N·s/m, while extending */
    float travel;              /**< m, from full droop to the bump stop */
    float bump_stop_stiffness; /**< N/m, past the travel */
} tsp_suspension_def;

/** A pair of wheels, or one on the centre line. List axles from front to back.
 *
 *  Each field from `wheel_width` on is off at 0; the manual's page on suspension explains them. A
 *  gain has three coefficients: of the bump, of its square and of its cube. The bump is the hub's
 *  rise in m from `design_travel`. */
typedef struct tsp_axle_def {
    float position;     /**< m, along Z */
    float height;       /**< m, the Y of the hubs at full droop */
    float track;        /**< m between the wheels' middles; 0 for a single wheel */
    float steer;        /**< its share of the steering: 1 at the front, 0 for none, or negative */
    float drive;        /**< its share of the drive, against the other axles'; 0 for none */
    bool handbrake;     /**< whether the handbrake acts on it */
    float anti_roll;    /**< N/m of difference in travel between its wheels */
    float camber_deg;   /**< negative with the wheels' tops leaning in */
    float toe_deg;      /**< positive with the wheels' fronts pointing in */
    float spring_scale; /**< a factor on its springs, dampers and bump stops */
    float radius_scale; /**< a factor on its wheels' radius */
    float grip_scale;   /**< a factor on its tyres' friction */

    float wheel_width;         /**< m, in place of the vehicle's `wheel.width` */
    float wheel_inertia;       /**< kg·m², in place of `wheel.inertia` */
    float stiffness;           /**< N/m, in place of `suspension.stiffness` times `spring_scale` */
    float bump_damping;        /**< N·s/m, likewise */
    float rebound_damping;     /**< N·s/m, likewise */
    float bump_stop_stiffness; /**< N/m, likewise */
    float travel;              /**< m, in place of `suspension.travel` */
    float preload;             /**< N that each spring gives at full droop */
    float anti_roll_damping;   /**< N·s/m of difference in speed between its wheels */

    tsp_list spring_travels; /**< m from full droop, rising: the points of a spring curve */
    tsp_list spring_forces;  /**< N at those points, in place of the stiffness */
    tsp_list damper_speeds;  /**< m/s, above 0 and rising: the points of a damper curve */
    tsp_list bump_forces;    /**< N at those speeds, in place of the bump damping */
    tsp_list rebound_forces; /**< N at those speeds, in place of the rebound damping */

    float roll_centre_height;   /**< m above the ground */
    float anti_dive_percent;    /**< of the dive or lift in braking that the linkage prevents */
    float anti_squat_percent;   /**< of the squat or lift under power that the linkage prevents */
    float caster_deg;           /**< of the steering axis; positive with its top leaning back */
    float side_compliance_deg;  /**< that a wheel steers away from each kN of side force */
    float brake_compliance_deg; /**< that a wheel toes in for each kN of braking force */
    bool solid;                 /**< whether one beam carries both wheels */

    float design_travel;       /**< m from full droop where the bump is 0; 0 for where it rests */
    tsp_vec3 toe_gain_deg;     /**< added to `toe_deg`: bump steer */
    tsp_vec3 camber_gain_deg;  /**< added to `camber_deg` */
    tsp_vec3 knuckle_gain_deg; /**< the knuckle's pitch; positive as in rolling forward */
    tsp_vec3 forward_gain;     /**< m that the hub moves forward */
    tsp_vec3 outward_gain;     /**< m that the hub moves outward */

    float unsprung_mass;         /**< kg at each wheel, which `chassis.mass` includes */
    float tyre_stiffness;        /**< N/m; the wheel's radius is then that under its load at rest */
    float tyre_damping;          /**< N·s/m */
    float overturning_stiffness; /**< N·m with which a tyre resists each radian of camber */
    bool second_tyre; /**< whether it has the definition's `second_tyre`, in place of `tyre` */
} tsp_axle_def;

/** What drives a vehicle. */
typedef enum tsp_engine_kind {
    TSP_ENGINE_NONE,       /**< it only rolls */
    TSP_ENGINE_COMBUSTION, /**< it idles, behind a clutch that works itself and never stalls it */
    TSP_ENGINE_ELECTRIC    /**< it pulls from rest */
} tsp_engine_kind;

/** The engine. Its figures are net of losses on the way to the wheels. */
typedef struct tsp_engine_def {
    tsp_engine_kind kind;  /**< what it is */
    float max_torque;      /**< N·m */
    float max_power;       /**< W; the torque is cut to keep within it */
    tsp_list torque_curve; /**< shares of `max_torque`, evenly spaced from 0 to `max_rpm` */
    float inertia;         /**< kg·m² */
    float idle_rpm;        /**< of a combustion engine */
    float max_rpm;         /**< where the limiter holds it */
    float braking_torque;  /**< N·m at `max_rpm` with the throttle shut; none at idle */
} tsp_engine_def;

/** The clutch of a combustion engine. */
typedef struct tsp_clutch_def {
    float max_torque; /**< N·m, before it slips */
    float launch_rpm; /**< what it lets the engine reach when moving off at full throttle */
} tsp_clutch_def;

/** The gearbox. tsp_controls says whether it shifts by itself. */
typedef struct tsp_gearbox_def {
    tsp_list ratios;      /**< engine turns for one of the gearbox's, first gear first */
    float reverse_ratio;  /**< the same, above 0 */
    float final_drive;    /**< gearbox turns for one of the wheels' */
    float shift_time;     /**< s without drive in a shift */
    float shift_up_rpm;   /**< where it shifts up at full throttle; earlier with less */
    float shift_down_rpm; /**< where it shifts down with the throttle shut; later with more */
} tsp_gearbox_def;

/** How a differential shares torque. */
typedef enum tsp_differential {
    TSP_DIFFERENTIAL_OPEN,         /**< in fixed shares, whatever the speeds */
    TSP_DIFFERENTIAL_LIMITED_SLIP, /**< it resists a difference in speed, up to a torque */
    TSP_DIFFERENTIAL_LOCKED        /**< both sides turn as one */
} tsp_differential;

/** The differentials. */
typedef struct tsp_differential_def {
    tsp_differential axle;   /**< between the wheels of each driven axle */
    tsp_differential centre; /**< between driven axles */
    float preload;           /**< N·m that a limited-slip one always resists */
    float locking;           /**< 0 to 1: the share of its input that it resists besides */
} tsp_differential_def;

/** The brakes. */
typedef struct tsp_brakes_def {
    float torque;           /**< N·m, of all wheels together */
    float bias;             /**< 0 to 1: the share of the axles ahead of the centre of mass */
    float handbrake_torque; /**< N·m, at each wheel that has the handbrake */
} tsp_brakes_def;

/** The steering. */
typedef struct tsp_steering_def {
    float lock_deg;  /**< the angle, at full lock, of a wheel midway along a steered axle */
    float ackermann; /**< 1 aims all wheels round one centre; 0 keeps them parallel */
    float time;      /**< s from straight ahead to full lock; 0 for at once */
    float limit_g;   /**< at speed, the lock shrinks to ask for this much cornering; 0 for off */
    float trail;     /**< m, of the contact behind the steering axis, for force feedback */
    float slip_deg;  /**< of lock on top of that for `limit_g`, to make up for understeer */
} tsp_steering_def;

/** Driving aids. */
typedef struct tsp_assist_def {
    bool abs;       /**< keeps braked wheels turning */
    bool traction;  /**< eases the throttle to keep driven wheels from spinning */
    bool stability; /**< brakes single wheels to keep the vehicle from spinning */
    float slip;     /**< the slip ratio that the first two allow */
} tsp_assist_def;

/** Aids that no real vehicle has. Each is off at 0. */
typedef struct tsp_arcade_def {
    float countersteer;   /**< 0 to 1: the share of a slide's angle that the steering follows */
    float drift_deg;      /**< the angle of the drift that is held when steering fully into it */
    float drift_strength; /**< rad/s² of yaw with which it is held, at most */
    float air_control;   /**< rad/s² with which it levels itself and obeys the driver in the air */
    float self_righting; /**< s that it lies overturned before it rolls back on to its wheels */
} tsp_arcade_def;

/** A jump at tsp_controls.hop. A drift with that held builds a charge, which its release turns into
 *  a boost. */
typedef struct tsp_hop_def {
    float speed;          /**< m/s at which it leaves the ground; 0 for no hop */
    float charge_time;    /**< s of drifting for a full charge */
    float boost_force;    /**< N */
    float boost_duration; /**< s, after a full charge */
} tsp_hop_def;

/** The air. */
typedef struct tsp_aero_def {
    float drag_area;      /**< m², the drag coefficient times the frontal area */
    float downforce_area; /**< m², the same for downforce; negative for lift */
    float centre;         /**< m, along Z, where the downforce acts */
    float air_density;    /**< kg/m³ */
} tsp_aero_def;

/** A push from behind, at tsp_controls.boost. */
typedef struct tsp_boost_def {
    float force;    /**< N */
    float duration; /**< s that a full charge lasts */
    float recharge; /**< s from empty to full */
} tsp_boost_def;

/** The rider of a two-wheeler, who balances it and leans it into turns. */
typedef struct tsp_lean_def {
    bool enabled;  /**< whether there is one */
    float max_deg; /**< the most lean; at speed, full lock asks for this */
    float time;    /**< s that leaning lags the turn */
} tsp_lean_def;

/** Tracks, which tie the wheels of each side together and steer by their speeds. */
typedef struct tsp_tracks_def {
    bool enabled;       /**< whether it has them */
    float turn_rate;    /**< rad/s of yaw that full lock asks for */
    float steer_torque; /**< N·m, the most that steering moves from one track to the other */
} tsp_tracks_def;

/** The fuel of a combustion engine. It weighs on the vehicle, besides `chassis.mass`, and the
 *  engine stops when it is gone. */
typedef struct tsp_fuel_def {
    float mass;        /**< kg at the start; 0 for an engine that needs none */
    float consumption; /**< kg for each kWh of work: about 0.28 for petrol, and 0.22 for diesel */
    tsp_vec3 tank;     /**< m, where the fuel's weight acts */
} tsp_fuel_def;

/** The turbo of a combustion engine. The engine's figures are those at full pressure. */
typedef struct tsp_turbo_def {
    float share;    /**< 0 to 0.9: the share of the torque that needs pressure; 0 for no turbo */
    float lag;      /**< s in which the pressure closes 63% of its gap */
    float full_rpm; /**< from where full throttle gives full pressure */
} tsp_turbo_def;

/** A torque converter, which a combustion engine drives in place of its clutch. */
typedef struct tsp_converter_def {
    float stall_rpm;    /**< of the engine at full throttle with the wheels held; 0 for none */
    float torque_ratio; /**< by which it multiplies the torque then; under 1 counts as 1 */
    float lock_up_rpm;  /**< of its output, from which the clutch bridges it; 0 for never */
} tsp_converter_def;

/** What a vehicle loses in the core of another's wake. Every vehicle with drag leaves one. */
typedef struct tsp_slipstream_def {
    float drag;      /**< 0 to 1: the share of its drag */
    float downforce; /**< 0 to 1: the share of its downforce */
} tsp_slipstream_def;

/** How one vehicle pulls another. */
typedef enum tsp_hitch_kind {
    TSP_HITCH_NONE, /**< it does not */
    TSP_HITCH_BALL, /**< the two share a point, and turn about it within limits */
    TSP_HITCH_CHAIN /**< the two points stay within a length of each other */
} tsp_hitch_kind;

/** A coupling. */
typedef struct tsp_hitch_def {
    tsp_hitch_kind kind;    /**< what it is */
    tsp_vec3 point;         /**< m, on the vehicle that pulls */
    tsp_vec3 trailer_point; /**< m, on the one that is pulled, in its own frame */
    float yaw_limit_deg;    /**< of a ball, each way */
    float pitch_limit_deg;  /**< of a ball, each way */
    float roll_limit_deg;   /**< of a ball, each way */
    float length;           /**< m, of a chain */
} tsp_hitch_def;

/** What a vehicle tows: a trailer, or a car on a chain. It has no drive, brakes when the vehicle
 *  does, and steers towards the hitch with any axles that steer. */
typedef struct tsp_trailer_def {
    tsp_chassis_def chassis;           /**< its body */
    tsp_axle_def axles[TSP_MAX_AXLES]; /**< its axles */
    tsp_wheel_def wheel;               /**< its wheels */
    tsp_suspension_def suspension;     /**< its springs */
    tsp_tyre_def tyre;                 /**< its tyres */
    tsp_brakes_def brakes;             /**< its brakes */
    tsp_steering_def steering;         /**< its steering */
    tsp_aero_def aero;                 /**< its drag */
    tsp_tyre_def second_tyre;          /**< the tyres of the axles that ask for them */
} tsp_trailer_def;

/** A whole vehicle. Start from a built-in one. */
typedef struct tsp_vehicle_def {
    tsp_stamp stamp;                   /**< see tsp_stamp */
    tsp_chassis_def chassis;           /**< the body */
    tsp_axle_def axles[TSP_MAX_AXLES]; /**< front first; `chassis.axle_count` are used */
    tsp_wheel_def wheel;               /**< the wheels */
    tsp_suspension_def suspension;     /**< the springs and dampers */
    tsp_tyre_def tyre;                 /**< the tyres */
    tsp_engine_def engine;             /**< the engine */
    tsp_clutch_def clutch;             /**< the clutch */
    tsp_gearbox_def gearbox;           /**< the gearbox */
    tsp_differential_def differential; /**< the differentials */
    tsp_brakes_def brakes;             /**< the brakes */
    tsp_steering_def steering;         /**< the steering */
    tsp_assist_def assist;             /**< the driving aids */
    tsp_aero_def aero;                 /**< drag and downforce */
    tsp_boost_def boost;               /**< the boost */
    tsp_lean_def lean;                 /**< for two-wheelers */
    tsp_tracks_def tracks;             /**< for tracked vehicles */
    tsp_hitch_def hitch;               /**< how `trailer` is towed, if it is */
    tsp_trailer_def trailer;           /**< ignored with TSP_HITCH_NONE */
    tsp_fuel_def fuel;                 /**< the fuel */
    tsp_turbo_def turbo;               /**< the turbo */
    tsp_converter_def converter;       /**< the torque converter */
    tsp_slipstream_def slipstream;     /**< what it gains and loses behind another vehicle */
    tsp_tyre_def second_tyre;          /**< the tyres of the axles that ask for them */
    tsp_arcade_def arcade;             /**< the aids for games */
    tsp_hop_def hop;                   /**< the hop and its drift boost */
} tsp_vehicle_def;

/** @name Making definitions
 *  @{ */

/** The van. Its unused axles, boxes and trailer hold legal values, as those of all built-ins do. */
TSP_API tsp_vehicle_def tsp_default_vehicle_def(void);

/** The name of a built-in vehicle, from 0, or NULL past the last: "reference", "van", "sports",
 *  "rally", "trailer-truck", "tow-truck", "motorcycle", "tank", "kart", "drift" and "gt". */
TSP_API const char *tsp_builtin_vehicle_name(size_t index);

/** The built-in vehicle with that name, in any letter case, or TSP_NOT_FOUND. */
TSP_API tsp_result tsp_builtin_vehicle(const char *name, tsp_vehicle_def *def, tsp_error *error);

/** Says whether a definition makes sense. The message begins with the field's name. */
TSP_API tsp_result tsp_vehicle_def_check(const tsp_vehicle_def *def, tsp_error *error);

/** An engine's torque in N·m at full throttle and that many turns a minute: its curve, cut to keep
 *  within its power. */
TSP_API float tsp_engine_torque(const tsp_engine_def *engine, float rpm);

/** Chooses the springs, dampers and bump stops that give a ride of `frequency` Hz with that damping
 *  ratio. Set each axle's `height` to where its hubs should rest first: this lowers it by the sag.
 *  The trailer is left alone. */
TSP_API void tsp_vehicle_def_fit_springs(tsp_vehicle_def *def, float frequency,
                                         float damping_ratio);

/** Makes a vehicle and its trailer `size` times as long and `mass` times as heavy. It keeps its
 *  accelerations, and its speeds grow with the square root of `size`. `chassis.shapes` are yours
 *  to scale. */
TSP_API void tsp_vehicle_def_scale(tsp_vehicle_def *def, float size, float mass);

/** The trailer of a definition, as a vehicle of its own for tsp_vehicle_hitch(). */
TSP_API tsp_vehicle_def tsp_vehicle_def_trailer(const tsp_vehicle_def *def);

/** A wheel that was placed in an editor, or found in a model. */
typedef struct tsp_placed_wheel {
    tsp_vec3 centre; /**< m, at rest, in a frame that has the vehicle's axes and any origin */
    float radius;    /**< m; 0 keeps the definition's */
    int index;       /**< is given its number on the vehicle */
} tsp_placed_wheel;

/** Moves a definition's axles to these wheels, which may be in any order, and stretches its centre
 *  of mass, inertia, boxes and hitch with the track and the wheelbase. The definition must rest
 *  with its origin on the ground, as the built-in ones do. `origin` receives where that is in the
 *  wheels' frame. Fails with TSP_INVALID for another number of wheels than the definition has. */
TSP_API tsp_result tsp_vehicle_def_fit_wheels(tsp_vehicle_def *def, tsp_placed_wheel *wheels,
                                              int count, tsp_vec3 *origin, tsp_error *error);

/** @}
 *  @name The fields, for files and editors
 *  @{ */

/** The C type of a field. */
typedef enum tsp_field_type {
    TSP_FIELD_FLOAT,  /**< float */
    TSP_FIELD_INT,    /**< int */
    TSP_FIELD_BOOL,   /**< bool; "on" or "off" in a file */
    TSP_FIELD_CHOICE, /**< an enum, the size of an int */
    TSP_FIELD_VEC3,   /**< tsp_vec3 */
    TSP_FIELD_LIST,   /**< tsp_list */
    TSP_FIELD_TEXT    /**< char[TSP_MAX_TYRE_FILE] */
} tsp_field_type;

/** One field of a definition. Its name is the section, a dot and the key. */
typedef struct tsp_field {
    char section[32];           /**< such as "chassis", "axle0" or "trailer_tyre" */
    const char *key;            /**< such as "mass" */
    const char *comment;        /**< its unit and meaning; may be empty */
    tsp_field_type type;        /**< what lies at `offset` */
    size_t offset;              /**< bytes from the start of the definition */
    float low;                  /**< the least legal value of each number in it */
    float high;                 /**< the greatest */
    const char *const *choices; /**< a choice's names, by value, then NULL */
    bool used; /**< false if this definition ignores it: a spare axle, a trailer without a hitch */
} tsp_field;

/** Describes a field of tsp_vehicle_def, from 0, section by section. Returns false past the last.
 *  Only `used` depends on `def`. */
TSP_API bool tsp_vehicle_field(const tsp_vehicle_def *def, size_t index, tsp_field *found);

/** The same for tsp_magic_formula. The keys are those of a .tir file, in lower case. */
TSP_API bool tsp_magic_formula_field(size_t index, tsp_field *found);

/** @} */

#ifdef __cplusplus
}
#endif
#endif
