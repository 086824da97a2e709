#include "sources.h"

#include <truespin/ground.h>
#include <truespin/model_ground.h>

#include "base/memory.h"
#include "base/path.h"
#include "text/file_format.h"
#include <truespin/app/track_options.h>

#include <string.h>
#include <strings.h>

source_kind source_kind_of(const char *path) {
    static const struct {
        const char *ending;
        source_kind kind;
    } endings[] = {{".tir", SOURCE_TYRE},  {".csv", SOURCE_TABLE},     {".tsv", SOURCE_TABLE},
                   {".txt", SOURCE_TABLE}, {".geojson", SOURCE_TABLE}, {".gpx", SOURCE_TABLE}};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (path_ends_in(path, endings[i].ending)) {
            return endings[i].kind;
        }
    }
    tsp_format_kind format = tsp_identify_file(path).kind;
    bool is_table = strcasecmp(path, TSP_BUILTIN_TRACK) == 0 || format == FORMAT_GEOJSON ||
                    format == FORMAT_GPX || (format == FORMAT_TABLE && !tsp_is_model_path(path));
    return is_table ? SOURCE_TABLE : tsp_is_model_path(path) ? SOURCE_MODEL : SOURCE_CAR;
}

tsp_model *load_model(const char *path) {
    tsp_model_def def = app_model_def(false);
    tsp_model *model;
    tsp_error error;
    app_require(tsp_model_load(path, &def, &model, &error), &error);
    return model;
}

tsp_track *load_track(const char *path) {
    track_options asked = TRACK_DEFAULTS;
    asked.path = path;
    return app_load_track(asked);
}

tsp_placement add_ground(tsp_world *world, const char *source) {
    tsp_error error;
    if (strcasecmp(source, "flat") == 0) {
        app_require(tsp_ground_create(world, NULL, NULL, &error), &error);
    } else if (source_kind_of(source) == SOURCE_MODEL) {
        tsp_model *model = app_load_ground(source, false);
        app_require(tsp_model_add_ground(model, world, NULL, NULL, &error), &error);
        tsp_model_destroy(model);
    } else if (source_kind_of(source) == SOURCE_TABLE) {
        tsp_track *track = load_track(source);
        app_require(tsp_track_add_ground(track, world, NULL, &error), &error);
        tsp_placement start = tsp_track_place(track, 0, 0);
        tsp_track_destroy(track);
        return start;
    } else {
        tsp_file_format format = tsp_identify_file(source);
        if (format.kind != FORMAT_TEXT) {
            app_require(tsp_refuse_format(source, format, "a track or a model", &error), &error);
        }
        app_fail("%s: is no ground; give flat, a track's .csv, or a model such as a .obj or .gltf",
                 source);
    }
    return (tsp_placement){0};
}
