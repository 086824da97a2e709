/* The calls that need Assimp, in a build without it. No model can be loaded, so none is passed to
 * the others. */
#include <truespin/model_ground.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/report.h"

static tsp_result refuse(const char *name, tsp_error *error) {
    return FAIL(
        error, TSP_UNAVAILABLE,
        "%s: cannot be used, as this build of truespin imports no models (TRUESPIN_IO is off)",
        name);
}

tsp_model_def tsp_default_model_def(void) {
    return (tsp_model_def){.stamp = STAMP(tsp_model_def), .host = tsp_default_host()};
}

tsp_model_track_def tsp_default_model_track_def(void) {
    return (tsp_model_track_def){.stamp = STAMP(tsp_model_track_def)};
}

bool tsp_is_model_path(const char *path) {
    static const char *const endings[] = {".glb", ".gltf", ".obj", ".fbx", ".dae", ".stl", ".ply"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        found |= path_ends_in(path, endings[i]);
    }
    return found;
}

tsp_result tsp_model_load(const char *path, const tsp_model_def *def, tsp_model **model,
                          tsp_error *error) {
    (void)def, (void)model;
    return refuse(path, error);
}

void tsp_model_destroy(tsp_model *model) {
    (void)model;
}

tsp_result tsp_model_make_world(tsp_model *model, float scale, tsp_error *error) {
    (void)model, (void)scale;
    return refuse("a model", error);
}

tsp_result tsp_model_add_ground(const tsp_model *model, tsp_world *world, const tsp_ground_def *def,
                                tsp_body_id *ground, tsp_error *error) {
    (void)model, (void)world, (void)def, (void)ground;
    return refuse("a model", error);
}

tsp_result tsp_model_make_track(const tsp_model *model, const tsp_model_track_def *def,
                                tsp_track **track, tsp_error *error) {
    (void)model, (void)def, (void)track;
    return refuse("a model", error);
}
