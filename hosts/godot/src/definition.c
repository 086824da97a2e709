#include "definition.h"

#include "classes.h"
#include "fields.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void create(void *instance) {
    definition *self = instance;
    strcpy(self->preset, "van");
    self->car.vehicle = tsp_default_vehicle_def();
    self->car.hints = tsp_default_car_hints();
}

gd_variant definition_make(const tsp_vehicle_def *def) {
    definition *made = gd_create(&DEFINITION_CLASS);
    made->car.vehicle = *def;
    return gd_from_object(made->base.object);
}

/* With `reshaped`, other fields than before may be in use. */
static void announce(definition *self, bool reshaped) {
    self->revision++;
    if (reshaped) {
        Object_notify_property_list_changed(self->base.object);
    }
    Resource_emit_changed(self->base.object);
}

static gd_text get_preset(const definition *self) {
    gd_text name;
    snprintf(name.text, sizeof name.text, "%s", self->preset);
    return name;
}

static void set_preset(definition *self, const char *name) {
    if (gd_check(self->base.object, tsp_builtin_vehicle(name, &self->car.vehicle, NULL))) {
        snprintf(self->preset, sizeof self->preset, "%.31s", name);
        announce(self, true);
    }
}

/* A field's value, or the type's default if there is no such field of that type. */
static gd_variant get_field(const definition *self, int64_t index, gd_type type) {
    tsp_field field;
    OWNED value = tsp_vehicle_field(&self->car.vehicle, (size_t)index, &field)
                      ? field_get(&field, &self->car.vehicle)
                      : (gd_variant){0};
    gd_variant typed;
    return gd_convert(&value, type, &typed) ? typed : gd_new(type);
}

/* GDScript takes a property's type from its getter, so each type has one. */
#define GETTER(name, type, tag)                                                                    \
    static type _get_##name(const definition *self, int64_t index) {                               \
        OWNED value = get_field(self, index, GD_TYPE(tag));                                        \
        return *(const type *)gd_unbox(&value);                                                    \
    }

GETTER(float, double, FLOAT)
GETTER(int, int64_t, INT)
GETTER(switch, bool, BOOL)
GETTER(vector, tsp_vec3, VECTOR3)

static gd_text _get_word(const definition *self, int64_t index) {
    OWNED value = get_field(self, index, GD_TYPE(STRING));
    return gd_to_text(&value);
}

static gd_variant _get_list(const definition *self, int64_t index) {
    return get_field(self, index, GD_TYPE(PACKED_FLOAT32_ARRAY));
}

/* The path at which C can read a file. One that is only in an exported game's pack is copied to a
 * temporary file, which lasts as long as `copy`. */
static gd_text readable_path(const char *path, gd_variant *copy) {
    gd_text whole = ProjectSettings_globalize_path(path);
    struct stat status;
    if (!FileAccess_file_exists(path) || stat(whole.text, &status) == 0) {
        return whole;
    }
    const char *name = strrchr(path, '/');
    *copy = FileAccess_create_temp(FileAccess_READ_WRITE, "", name ? name + 1 : path, false);
    OWNED bytes = FileAccess_get_file_as_bytes(path);
    gd_object *file = gd_to_object(copy);
    if (!file || !FileAccess_store_buffer(file, &bytes)) {
        return whole;
    }
    FileAccess_flush(file);
    return FileAccess_get_path_absolute(file);
}

static tsp_result read_tyre_file(definition *self, const tsp_field *field, const char *path) {
    OWNED copy = {0};
    gd_text whole = readable_path(path, &copy);
    char setting[2 * sizeof whole];
    snprintf(setting, sizeof setting, "%s.%s=%s", field->section, field->key, whole.text);
    tsp_car_def def = tsp_default_car_def();
    def.host = gd_host();
    def.overrides = (const char *[]){setting};
    def.override_count = 1;
    return tsp_vehicle_def_override(&self->car.vehicle, &def, NULL);
}

static void _set_field(definition *self, int64_t index, const gd_variant *value) {
    tsp_field field;
    if (tsp_vehicle_field(&self->car.vehicle, (size_t)index, &field) &&
        gd_check(self->base.object, field.type == TSP_FIELD_TEXT
                                        ? read_tyre_file(self, &field, gd_to_text(value).text)
                                        : field_set(&field, value, &self->car.vehicle))) {
        announce(self, field.type != TSP_FIELD_FLOAT && field.type != TSP_FIELD_VEC3 &&
                           field.type != TSP_FIELD_LIST);
    }
}

/* Godot would store only the properties that differ from their defaults, and a later release could
 * change those. So the fields are stored together, each one that counts. */
