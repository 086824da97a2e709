/* A car is built in layers: a built-in vehicle, the vehicle derived from its model, the file's
 * keys, and then the overrides. The keys are gathered first, since any of them may name the lower
 * layers. */
#include "car_files/field.h"
#include "car_migrate.h"

#include <truespin/tyre_file.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/system.h"
#include "text/settings.h"
#include "text/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The keys that belong to the car file itself, and not to a field of the vehicle. */
enum {
    FORMAT,
    BASE,
    MODEL_FILE,
    MODEL_WHEEL_FILE,
    MODEL_FORWARD,
    MODEL_UP,
    MODEL_SCALE,
    MODEL_WHEELS,
    OWN_KEY_COUNT
};
static const char *const OWN_KEYS[] = {"car.format",       "car.base",      "model.file",
                                       "model.wheel_file", "model.forward", "model.up",
                                       "model.scale",      "model.wheels"};

/* One `key = value` line, or one override. */
typedef struct entry {
    field_name name;
    char *value;
    size_t line;     /* 0 for an override */
    tsp_field field; /* its key is NULL for one of OWN_KEYS */
    size_t index;    /* of the field */
} entry;

typedef struct loading {
    tsp_car_def def;
    const tsp_model_reader *reader;
    const char *source;
    entry *entries;
    size_t count;
    size_t capacity;
    int format; /* of the file */
    tsp_car car;
} loading;

tsp_car_def tsp_default_car_def(void) {
    return (tsp_car_def){.stamp = STAMP(tsp_car_def), .host = tsp_default_host()};
}

/* The last entry for a key, which is the one in force; or NULL. */
static const entry *find_entry(const loading *load, const char *name) {
    for (size_t i = load->count; i-- > 0;) {
        if (tsp_same_word(load->entries[i].name.text, name)) {
            return &load->entries[i];
        }
    }
    return NULL;
}

/* Whether the keys lay the vehicle out themselves, as those of a saved car do. */
static bool places_own_axles(const loading *load) {
    return find_entry(load, "axle0.position") != NULL;
}

/* What a message calls the place that an entry came from. */
static const char *place_of(const loading *load, const entry *at) {
    bool piped = strcmp(load->source, "-") == 0;
    return at && !at->line ? "override" : piped ? "standard input" : load->source;
}

/* Passes `result` on. If it is a failure, the entry's file and line are put before its message. */
static tsp_result blame(const loading *load, const entry *at, tsp_result result, tsp_error *error) {
    return tsp_blame_line(place_of(load, at), at ? at->line : 0, result, error);
}

static tsp_result add_entry(loading *load, field_name name, const char *value, size_t line,
                            tsp_error *error) {
    if (load->count == TSP_MAX_CAR_KEYS) {
        return FAIL(error, TSP_LIMIT, "there are more than the limit of %d keys", TSP_MAX_CAR_KEYS);
    }
    char *copy = RESERVE(&load->def.host, load->entries, load->capacity, load->count + 1)
                     ? tsp_copy_text(&load->def.host, value)
                     : NULL;
    if (!copy) {
        return FAIL_NO_MEMORY(error);
    }
    load->entries[load->count++] = (entry){.name = name, .value = copy, .line = line};
    return TSP_OK;
}

static tsp_result take_line(void *user, const setting *line, tsp_error *error) {
    field_name name = tspi_field_name(line->section, line->key);
    const entry *earlier = find_entry(user, name.text);
    if (earlier) {
        return FAIL(error, TSP_BAD_FORMAT, "%s is set on line %zu already; keep one of the two",
                    name.text, earlier->line);
    }
    return add_entry(user, name, line->value, line->line, error);
}

static tsp_result take_override(loading *load, const char *text, tsp_error *error) {
    const char *equals = strchr(text, '=');
    if (!equals) {
        return FAIL(error, TSP_INVALID, "override: \"%s\" must be SECTION.KEY=VALUE", text);
    }
    field_name name;
    snprintf(name.text, sizeof name.text, "%.*s", (int)(equals - text), text);
    return add_entry(load, name, equals + 1 + strspn(equals + 1, " "), 0, error);
}

static tsp_result take_overrides(loading *load, tsp_error *error) {
    for (size_t i = 0; i < load->def.override_count; i++) {
        TRY(take_override(load, load->def.overrides[i], error));
    }
    return TSP_OK;
}

