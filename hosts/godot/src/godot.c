#include "godot.h"

#include <truespin/host.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The most arguments of gd_call(). */
#define MOST_ARGUMENTS 8

gd_interface gd;

void gd_release(gd_variant *value) {
    gd.destroy(value);
    *value = (gd_variant){0};
}

gd_variant gd_new(gd_type type) {
    gd_variant made;
    GDExtensionCallError error;
    gd.construct(type, &made, NULL, 0, &error);
    return made;
}

gd_variant gd_box(gd_type type, const void *value) {
    gd_variant made;
    gd.boxer(type)(&made, (void *)value);
    return made;
}

void *gd_unbox(const gd_variant *value) {
    gd_type type = gd.type_of(value);
    return type == GD_TYPE(NIL) ? NULL : gd.unboxer(type)((void *)value);
}

bool gd_convert(const gd_variant *value, gd_type type, gd_variant *converted) {
    GDExtensionCallError error = {GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, 0, 0};
    *converted = (gd_variant){0};
    if (gd.can_convert(gd.type_of(value), type)) {
        gd.construct(type, converted, (const void *[]){value}, 1, &error);
    }
    return error.error == GDEXTENSION_CALL_OK;
}

gd_variant gd_from_int(int64_t value) {
    return gd_box(GD_TYPE(INT), &value);
}

gd_variant gd_from_float(double value) {
    return gd_box(GD_TYPE(FLOAT), &value);
}

gd_variant gd_from_object(gd_object *object) {
    return gd_box(GD_TYPE(OBJECT), (void *)&object);
}

gd_variant gd_from_text(gd_type type, const char *text) {
    void *string;
    (type == GD_TYPE(STRING) ? gd.new_string : gd.new_name)((void *)&string, text);
    gd_variant made = gd_box(type, (void *)&string);
    gd.destructor(type)((void *)&string);
    return made;
}

gd_text gd_to_text(const gd_variant *value) {
    OWNED string = gd_new(GD_TYPE(STRING));
    gd.stringify(value, gd_unbox(&string));
    gd_text out = {""};
    gd.to_utf8(gd_unbox(&string), out.text, sizeof out.text - 1);
    return out;
}

gd_object *gd_to_object(const gd_variant *value) {
    return gd.type_of(value) == GD_TYPE(OBJECT) ? *(gd_object **)gd_unbox(value) : NULL;
}

double gd_to_number(const gd_variant *value) {
    OWNED number = {0};
    return gd_convert(value, GD_TYPE(FLOAT), &number) ? *(double *)gd_unbox(&number) : 0;
}

typedef struct closure {
    gd_callback *function;
    void *user;
} closure;

static void call_closure(void *data, const void *const *arguments, GDExtensionInt count,
                         void *result, GDExtensionCallError *error) {
    (void)result;
    const closure *called = data;
    called->function(called->user, count > 0 ? arguments[0] : &(const gd_variant){0});
    error->error = GDEXTENSION_CALL_OK;
}

gd_variant gd_callable(gd_callback *function, void *user) {
    closure *data = gd_reallocate(NULL, 1, sizeof *data);
    *data = (closure){function, user};
    gd_variant made = gd_new(GD_TYPE(CALLABLE));
    gd.new_callable(gd_unbox(&made), &(GDExtensionCallableCustomInfo2){.callable_userdata = data,
                                                                       .token = gd.library,
                                                                       .call_func = call_closure,
                                                                       .free_func = free});
    return made;
}

gd_variant gd_call(const gd_variant *self, const char *method, int count, gd_variant *arguments) {
    const void *pointers[MOST_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        pointers[i] = &arguments[i];
    }
    OWNED name = gd_from_text(GD_TYPE(STRING_NAME), method);
    gd_variant result;
    GDExtensionCallError error;
    gd.call((void *)self, gd_unbox(&name), pointers, count, &result, &error);
    for (int i = 0; i < count; i++) {
        gd_release(&arguments[i]);
    }
    return result;
}

gd_variant gd_get(const gd_variant *container, gd_variant key) {
    gd_variant item;
    GDExtensionBool found;
    gd.get(container, &key, &item, &found);
    gd_release(&key);
    return item;
}

void gd_set(gd_variant *container, gd_variant key, gd_variant value) {
    GDExtensionBool stored;
    gd.set(container, &key, &value, &stored);
    gd_release(&key);
    gd_release(&value);
}

int64_t gd_size(const gd_variant *container) {
    OWNED size = gd_call(container, "size", 0, NULL);
    return (int64_t)gd_to_number(&size);
}

gd_object *gd_construct(const char *class_name) {
    OWNED name = gd_from_text(GD_TYPE(STRING_NAME), class_name);
    gd_object *object = gd.construct_object(gd_unbox(&name));
    Object_notification(object, Object_NOTIFICATION_POSTINITIALIZE, false);
    return object;
}

static gd_text path_of(gd_object *object) {
    if (!Object_is_class(object, "Node")) {
        gd_text path = Resource_get_path(object);
        return path.text[0] ? path : Object_get_class(object);
    }
    if (!Node_is_inside_tree(object)) {
        return Node_get_name(object);
    }
    OWNED path = Node_get_path(object);
    return gd_to_text(&path);
}

void gd_error(gd_object *about, const char *format, ...) {
    gd_text place = about ? path_of(about) : (gd_text){""};
    char message[3 * sizeof place];
    int length = snprintf(message, sizeof message, "%s%s", place.text, about ? ": " : "");
    va_list values;
    va_start(values, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, values);
    va_end(values);
    gd.print_error(message, "truespin", "addons/truespin", 0, true);
}

bool gd_check(gd_object *about, tsp_result result) {
    if (result != TSP_OK) {
        gd_error(about, "%s", tsp_last_error()->message);
    }
    return result == TSP_OK;
}

static void warn(void *user, const char *name, const char *message) {
    (void)user;
    gd.print_warning(message, name, "addons/truespin", 0, true);
}

tsp_host gd_host(void) {
    tsp_host host = tsp_default_host();
    host.warn = warn;
    return host;
}

void *gd_reallocate(void *items, size_t count, size_t item_size) {
    void *resized = realloc(items, count * item_size + 1);
    if (!resized) {
        OS_crash("truespin is out of memory");
        __builtin_unreachable();
    }
    return resized;
}

GDExtensionMethodBindPtr gd_method_bind(const char *class_name, const char *method, int64_t hash) {
    OWNED owner = gd_from_text(GD_TYPE(STRING_NAME), class_name);
    OWNED name = gd_from_text(GD_TYPE(STRING_NAME), method);
    return gd.method_bind(gd_unbox(&owner), gd_unbox(&name), hash);
}

gd_object *gd_singleton(const char *name) {
    OWNED text = gd_from_text(GD_TYPE(STRING_NAME), name);
    return gd.singleton(gd_unbox(&text));
}

gd_variant gd_take_reference(gd_object *object) {
    gd_variant held = gd_from_object(object);
    if (object) {
        RefCounted_unreference(object);
    }
    return held;
}

/* Godot has constructed the result already. */
void gd_return(void *result, gd_type type, gd_variant value) {
    if (type == GD_TYPE(NIL)) {
        gd.destroy(result);
        gd.copy(result, &value);
    } else if (type == GD_TYPE(OBJECT)) {
        gd.set_reference(result, gd_to_object(&value));
    } else {
        gd.destructor(type)(result);
        gd.copier(type)(result, &value);
    }
    gd_release(&value);
}
