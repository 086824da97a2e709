/** @file
 *  The cameras that follow a car. They are updated in each frame, from its interpolated pose. */
#ifndef TRUESPIN_CAMERA_RIG_H
#define TRUESPIN_CAMERA_RIG_H

#include <truespin/chase.h>
#include <truespin/drawn_car.h>
#include <truespin/track.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The collision category of posts and tree trunks. The chase camera does not move in for them. */
#define TSP_THIN_OBSTACLE_CATEGORY 4U

/** Where the camera is. */
typedef enum tsp_camera_kind {
    TSP_CAMERA_CHASE,     /**< behind the car */
    TSP_CAMERA_COCKPIT,   /**< at the driver's eyes */
    TSP_CAMERA_BONNET,    /**< over the nose */
    TSP_CAMERA_TRACKSIDE, /**< standing by the road, and zooming as the car passes */
    TSP_CAMERA_OVERHEAD,  /**< high above */
    TSP_CAMERA_WHEEL,     /**< beside the car, to watch its wheels */
    TSP_CAMERA_COUNT      /**< how many there are */
} tsp_camera_kind;

/** The cameras of one player. All zeros is the chase camera. */
typedef struct tsp_camera_rig {
    int kind;    /**< setting: a tsp_camera_kind */
    float orbit; /**< setting: rad to the left by which the camera is turned around the car */
    const tsp_track
        *track;    /**< setting: trackside cameras line it; with NULL they wait ahead of the car */
    int last_kind; /**< `kind` in the last frame */
    tsp_chase chase; /**< the lagging motion of the chase and overhead cameras */
    /** Three smoothed values: X is how far the field of view is widened, Y is the unobstructed
     *  fraction of the distance from the car to the camera, and Z is the orbit angle. */
    tsp_follower smoothed;
    tsp_follower
        tilt;      /**< X goes from 0, for a level camera, to 1, for one that tilts with the car */
    tsp_vec3 post; /**< where the trackside camera stands without a track */
} tsp_camera_rig;

/** "chase", "cockpit" and so on; NULL past the last. */
TSP_API const char *tsp_camera_kind_name(int kind);

/** Moves the camera and returns this frame's view. Call it after tsp_scene_update(). Chasing runs
 * on the scene's time, but orbiting runs on `frame_seconds` of real time, so it works in a pause.
 */
TSP_API tsp_view tsp_camera_rig_follow(tsp_camera_rig *rig, const tsp_drawn_car *car,
                                       double frame_seconds);

/** The view from the nearest of a row of cameras along a track's barrier, zoomed so that a car of
 *  that length keeps its size. It has no state, so it suits a replay too. */
TSP_API tsp_view tsp_trackside_view(const tsp_track *track, tsp_vec3 target, float length);

#ifdef __cplusplus
}
#endif
#endif
