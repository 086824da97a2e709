/** @file
 *  Tracks: a centre line with widths becomes a road with kerbs, verges, barriers, a grid and gates.
 *  Or it is laid on your own ground, and then adds only the grid and the gates.
 *
 *  A distance is in m along the centre line from the start line. An offset is in m to the left of
 *  the centre line. Widths and offsets are measured level, as on a map. */
#ifndef TRUESPIN_TRACK_H
#define TRUESPIN_TRACK_H

#include <truespin/ground.h>
#include <truespin/mesh.h>
#include <truespin/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most points that a track or a racing line is made from. */
#define TSP_MAX_TRACK_POINTS 1000000
/** The most stations of a track. It has three for each road width of its length. */
#define TSP_MAX_TRACK_STATIONS 100000
/** The farthest that a track goes from the origin, in m, once it has been moved there. */
#define TSP_MAX_TRACK_REACH 4e5
/** The narrowest road, in m. */
#define TSP_MIN_TRACK_WIDTH 0.2
/** The widest road, in m. */
#define TSP_MAX_TRACK_WIDTH 1000.0
/** The steepest banking, in rad. */
#define TSP_MAX_BANKING 1.0
/** The points of a finished track are whole multiples of this, in m or rad. */
#define TSP_TRACK_RESOLUTION (1.0 / 4096)
/** How many sectors a lap has. They are equally long, and each ends in a gate. */
#define TSP_SECTORS 3

/** The sides of a road, as indices. */
typedef enum tsp_side {
    TSP_LEFT, /**< as seen by a driver */
    TSP_RIGHT /**< likewise */
} tsp_side;

/** What a track is made of. It is the `tag` of each surface. */
typedef enum tsp_track_part {
    TSP_TRACK_ROAD,      /**< asphalt */
    TSP_TRACK_VERGE,     /**< grass */
    TSP_TRACK_KERB,      /**< between the two */
    TSP_TRACK_BARRIER,   /**< the wall outside the verge */
    TSP_TRACK_PART_COUNT /**< how many there are */
} tsp_track_part;

/** Whether a track is a circuit. */
typedef enum tsp_track_shape {
    TSP_TRACK_GUESS,  /**< a circuit if its ends are about as close together as its other points */
    TSP_TRACK_CLOSED, /**< the last point leads to the first */
    TSP_TRACK_OPEN    /**< a stage, with a straight added at each end for the grid and to stop on */
} tsp_track_shape;

/** A point of a centre line. */
typedef struct tsp_track_point {
    tsp_dvec3 centre; /**< m */
    float width[2];   /**< m from there to each edge, by tsp_side */
    float banking;    /**< rad; positive with the left edge higher */
} tsp_track_point;

/** Your own triangles to race on. The fields are as in tsp_ground_def, and the arrays are copied.
 */
typedef struct tsp_track_ground {
    tsp_ground_mesh mesh;        /**< in the frame of the track's points */
    const tsp_surface *surfaces; /**< NULL for dry asphalt alone */
    size_t surface_count;        /**< the length of `surfaces` */
    const uint8_t *surface_of;   /**< an index in `surfaces` for each triangle, or NULL */
} tsp_track_ground;

/** The settings of a track. */
typedef struct tsp_track_def {
    tsp_stamp stamp;               /**< see tsp_stamp */
    tsp_host host;                 /**< gives memory */
    const tsp_track_point *points; /**< in driving order, from the start line; a smooth curve is
                                        laid through them. The built-in circuit by default */
    size_t point_count;            /**< 2 to TSP_MAX_TRACK_POINTS */
    tsp_track_shape shape;         /**< TSP_TRACK_GUESS by default */
    double scale;                  /**< multiplies all lengths; 1 by default */
    float verge; /**< from the road to a barrier, in road widths, 0.1 to 5; 0.7 by default. It is
                      less where there is no room */
    bool laid;   /**< the points come from a finished track's `def`, so they are used unchanged */
    tsp_surface surfaces[TSP_TRACK_PART_COUNT]; /**< by tsp_track_part */
    tsp_track_ground ground; /**< none by default. With one, no road or barrier is made; heights,
                                  banking, grip and obstacles are measured on it */
} tsp_track_def;

