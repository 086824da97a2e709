/* TruespinTraces: the trace writers and the checker. */
#include "classes.h"

#include <truespin/check_files.h>

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

typedef struct traces {
    gd_instance base;
    gd_text folder;
    tsp_trace_writer *ticks, *frames;
    tsp_checker *checker; /* or NULL, if they are only written */
} traces;

static const char *const REPORTS[] = {[TSP_REPORT_TABLE] = "check.txt",
                                      [TSP_REPORT_HTML] = "check.html",
                                      [TSP_REPORT_JSON] = "check.json",
                                      [TSP_REPORT_JUNIT] = "check.xml"};

static gd_text path_of(const traces *self, const char *file) {
    gd_text path;
    snprintf(path.text, sizeof path.text, "%.4000s/%s", self->folder.text, file);
    return path;
}

static void destroy(void *instance) {
    traces *self = instance;
    tsp_trace_writer_destroy(self->ticks);
    tsp_trace_writer_destroy(self->frames);
    tsp_checker_destroy(self->checker);
    *self = (traces){.base = self->base};
}

static bool require(const void *made, const char *first) {
    if (!made) {
        gd_error(NULL, "call TruespinTraces.%s() first", first);
    }
    return made != NULL;
}

static bool open(traces *self, const char *folder) {
    destroy(self);
    self->folder = ProjectSettings_globalize_path(folder);
    for (size_t i = 0; i < COUNT_OF(REPORTS); i++) {
        DirAccess_remove_absolute(path_of(self, REPORTS[i]).text);
    }
    return gd_check(NULL,
                    tsp_trace_writer_create(NULL, TSP_TRACE_TICKS, path_of(self, "ticks.csv").text,
                                            &self->ticks, NULL)) &&
           gd_check(NULL,
                    tsp_trace_writer_create(NULL, TSP_TRACE_FRAMES,
                                            path_of(self, "frames.csv").text, &self->frames, NULL));
}

/* Copies a dictionary's item, if it has one of a fitting type. */
static bool read_item(const gd_variant *items, const char *key, gd_type type, void *value,
                      size_t size) {
    OWNED item = gd_call(items, "get", 1, (gd_variant[]){gd_from_text(GD_TYPE(STRING), key)});
    OWNED converted = {0};
    bool has = gd_unbox(&item) && gd_convert(&item, type, &converted);
    if (has) {
        memcpy(value, gd_unbox(&converted), size);
    }
    return has;
}

static bool check_with(traces *self, const gd_variant *settings) {
    tsp_checker_def def = tsp_default_checker_def();
    const char *const keys[] = {"distance", "angle", "scale", "time", "jump", "from"};
    double *const values[] = {&def.distance, &def.angle, &def.scale,
                              &def.time,     &def.jump,  &def.from};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        read_item(settings, keys[i], GD_TYPE(FLOAT), values[i], sizeof(double));
    }
    tsp_checker_destroy(self->checker);
    self->checker = NULL;
    return gd_check(NULL, tsp_checker_create(&def, &self->checker, NULL));
}

static bool set_rolling(traces *self, const char *node, double radius) {
    return require(self->checker, "check_with") &&
           gd_check(NULL, tsp_checker_set_rolling(self->checker, node, radius, NULL));
}

static tsp_pose pose_of(gd_transform transform) {
    tsp_mat4 matrix = gd_to_matrix(&transform);
    return tsp_pose_to_log(&matrix);
}

static tsp_sample sample_of(gd_transform local, const gd_variant *rates) {
    tsp_sample sample = tsp_sample_at(pose_of(local));
    /* In the order of the tsp_known flags. */
    const char *const keys[] = {"velocity", "angular_velocity", "axle"};
    tsp_vec3 *const vectors[] = {&sample.velocity, &sample.angular_velocity, &sample.axle};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (read_item(rates, keys[i], GD_TYPE(VECTOR3), vectors[i], sizeof(tsp_vec3))) {
            sample.known |= 1U << i;
        }
    }
    sample.axle = gd_mirror_axle(sample.axle, sample.pose);
    double spin = 0;
    sample.known |=
        read_item(rates, "spin", GD_TYPE(FLOAT), &spin, sizeof spin) ? TSP_KNOWN_TURNED : 0;
    sample.turned = (float)spin;
    return sample;
}

static bool add_tick(traces *self, double time, const char *node, const char *parent,
                     gd_transform local, const gd_variant *rates, int64_t event) {
    tsp_tick_row row = {time, node, parent, sample_of(local, rates), (tsp_tick_event)event, {0}};
    return require(self->frames, "open") &&
           gd_check(NULL, tsp_trace_write_tick(self->ticks, &row, NULL)) &&
           (!self->checker || gd_check(NULL, tsp_checker_add_tick(self->checker, &row, NULL)));
}

static bool add_frame(traces *self, double time, const char *node, gd_transform drawn) {
    tsp_frame_row row = {time, node, pose_of(drawn)};
    return require(self->frames, "open") &&
           gd_check(NULL, tsp_trace_write_frame(self->frames, &row, NULL)) &&
           (!self->checker || gd_check(NULL, tsp_checker_add_frame(self->checker, &row, NULL)));
}

static bool finish(traces *self, const char *title) {
    tsp_verdict verdict;
    bool done =
        require(self->frames, "open") &&
        gd_check(NULL, tsp_trace_writer_flush(self->frames, NULL)) &&
        gd_check(NULL, tsp_trace_writer_finish(self->ticks, NULL)) &&
        gd_check(NULL, tsp_trace_writer_finish(self->frames, NULL)) &&
        (!self->checker || gd_check(NULL, tsp_checker_judge(self->checker, &verdict, NULL)));
    for (size_t i = 0; i < COUNT_OF(REPORTS) && done && self->checker; i++) {
        done = gd_check(NULL, tsp_verdict_save(&verdict, (tsp_report_format)i, title,
                                               path_of(self, REPORTS[i]).text, NULL));
    }
    destroy(self);
    return done;
}

#include <TruespinTraces.inc>

const gd_class TRACES_CLASS = {.members = &MEMBERS, .size = sizeof(traces), .destroy = destroy};