static tsp_result refuse_source(const char *source, tsp_error *error) {
    tsp_hint hint = {.wrong = source};
    tsp_word_list names = {0};
    for (size_t i = 0; tsp_builtin_vehicle_name(i); i++) {
        tsp_word_list_add(&names, tsp_builtin_vehicle_name(i));
        tsp_hint_offer(&hint, tsp_builtin_vehicle_name(i));
    }
    return FAIL(error, TSP_NOT_FOUND, "%s: is neither a file nor a built-in car (%s)%s", source,
                names.text, hint.text);
}

/* Lists the source's entries, and then the overrides. */
static tsp_result gather_entries(loading *load, tsp_error *error) {
    static const settings_form form = {"a car file", ";#", false, take_line};
    const char *source = load->source;
    if (tsp_builtin_vehicle(source, &load->car.vehicle, NULL) != TSP_OK) {
        if (strcmp(source, "-") != 0 && !path_exists(source)) {
            return refuse_source(source, error);
        }
        if (load->reader && load->reader->is_model_path(source)) {
            TRY(add_entry(load, tspi_field_name("model", "file"), source, 0, error));
        } else {
            TRY(tspi_read_settings(source, &load->def.host, &form, load, error));
        }
        if (load->count == 0) {
            return blame(load, NULL, FAIL(error, TSP_BAD_FORMAT, "the file has no keys"), error);
        }
    }
    return take_overrides(load, error);
}

/* Refuses an unknown key, and suggests the one that was probably meant. */
static tsp_result refuse_key(const loading *load, const char *name, tsp_error *error) {
    tsp_hint hint = {.wrong = name};
    const char *dot = strchr(name, '.');
    field_name elsewhere = {""}; /* the same key in another section */
    tsp_field field;
    for (size_t i = 0; tsp_vehicle_field(&load->car.vehicle, i, &field); i++) {
        field_name known = tspi_field_name(field.section, field.key);
        tsp_hint_offer(&hint, known.text);
        if (!*elsewhere.text && tsp_same_word(field.key, dot ? dot + 1 : name)) {
            elsewhere = known;
        }
    }
    for (size_t i = 0; i < OWN_KEY_COUNT; i++) {
        tsp_hint_offer(&hint, OWN_KEYS[i]);
    }
    if (!*hint.text && *elsewhere.text) {
        hint.wrong = elsewhere.text;
        tsp_hint_offer(&hint, elsewhere.text);
    }
    return FAIL(error, TSP_BAD_FORMAT, "%s is not a key%s", name,
                *hint.text ? hint.text : "; `truespin car van` prints the keys");
}

/* Finds the field that an entry names. The search starts at field `from` and wraps round, because
 * keys mostly come in the fields' order. */
static tsp_result identify_field(const loading *load, entry *at, size_t from, tsp_error *error) {
    at->index = from;
    for (size_t i = 0; i < OWN_KEY_COUNT; i++) {
        if (tsp_same_word(at->name.text, OWN_KEYS[i])) {
            return TSP_OK;
        }
    }
    do {
        if (!tsp_vehicle_field(&load->car.vehicle, at->index, &at->field)) {
            at->index = 0;
            continue;
        }
        field_name known = tspi_field_name(at->field.section, at->field.key);
        if (tsp_same_word(at->name.text, known.text)) {
            at->name = known;
            return TSP_OK;
        }
        at->index++;
    } while (at->index != from);
    return refuse_key(load, at->name.text, error);
}

_Static_assert(TSP_MAX_MODEL_PATH >= PATH_SIZE, "a full path may fill PATH_SIZE bytes");

/* Finds the full path of the file that an entry names. A relative path in a car file starts from
 * that file's folder, and may have Windows' backslashes. */
static tsp_result resolve_path(const loading *load, const entry *at, char full[PATH_SIZE],
                               tsp_error *error) {
    size_t folder = at->line && !path_is_absolute(at->value) ? path_folder_length(load->source) : 0;
    char joined[2 * PATH_SIZE];
    snprintf(joined, sizeof joined, "%.*s%s", (int)folder, load->source, at->value);
    bool found = tsp_full_path(joined, full);
    for (char *windows = strchr(joined, '\\'); windows && !found; windows = strchr(joined, '\\')) {
        *windows = '/';
        found = tsp_full_path(joined, full);
    }
    if (found && load->def.on_file) {
        load->def.on_file(load->def.host.user, full);
    }
    return found ? TSP_OK
                 : FAIL(error, TSP_FILE_ERROR, "%s: %.800s cannot be opened: %s", at->name.text,
                        joined, strerror(errno));
}