/** A cross-section of a track. */
typedef struct tsp_station {
    tsp_vec3 centre;  /**< m */
    tsp_vec3 forward; /**< level, of length 1 */
    tsp_vec3 left;    /**< from the centre to the point at an offset of 1 m, along the banking */
    float width[2];   /**< m from the centre to each edge of the road, by tsp_side. On your own
                           ground it stops at obstacles, and is negative if the road is all to one
                         side */
    float barrier[2]; /**< m from the centre to each barrier */
    float curvature;  /**< 1/m, positive to the left */
    float grip;       /**< of your own ground at its most slippery, up to 1; otherwise 1 */
    bool bridge;      /**< another part of the track passes under it */
} tsp_station;

/** One side of a station of a generated track, from the road outwards. */
typedef struct tsp_roadside {
    tsp_vec3 edge; /**< m, where the road meets the kerb */
    tsp_vec3 kerb; /**< m, where the kerb meets the verge */
    tsp_vec3 foot; /**< m, where the verge meets the barrier */
    tsp_vec3 top;  /**< m, of the barrier */
} tsp_roadside;

/** A track. Read its fields, and change none. Where it crosses itself, one road is raised into a
 *  bridge. If it starts over 10 km from the origin, as on a map grid, it is moved there. */
typedef struct tsp_track {
    tsp_track_def def;           /**< makes this track again, bit for bit */
    const tsp_station *stations; /**< evenly spaced */
    size_t station_count;        /**< the length of `stations` */
    size_t start;                /**< the station on the start line */
    bool closed;                 /**< whether it is a circuit */
    double length;               /**< m of a lap, or from the start to the finish */
    double run_up;               /**< m of road before an open track's start, or else `length` */
    double run_off;              /**< m of road after its finish, likewise */
    double spacing;              /**< m between stations */
    float width;                 /**< m, the road's mean */
    tsp_bounds bounds;           /**< of everything between the barriers */
    double scale;                /**< a point p of the definition is now at p · scale − origin */
    tsp_dvec3 origin;            /**< m */
} tsp_track;

/** Where a point is on a track. */
typedef struct tsp_track_spot {
    double distance; /**< m; on a circuit it runs on from lap to lap */
    float offset;    /**< m */
    float height;    /**< m over the road */
    bool on_road;    /**< between the road's edges */
    bool inside;     /**< between the barriers, and neither under the road nor far over it */
} tsp_track_spot;

/** The built-in circuit: 1.9 km, with hills and a banked bend. */
TSP_API tsp_track_def tsp_default_track_def(void);

/** Lays out a track. `def` may be NULL, for the built-in circuit. */
TSP_API tsp_result tsp_track_create(const tsp_track_def *def, tsp_track **track, tsp_error *error);

/** Frees a track. Does nothing for NULL. */
TSP_API void tsp_track_destroy(tsp_track *track);

/** Says whether a point can be part of a track of that scale. */
TSP_API tsp_result tsp_track_point_check(const tsp_track_point *point, double scale,
                                         tsp_error *error);

/** Makes the road, kerbs, verges and barriers, or else your own triangles, one ground of a world.
 * `ground` may be NULL. */
TSP_API tsp_result tsp_track_add_ground(const tsp_track *track, tsp_world *world,
                                        tsp_body_id *ground, tsp_error *error);

/** The same triangles, the paint, the gates and the land, with vertex colours, for drawing. The
 *  mesh is made by the first call, and belongs to the track. Your own ground is coloured by its
 * grip. */
TSP_API tsp_result tsp_track_mesh(tsp_track *track, tsp_mesh *mesh, tsp_error *error);

/** The corners of the ground's triangles on one side of a station, to draw them your own way. A
 *  number past either end wraps round a circuit, and gives the end of an open track. */
TSP_API tsp_roadside tsp_track_roadside(const tsp_track *track, long station, tsp_side side);

/** The point of the surface at a distance and an offset, and the heading of the road there. */
TSP_API tsp_placement tsp_track_place(const tsp_track *track, double distance, float offset);

/** The distance of a box of the grid, from 0 for pole position, and its offset. */
TSP_API tsp_track_spot tsp_track_grid(const tsp_track *track, int box);

/** Finds a point by following the road from the distance `near`, so that it stays on its own
 *  branch of a crossing. With a `near` that is not finite it searches the whole first lap. */
TSP_API tsp_track_spot tsp_track_locate(const tsp_track *track, tsp_dvec3 point, double near);

#ifdef __cplusplus
}
#endif
#endif
