/** @file
 *  A tuning panel: a slider for each field of a car that acts while it drives, live plots of each
 *  wheel's slip, load and travel, and saving to the car file.
 *
 *  F2 opens it. Drag a slider, or choose one with Page Up and Page Down and move it with [ and ].
 *  Home and End change the section, and F5 saves. It uses no key that drives. */
#ifndef TRUESPIN_TUNER_H
#define TRUESPIN_TUNER_H

#include <truespin/drawn_car.h>
#include <truespin/loop.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How many readings each plot holds. */
#define TSP_TUNER_POINTS 240
/** The room for the fields of one section. */
#define TSP_TUNER_FIELDS 128

/** A tuning panel. All zeros is a closed one. */
typedef struct tsp_tuner {
    bool open;        /**< setting: it is shown, and reads the input */
    const char *path; /**< setting: where it saves; NULL for the car's own file, or else a new one
                         named after the car */
    char
        section[32]; /**< setting: the section of the car file that is shown; "" for "suspension" */
    int chosen;      /**< the index of the highlighted slider */
    int scroll;      /**< the index of the first slider that is shown */
    bool dragging;   /**< the mouse holds that slider */
    bool reshaped;   /**< a size has changed, and the car's look is yet to follow */

    const tsp_vehicle *vehicle;    /**< the one that was last tuned */
    tsp_vehicle_def saved;         /**< its definition before that, or when it was last saved */
    char file[TSP_MAX_MODEL_PATH]; /**< where it is saved without a `path`; "" until then */
    tsp_vehicle_def
        first; /**< its definition when the panel opened, which sets each slider's range */
    tsp_field fields[TSP_TUNER_FIELDS]; /**< of the section that is shown */
    float reaches[TSP_TUNER_FIELDS];    /**< how far from 0 the sliders of each go */
    int field_count;                    /**< the length of both; 0 while the panel is closed */
    float plots[TSP_TUNER_POINTS][4]
               [TSP_MAX_WHEELS]; /**< a ring of slip ratios, slip angles, loads and travels */
    size_t plotted;              /**< points so far */
    double plotted_at;           /**< s of world time, of the last of them */
} tsp_tuner;

/** Reads the input, changes the car, and extends the plots. Call it in each frame, outside ticks. A
 *  value or a file that is refused is shown as the loop's notice. */
TSP_API void tsp_tuner_update(tsp_tuner *tuner, tsp_loop *loop, tsp_drawn_car *car);

/** Draws the panel if it is open. */
TSP_API void tsp_tuner_draw(const tsp_tuner *tuner, tsp_renderer *renderer,
                            const tsp_drawn_car *car);

#ifdef __cplusplus
}
#endif
#endif