/* A model that will not be read need not exist, so its path is kept as it is. */
static tsp_result read_model_path(const loading *load, const entry *at,
                                  char path[TSP_MAX_MODEL_PATH], tsp_error *error) {
    if (*at->value && load->reader) {
        return resolve_path(load, at, path, error);
    }
    snprintf(path, TSP_MAX_MODEL_PATH, "%s", at->value);
    return TSP_OK;
}

static tsp_result read_axis(const entry *at, tsp_axis *axis, tsp_error *error) {
    for (*axis = TSP_AXIS_AUTO; *axis <= TSP_AXIS_MINUS_Z; ++*axis) {
        const char *name = tsp_axis_name(*axis);
        if (strcasecmp(at->value, name) == 0 || strcasecmp(at->value, name + (*name == '+')) == 0) {
            return TSP_OK;
        }
    }
    return FAIL(error, TSP_BAD_FORMAT, "%s is \"%.40s\"; it must be auto, +X, -X, +Y, -Y, +Z or -Z",
                at->name.text, at->value);
}

static tsp_result read_own_key(loading *load, int key, const entry *at, tsp_error *error) {
    tsp_car *car = &load->car;
    double number = NAN;
    switch (key) {
    case FORMAT:
        TRY(tspi_read_setting_number(OWN_KEYS[key], at->value, &number, error));
        if (!(number >= 1 && number <= TSP_CAR_FORMAT && number == floor(number))) {
            return FAIL(error, TSP_BAD_FORMAT,
                        "car.format is %g, but truespin %s reads only 1 to %d", number,
                        tsp_version(), TSP_CAR_FORMAT);
        }
        load->format = (int)number;
        return TSP_OK;
    case BASE:
        return *at->value ? tsp_builtin_vehicle(at->value, &car->vehicle, error)
                          : FAIL(error, TSP_BAD_FORMAT, "car.base is empty; name a built-in car");
    case MODEL_FILE:
        return load->def.model ? TSP_OK : read_model_path(load, at, car->model, error);
    case MODEL_WHEEL_FILE:
        if (*at->value && !*car->model && !load->def.model) {
            return FAIL(error, TSP_INVALID, "model.wheel_file needs model.file, the body's model");
        }
        return read_model_path(load, at, car->wheel_model, error);
    case MODEL_FORWARD:
        return read_axis(at, &car->hints.forward, error);
    case MODEL_UP:
        return read_axis(at, &car->hints.up, error);
    case MODEL_SCALE:
        if (!tsp_same_word(at->value, "auto")) {
            TRY(tspi_read_setting_number(OWN_KEYS[key], at->value, &number, error));
            TRY(tsp_require_range(error, OWN_KEYS[key], number, 1e-9, 1e9));
        }
        car->hints.scale = (float)number;
        return TSP_OK;
    default:
        snprintf(car->hints.wheels, sizeof car->hints.wheels, "%s", at->value);
        return tsp_require_count(error, "the length of model.wheels", strlen(at->value), 0,
                                 sizeof car->hints.wheels - 1);
    }
}

static tsp_result derive_from_models(loading *load, const tsp_model *body, const tsp_model *wheel,
                                     tsp_error *error) {
    tsp_car *car = &load->car;
    tsp_car_model *found;
    TRY(tsp_car_model_create_with_wheel(body, wheel, &car->hints, &found, error));
    car->hints = found->found;
    tsp_result result = TSP_OK;
    /* With a base of its own, the vehicle is only drawn by the model. */
    if (!find_entry(load, OWN_KEYS[BASE])) {
        bool placed = (found->wheel_problem || found->axles_in_doubt) && places_own_axles(load);
        result = placed ? tsp_car_model_derive_from_body(found, &car->vehicle, error)
                        : tsp_car_model_derive(found, &car->vehicle, error);
    }
    tsp_car_model_destroy(found);
    return result;
}

