/** @file
 *  Uploads meshes, materials and pictures, and draws a model that stands still. */
#ifndef TRUESPIN_MODEL_LOOK_H
#define TRUESPIN_MODEL_LOOK_H

#include <truespin/builder.h>
#include <truespin/draw.h>
#include <truespin/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Meshes and materials with one owner. After a failure, uploads do nothing and give ids of all
 *  zeros, so one check at the end is enough. */
typedef struct tsp_uploads {
    tsp_renderer *renderer;   /**< holds them */
    tsp_host host;            /**< memory for the list */
    struct tsp_upload *items; /**< the list */
    size_t count;             /**< its length */
    size_t capacity;          /**< the room in it */
    tsp_error error;          /**< the first failure */
} tsp_uploads;

/** A whole model that stands still, such as a world. All zeros draws nothing. */
typedef struct tsp_model_look {
    tsp_uploads owned; /**< its meshes and materials */
    size_t count;      /**< the length of `items` */
    tsp_item *items;   /**< one for each part of the model */
} tsp_model_look;

/** A picture from a file, such as a logo. */
typedef struct tsp_picture {
    tsp_material_id material; /**< for tsp_overlay_image() or a mesh; the renderer owns it */
    int width;                /**< pixels */
    int height;               /**< pixels */
} tsp_picture;

/** Reads a PNG or JPEG file, and uploads it. */
TSP_API tsp_result tsp_picture_load(const char *path, tsp_renderer *renderer, tsp_picture *picture,
                                    tsp_error *error);

/** An empty list. `host` may be NULL, for the default. */
TSP_API tsp_uploads tsp_uploads_of(tsp_renderer *renderer, const tsp_host *host);

/** Uploads a mesh. An empty one gives an id of all zeros. */
TSP_API tsp_mesh_id tsp_uploads_mesh(tsp_uploads *owned, const tsp_mesh *mesh);

/** The same for a builder's mesh; it then clears the builder. */
TSP_API tsp_mesh_id tsp_uploads_built(tsp_uploads *owned, tsp_builder *builder);

/** Uploads a material. */
TSP_API tsp_material_id tsp_uploads_material(tsp_uploads *owned, tsp_material material);

/** Uploads a nearly white material with a repeating noise texture, for tarmac or grass. Without
 * one, flat ground seems not to move. A contrast of 1 is faint. */
TSP_API tsp_material_id tsp_uploads_grain(tsp_uploads *owned, float contrast, float roughness);

/** Fails if any upload so far has. */
TSP_API tsp_result tsp_uploads_check(const tsp_uploads *owned, tsp_error *error);

/** Frees all that was uploaded. */
TSP_API void tsp_uploads_release(tsp_uploads *owned);

/** Uploads a model, which is not needed afterwards. `host` may be NULL. */
TSP_API tsp_result tsp_model_look_create(tsp_renderer *renderer, const tsp_host *host,
                                         const tsp_model *model, tsp_model_look *look,
                                         tsp_error *error);

/** Queues the model. */
TSP_API void tsp_model_look_draw(const tsp_model_look *look);

/** Frees its meshes and materials. */
TSP_API void tsp_model_look_destroy(tsp_model_look *look);

#ifdef __cplusplus
}
#endif
#endif
