/** @file
 *  A car in a game: its vehicle, its look, its driver, and the readings of its dials. */
#ifndef TRUESPIN_DRAWN_CAR_H
#define TRUESPIN_DRAWN_CAR_H

#include <truespin/car_look.h>
#include <truespin/property.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What a tsp_surface's tag means to effects and sound. A track's parts agree with it. */
typedef enum tsp_surface_kind {
    TSP_SURFACE_PAVED, /**< tyres squeal, smoke and leave black marks; so do the tags 2 and 3 */
    TSP_SURFACE_LOOSE  /**< they rumble, throw dust and leave ruts; so do the tags from 4 */
} tsp_surface_kind;

/** Readings that are set in each tick and interpolated, so that they stay in step with the picture.
 */
typedef enum tsp_dial {
    TSP_DIAL_SPEED,    /**< m/s, never negative */
    TSP_DIAL_RPM,      /**< of the engine */
    TSP_DIAL_THROTTLE, /**< 0 to 1 */
    TSP_DIAL_BRAKE,    /**< the brake lamps, 0 to 1 */
    TSP_DIAL_BOOST,    /**< 1 while the boost is firing */
    TSP_DIAL_CHARGE,   /**< the boost's remaining charge */
    TSP_DIAL_SQUEAL,   /**< m/s, the highest sliding speed of any tyre on paved ground */
    TSP_DIAL_LOOSE,    /**< the fraction of the wheels that are on loose ground */
    TSP_DIAL_GEAR,     /**< not interpolated */
    TSP_DIAL_COUNT     /**< how many there are */
} tsp_dial;

/** A drawn car. Read any field, and change `name` as you like. */
typedef struct tsp_drawn_car {
    char name[24];                   /**< in the standings */
    char source[TSP_MAX_MODEL_PATH]; /**< the name or path that it was loaded from, or "" */
    uint64_t modified;               /**< that file's modification time, when last checked */
    tsp_car file;                    /**< what it was made from */
    tsp_livery livery;               /**< as it was given */
    tsp_renderer *renderer;          /**< may be NULL */
    tsp_world *world;                /**< that it is in */
    tsp_scene *scene;                /**< the world's */
    tsp_vehicle *vehicle;            /**< it belongs to the drawn car */
    tsp_car_look *look;              /**< likewise */
    tsp_car_nodes nodes;             /**< that the look is drawn on */
    struct tsp_crew *crew; /**< the driver, antenna and mud flaps of a built-in body, or NULL */
    tsp_bounds bounds;     /**< of the chassis, with any trailer straight behind it */
    tsp_property_id dials[TSP_DIAL_COUNT]; /**< by tsp_dial */
} tsp_drawn_car;

/** Creates a vehicle with that look, and places it. The world must have a scene. */
TSP_API tsp_result tsp_drawn_car_create(tsp_world *world, const tsp_car_look_def *def,
                                        tsp_placement placement, tsp_drawn_car **car,
                                        tsp_error *error);

/** The same for a vehicle that exists, such as one that a snapshot has brought. It then belongs to
 *  the drawn car. */
TSP_API tsp_result tsp_drawn_car_adopt(tsp_world *world, const tsp_car_look_def *def,
                                       tsp_vehicle *vehicle, tsp_drawn_car **car, tsp_error *error);

/** As tsp_drawn_car_create(), for a built-in car's name, a car file or a model, as tsp_car_load()
 * reads them. `def` may be NULL, for the defaults with the world's host. `paint` may be 0. */
TSP_API tsp_result tsp_drawn_car_load(tsp_world *world, tsp_renderer *renderer, const char *source,
                                      const tsp_car_def *def, unsigned paint,
                                      tsp_placement placement, tsp_drawn_car **car,
                                      tsp_error *error);

/** Gives the vehicle another definition as it drives, as tsp_vehicle_set_def() does, and a look to
 *  match. */
TSP_API tsp_result tsp_drawn_car_change(tsp_drawn_car *car, const tsp_car *file, tsp_error *error);

/** Frees a car and its vehicle, before its world. Does nothing for NULL. */
TSP_API void tsp_drawn_car_destroy(tsp_drawn_car *car);

/** Whether the car's file has been modified since it was loaded or last checked. */
TSP_API bool tsp_drawn_car_file_changed(tsp_drawn_car *car);

/** The car's current position, heading and speed. */
TSP_API tsp_placement tsp_drawn_car_placement(const tsp_drawn_car *car);

/** Sets the dials and the steering wheel. Call it in the scene's tick, after the world's. */
TSP_API void tsp_drawn_car_tick(tsp_drawn_car *car);

/** Poses the crew, after tsp_scene_update(). `first_person` hides the driver's head, so that a
 *  camera can be there. */
TSP_API tsp_result tsp_drawn_car_update(tsp_drawn_car *car, bool first_person);

/** A dial's interpolated reading in this frame. */
TSP_API float tsp_drawn_car_dial(const tsp_drawn_car *car, tsp_dial dial);

/** Queues the car and its crew. `headlamps` is their brightness, from 0 to 1. */
TSP_API void tsp_drawn_car_draw(const tsp_drawn_car *car, const tsp_frame *frame, float headlamps);

#ifdef __cplusplus
}
#endif
#endif