/* Reads the car's models, if it has any, and derives the vehicle from them. */
static tsp_result read_models(loading *load, tsp_error *error) {
    const tsp_model_reader *reader = load->reader;
    const char *paths[2] = {load->car.model, load->car.wheel_model};
    if (!load->def.model && !*paths[0]) {
        return TSP_OK;
    }
    if (!load->def.model && !reader) {
        bool complete = find_entry(load, OWN_KEYS[BASE]) || places_own_axles(load);
        return complete ? TSP_OK
                        : FAIL(error, TSP_INVALID,
                               "%s: takes its wheels from a model, but there is no model reader; "
                               "use tsp_car_load()",
                               load->source);
    }
    tsp_model *models[2] = {NULL, NULL};
    tsp_result result = TSP_OK;
    for (int i = 0; reader && result == TSP_OK && i < 2; i++) {
        result = *paths[i] ? reader->load(paths[i], &load->def, &models[i], error) : TSP_OK;
    }
    if (result == TSP_OK) {
        result =
            derive_from_models(load, models[0] ? models[0] : load->def.model, models[1], error);
    }
    for (int i = 0; reader && i < 2; i++) {
        if (models[i]) {
            reader->destroy(models[i]);
        }
    }
    return result;
}

/* Reads a .tir file, and switches the tyre to the Magic Formula. */
static tsp_result read_tyre_file(loading *load, const entry *at, tsp_error *error) {
    tsp_vehicle_def *vehicle = &load->car.vehicle;
    tsp_tyre_def *tyre = (tsp_tyre_def *)((char *)vehicle + tspi_tyre_offset(&at->field));
    char path[PATH_SIZE] = "";
    if (*at->value) {
        tsp_tyre_file measured;
        TRY(resolve_path(load, at, path, error));
        TRY(tsp_tyre_file_load(path, &load->def.host, &measured, error));
        tyre->magic_formula = measured.formula;
        tyre->model = TSP_TYRE_MAGIC_FORMULA;
    }
    return tsp_field_parse(&at->field, path, vehicle, error);
}

/* Applies either the file's entries or the overrides. The .tir files among them come first, because
 * the other keys may change their coefficients. */
static tsp_result read_layer(loading *load, bool overrides, tsp_error *error) {
    for (int files = 1; files >= 0; files--) {
        for (size_t i = 0; i < load->count; i++) {
            const entry *at = &load->entries[i];
            if (!at->field.key || (at->line == 0) != overrides ||
                (at->field.type == TSP_FIELD_TEXT) != files) {
                continue;
            }
            if (!files) {
                TRY(blame(load, at,
                          tsp_field_parse(&at->field, at->value, &load->car.vehicle, error),
                          error));
            } else if (find_entry(load, at->name.text) == at) {
                TRY(blame(load, at, read_tyre_file(load, at, error), error));
            }
        }
    }
    return TSP_OK;
}