static gd_variant get_fields(const definition *self) {
    const tsp_vehicle_def *def = &self->car.vehicle;
    tsp_vehicle_def preset;
    tsp_builtin_vehicle(self->preset, &preset, NULL);
    gd_variant fields = gd_new(GD_TYPE(DICTIONARY));
    tsp_field field;
    for (size_t i = 0; tsp_vehicle_field(def, i, &field); i++) {
        tsp_field_text now;
        tsp_field_text before;
        tsp_field_format(&field, def, &now);
        tsp_field_format(&field, &preset, &before);
        if (field.used || strcmp(now.text, before.text) != 0) {
            gd_set(&fields, gd_from_text(GD_TYPE(STRING), field_name_of(&field).text),
                   field_get(&field, def));
        }
    }
    return fields;
}

static void set_fields(definition *self, const gd_variant *fields) {
    OWNED keys = gd_call(fields, "keys", 0, NULL);
    for (int64_t i = 0, count = gd_size(&keys); i < count; i++) {
        gd_variant key = gd_get(&keys, gd_from_int(i));
        gd_text name = gd_to_text(&key);
        OWNED value = gd_get(fields, key);
        tsp_field field;
        if (field_find(&self->car.vehicle, name.text, &field)) {
            gd_check(self->base.object, field_set(&field, &value, &self->car.vehicle));
        } else {
            gd_error(self->base.object, "%s is not a field of a vehicle", name.text);
        }
    }
    announce(self, true);
}

static int64_t load_car_file(definition *self, const char *path) {
    tsp_car_def def = tsp_default_car_def();
    def.host = gd_host();
    OWNED copy = {0};
    gd_text whole = readable_path(path, &copy);
    if (!gd_check(self->base.object, tsp_car_read(whole.text, &def, NULL, &self->car, NULL))) {
        return GD_ERR_FILE_CANT_READ;
    }
    announce(self, true);
    return GD_OK;
}

static int64_t save_car_file(const definition *self, const char *path) {
    gd_text whole = ProjectSettings_globalize_path(path);
    return gd_check(self->base.object, tsp_car_save(&self->car, whole.text, NULL))
               ? GD_OK
               : GD_ERR_FILE_CANT_WRITE;
}

/* The inspector's two file pickers act when a file is chosen, and stay empty. */
static gd_text _get_no_path(const definition *self) {
    (void)self;
    return (gd_text){""};
}

static void _load_chosen_file(definition *self, const char *path) {
    if (path[0]) {
        load_car_file(self, path);
    }
}

static void _save_chosen_file(const definition *self, const char *path) {
    if (path[0]) {
        save_car_file(self, path);
    }
}

/* The inspector asks this, so that undoing a preset or a loaded file brings back every field. */
static gd_variant _get_linked_undo_properties(const definition *self, const char *property,
                                              const gd_variant *value) {
    (void)self, (void)value;
    gd_variant linked = gd_new(GD_TYPE(PACKED_STRING_ARRAY));
    if (strcmp(property, "preset") == 0 || strcmp(property, "load_from") == 0) {
        gd_call(&linked, "append", 1, (gd_variant[]){gd_from_text(GD_TYPE(STRING), "fields")});
    }
    return linked;
}

static uint32_t usage_of(void *instance, const char *property, uint32_t usage) {
    const definition *self = instance;
    tsp_field field;
    return field_find(&self->car.vehicle, property, &field) && !field.used ? 0 : usage;
}

static bool revert(void *instance, const char *property, gd_variant *value) {
    const definition *self = instance;
    tsp_field field;
    tsp_vehicle_def preset;
    bool found = field_find(&self->car.vehicle, property, &field) &&
                 tsp_builtin_vehicle(self->preset, &preset, NULL) == TSP_OK;
    if (found) {
        *value = field_get(&field, &preset);
    }
    return found;
}

/* The choices of `preset`. */
static char preset_names[512];

static void prepare(void) {
    for (size_t i = 0, length = 0; tsp_builtin_vehicle_name(i); i++) {
        length += (size_t)snprintf(preset_names + length, sizeof preset_names - length, "%s%s",
                                   i ? "," : "", tsp_builtin_vehicle_name(i));
    }
}

#include <TruespinDefinition.inc>

const gd_class DEFINITION_CLASS = {.members = &MEMBERS,
                                   .size = sizeof(definition),
                                   .create = create,
                                   .usage = usage_of,
                                   .revert = revert,
                                   .prepare = prepare,
                                   .add_properties = fields_register,
                                   .describe_properties = fields_describe};
