#include <truespin/app/track_options.h>

#include "base/memory.h"
#include "text/number.h"

#include <string.h>

const char *app_track_name(const track_options *asked) {
    return asked->path ? asked->path : asked->ground ? asked->ground : TSP_BUILTIN_TRACK;
}

tsp_model *app_load_ground(const char *path, bool textures) {
    tsp_model_def def = app_model_def(textures);
    tsp_model *model;
    tsp_error error;
    app_require(tsp_model_load(path, &def, &model, &error), &error);
    app_require(tsp_model_make_world(model, 1, &error), &error);
    return model;
}

static tsp_track *lay_on_ground(const track_options *asked, tsp_track_file_def file) {
    static char names[COUNT_OF(asked->surfaces.items)][128];
    tsp_material_surface surfaces[COUNT_OF(names)];
    for (size_t i = 0; i < asked->surfaces.count; i++) {
        const char *given = asked->surfaces.items[i];
        const char *equals = strrchr(given, '=');
        double grip = NAN;
        if (!equals || !tsp_parse_number(equals + 1, &grip, &(char){0}) || grip < 0 || grip > 100) {
            app_fail("--surface %s: give a material and a grip from 0 to 100, such as ice=0.2",
                     given);
        }
        snprintf(names[i], sizeof names[i], "%.*s", (int)(equals - given), given);
        surfaces[i] = (tsp_material_surface){names[i], tsp_default_surface()};
        surfaces[i].surface.grip = (float)grip;
    }
    tsp_model_track_def def = tsp_default_model_track_def();
    def.centre_line = asked->path;
    def.file = file;
    def.surfaces = surfaces;
    def.surface_count = asked->surfaces.count;
    tsp_model *model = asked->model ? NULL : app_load_ground(asked->ground, false);
    tsp_track *track;
    tsp_error error;
    app_require(tsp_model_make_track(model ? model : asked->model, &def, &track, &error), &error);
    tsp_model_destroy(model);
    return track;
}

tsp_track *app_load_track(track_options asked) {
    if (asked.open && asked.closed) {
        app_fail("give --open or --closed, not both");
    }
    if (asked.path && tsp_is_model_path(asked.path)) {
        app_fail("%s: is a model, and a track is a table, GeoJSON or GPX; give a model to race on "
                 "with --ground, and a car with --car",
                 asked.path);
    }
    if (asked.surfaces.count > 0 && !asked.ground) {
        app_fail("--surface names a material of a model, so give that with --ground");
    }
    tsp_track_file_def def = tsp_default_track_file_def();
    def.track.host = app_host();
    def.track.scale = asked.scale;
    def.track.shape = asked.open     ? TSP_TRACK_OPEN
                      : asked.closed ? TSP_TRACK_CLOSED
                                     : TSP_TRACK_GUESS;
    def.width = asked.width;
    if (asked.ground) {
        return lay_on_ground(&asked, def);
    }
    tsp_track *track;
    tsp_error error;
    app_require(tsp_track_load(app_track_name(&asked), &def, &track, &error), &error);
    return track;
}

tsp_line *app_load_line(const char *path, const tsp_track *track, const tsp_vehicle_def *car) {
    tsp_line_def def = tsp_default_line_def();
    def.margin = tsp_line_margin(car);
    tsp_line *line = NULL;
    tsp_error error;
    app_require(path ? tsp_line_load(path, track, &def, &line, &error) : TSP_OK, &error);
    return line;
}

tsp_replay_writer *app_record_race(tsp_race *race, tsp_replay_entry entry, const char *path) {
    tsp_replay_entry entries[TSP_MAX_RACE_CARS];
    for (int i = 0; i < TSP_MAX_RACE_CARS; i++) {
        entries[i] = entry;
    }
    tsp_replay_writer *writer;
    tsp_error error;
    app_require(tsp_replay_writer_create(race, entries, path, &writer, &error), &error);
    const char *growing = tsp_replay_writer_path(writer);
    if (growing && strcmp(growing, path) != 0) {
        app_note("%s: is replaced once the race is finished; until then the race is in %s", path,
                 growing);
    }
    return writer;
}