/* Whether the file itself, and not an override, sets a key. */
static bool file_sets(const void *user, const char *section, const char *key) {
    const loading *load = user;
    field_name name = tspi_field_name(section, key);
    for (size_t i = 0; i < load->count && load->entries[i].line; i++) {
        if (strcmp(load->entries[i].name.text, name.text) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether the vehicle uses an entry's field. A Magic Formula tyre ignores the simple tyre's keys,
 * but a whole car's file keeps them, for when its tyre file is taken out. */
static bool has_effect(const loading *load, const entry *at) {
    const tsp_vehicle_def *vehicle = &load->car.vehicle;
    size_t tyre = tspi_tyre_offset(&at->field);
    size_t inside = at->field.offset - tyre;
    bool of_simple_tyre = (inside >= offsetof(tsp_tyre_def, mu) &&
                           inside <= offsetof(tsp_tyre_def, camber_stiffness)) ||
                          (inside >= offsetof(tsp_tyre_def, stiffness_sensitivity) &&
                           inside <= offsetof(tsp_tyre_def, peak_slip));
    tsp_tyre_model model = ((const tsp_tyre_def *)((const char *)vehicle + tyre))->model;
    tsp_field field;
    return tsp_vehicle_field(vehicle, at->index, &field) && field.used &&
           (!of_simple_tyre || model == TSP_TYRE_SIMPLE || (at->line && places_own_axles(load)));
}

/* Warns of each override that has no effect, and once of all such keys in the file: taking off a
 * trailer leaves hundreds. */
static void warn_of_unused_keys(const loading *load) {
    const entry *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < load->count; i++) {
        const entry *at = &load->entries[i];
        if (!at->field.key || has_effect(load, at)) {
            continue;
        }
        if (!at->line) {
            tsp_warn(&load->def.host, "unused-key", "%s has no effect on this car", at->name.text);
        } else if (count++ == 0) {
            first = at;
        }
    }
    if (first) {
        tsp_warn(&load->def.host, "unused-key",
                 "%s:%zu: %s has no effect on this car (such keys in the file: %zu)",
                 place_of(load, first), first->line, first->name.text, count);
    }
}

/* Applies the overrides, checks the vehicle, and names the line of any bad value. */
static tsp_result finish_car(loading *load, tsp_error *error) {
    TRY(read_layer(load, true, error));
    tsp_error why;
    tsp_result result = tsp_vehicle_def_check(&load->car.vehicle, &why);
    if (result != TSP_OK) {
        field_name name;
        snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(why.message, " :"), why.message);
        return blame(load, find_entry(load, name.text), FAIL(error, result, "%s", why.message),
                     error);
    }
    warn_of_unused_keys(load);
    return TSP_OK;
}

static tsp_result identify_fields(loading *load, tsp_error *error) {
    for (size_t i = 0; i < load->count; i++) {
        entry *at = &load->entries[i];
        TRY(blame(load, at, identify_field(load, at, i ? at[-1].index : 0, error), error));
    }
    return TSP_OK;
}

static void release_entries(const loading *load) {
    for (size_t i = 0; i < load->count; i++) {
        tsp_release(&load->def.host, load->entries[i].value);
    }
    tsp_release(&load->def.host, load->entries);
}

static tsp_result build_car(loading *load, tsp_error *error) {
    TRY(gather_entries(load, error));
    /* The format comes first: a later one may have keys that this one lacks. */
    for (int key = 0; key < OWN_KEY_COUNT; key++) {
        const entry *at = find_entry(load, OWN_KEYS[key]);
        TRY(blame(load, at, at ? read_own_key(load, key, at, error) : TSP_OK, error));
    }
    TRY(identify_fields(load, error));
    TRY(read_models(load, error));
    TRY(read_layer(load, false, error));
    if (load->format == 1 && load->count > 0 && load->entries[0].line) {
        tspi_migrate_format_1(&load->car.vehicle, file_sets, load);
    }
    return finish_car(load, error);
}

tsp_result tsp_car_read(const char *source, const tsp_car_def *def, const tsp_model_reader *reader,
                        tsp_car *car, tsp_error *error) {
    tsp_car_def chosen = def ? *def : tsp_default_car_def();
    TRY(REQUIRE_STAMP(error, &chosen, car_def));
    TRY(tsp_require_host(error, &chosen.host));
    if (!source || !*source) {
        return FAIL(error, TSP_INVALID, "the car's name is empty");
    }
    if (path_ends_in(source, ".tir")) {
        return FAIL(error, TSP_BAD_FORMAT,
                    "%s: is a tyre, not a car; fit it with --set tyre.file=FILE", source);
    }
    loading load = {
        .def = chosen,
        .reader = reader,
        .source = source,
        .format = 1,
        .car = {.vehicle = tsp_default_vehicle_def(), .hints = tsp_default_car_hints()}};
    tsp_result result = build_car(&load, error);
    if (result == TSP_OK) {
        *car = load.car;
    }
    release_entries(&load);
    return result;
}

static tsp_result apply_overrides(loading *load, tsp_error *error) {
    TRY(take_overrides(load, error));
    TRY(identify_fields(load, error));
    for (size_t i = 0; i < load->count; i++) {
        if (!load->entries[i].field.key) {
            return FAIL(error, TSP_INVALID, "override: %s can be set only when a car is loaded",
                        load->entries[i].name.text);
        }
    }
    return finish_car(load, error);
}

tsp_result tsp_vehicle_def_override(tsp_vehicle_def *vehicle, const tsp_car_def *def,
                                    tsp_error *error) {
    if (!vehicle || !def) {
        return FAIL(error, TSP_INVALID, "the vehicle's definition or the overrides are NULL");
    }
    TRY(REQUIRE_STAMP(error, def, car_def));
    TRY(tsp_require_host(error, &def->host));
    loading load = {.def = *def, .source = "override", .car = {.vehicle = *vehicle}};
    tsp_result result = apply_overrides(&load, error);
    if (result == TSP_OK) {
        *vehicle = load.car.vehicle;
    }
    release_entries(&load);
    return result;
}
