/** @file
 *  A car's appearance, or look: its imported model, or else the built-in body that suits its
 *  definition. A look is drawn on scene nodes, so it works for both a live vehicle and a replay. */
#ifndef TRUESPIN_CAR_LOOK_H
#define TRUESPIN_CAR_LOOK_H

#include <truespin/car_file.h>
#include <truespin/draw.h>
#include <truespin/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How many links a tow chain is drawn with. */
#define TSP_CHAIN_LINKS 5

/** A look. */
typedef struct tsp_car_look tsp_car_look;

/** What tells a car from others like it. */
typedef struct tsp_livery {
    unsigned paint; /**< an sRGB code, or 0 for the body's own colour */
    int number;     /**< its racing number, or 0 for none */
} tsp_livery;

/** The settings of a look. */
typedef struct tsp_car_look_def {
    tsp_stamp stamp;        /**< see tsp_stamp */
    tsp_host host;          /**< memory and warnings */
    tsp_renderer *renderer; /**< with NULL, the look has fittings but no meshes */
    const tsp_car *car;     /**< what it shows; copied */
    tsp_livery livery;      /**< none by default */
    tsp_car_look
        *share; /**< NULL, or the look of an identical car, whose model is not loaded again */
    tsp_file_hook *on_file; /**< is told of each file of the model; or NULL */
} tsp_car_look_def;

/** Positions on a body, in m, in the chassis' frame. Of a symmetric pair, the left one is given. */
typedef struct tsp_car_fittings {
    tsp_vec3 eye;          /**< the driver's; over the roof if there is no cabin to look out of */
    tsp_vec3 seat;         /**< the driver's hips */
    tsp_vec3 steering;     /**< the middle of the steering wheel or the handlebars */
    float steering_radius; /**< to the driver's hands; 0 if no driver shows */
    bool handlebars;       /**< it has those, not a steering wheel */
    tsp_vec3 headlamp;     /**< its middle */
    tsp_vec3 tail_lamp;    /**< its middle */
    tsp_vec3 exhaust;      /**< the end of the pipe */
    tsp_vec3 aerial;       /**< the base of the antenna */
} tsp_car_fittings;

/** The nodes of a vehicle or a trailer. */
typedef struct tsp_unit_nodes {
    tsp_node_id chassis;                    /**< its body */
    tsp_wheel_nodes wheels[TSP_MAX_WHEELS]; /**< by number */
} tsp_unit_nodes;

/** The scene nodes that a look is drawn on. Parts whose node is TSP_NO_NODE are not drawn. */
typedef struct tsp_car_nodes {
    tsp_unit_nodes units[2]; /**< the vehicle and its trailer */
    tsp_node_id steering; /**< the steering wheel, which lies in its XY plane and turns about Z */
} tsp_car_nodes;

/** How a look is drawn. All zeros is the solid car in this frame, with its lamps off. */
typedef struct tsp_car_draw_options {
    float headlamps; /**< 0 to 1 */
    float brake;     /**< 0 to 1 */
    tsp_color ghost; /**< with an opacity above 0, the tint of a see-through car */
    bool frozen;     /**< use the pose at `fraction` of the last tick, not this frame's */
    float fraction;  /**< 0 to 1 */
} tsp_car_draw_options;

/** The default settings, with no renderer and no car yet. */
TSP_API tsp_car_look_def tsp_default_car_look_def(void);

/** Creates a look. It reads the car's model, if it has one. */
TSP_API tsp_result tsp_car_look_create(const tsp_car_look_def *def, tsp_car_look **look,
                                       tsp_error *error);

/** Frees a look, once no other car shares it. Does nothing for NULL. */
TSP_API void tsp_car_look_destroy(tsp_car_look *look);

/** The positions of the seat, the lamps and other fittings, scaled to this car. */
TSP_API const tsp_car_fittings *tsp_car_look_fittings(const tsp_car_look *look);

/** The bounding box of a chassis, extended down to the ground. */
TSP_API tsp_bounds tsp_car_look_bounds(const tsp_chassis_def *chassis);

/** The nodes of a vehicle and its trailer. `steering` is left as TSP_NO_NODE. */
TSP_API tsp_car_nodes tsp_car_nodes_of(const tsp_vehicle *vehicle);

/** Computes the matrix of each link of the tow chain, from those of the two chassis. */
TSP_API tsp_result tsp_car_look_lay_chain(const tsp_car_look *look, const tsp_mat4 *towing,
                                          const tsp_mat4 *towed, tsp_mat4 links[TSP_CHAIN_LINKS]);

/** Queues the car, with its lamps and the blur of its wheels. */
TSP_API void tsp_car_look_draw(const tsp_car_look *look, const tsp_scene *scene,
                               const tsp_frame *frame, const tsp_car_nodes *nodes,
                               tsp_car_draw_options options);

#ifdef __cplusplus
}
#endif
#endif
