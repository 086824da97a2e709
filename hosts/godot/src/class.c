#include "class.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The most arguments of a method or a signal. */
#define MOST_ARGUMENTS 8

static gd_variant name_of(const char *text) {
    return gd_from_text(GD_TYPE(STRING_NAME), text);
}

/* An object's binding for the token `gd.library` points to its instance. */
static void *make_binding(void *token, void *object) {
    (void)token, (void)object;
    return memset(gd_reallocate(NULL, 1, sizeof(void *)), 0, sizeof(void *));
}

static void free_binding(void *token, void *object, void *binding) {
    (void)token, (void)object;
    free(binding);
}

void *gd_instance_of(gd_object *object, const gd_class *kind) {
    gd_instance **bound = object ? gd.binding(object, gd.library, NULL) : NULL;
    return bound && *bound && (*bound)->kind == kind ? *bound : NULL;
}

static void *create(void *data, GDExtensionBool finish) {
    static const GDExtensionInstanceBindingCallbacks callbacks = {make_binding, free_binding, NULL};
    const gd_class *kind = data;
    OWNED name = name_of(kind->members->name);
    OWNED parent = name_of(kind->members->parent);
    gd_instance *self = memset(gd_reallocate(NULL, 1, kind->size), 0, kind->size);
    *self = (gd_instance){gd.construct_object(gd_unbox(&parent)), kind};
    gd.set_instance(self->object, gd_unbox(&name), self);
    *(gd_instance **)gd.binding(self->object, gd.library, &callbacks) = self;
    if (kind->create) {
        kind->create(self);
    }
    if (finish) {
        Object_notification(self->object, Object_NOTIFICATION_POSTINITIALIZE, false);
    }
    return self->object;
}

void *gd_create(const gd_class *kind) {
    return gd_instance_of(create((void *)kind, true), kind);
}

static void destroy(void *data, void *self) {
    const gd_class *kind = data;
    if (kind->destroy) {
        kind->destroy(self);
    }
    free(self);
}

static const gd_class *class_of(void *self) {
    return ((gd_instance *)self)->kind;
}

static void notify(void *self, int32_t what, GDExtensionBool reversed) {
    (void)reversed;
    class_of(self)->notify(self, what);
}

static gd_text text_of_name(const void *name) {
    OWNED boxed = gd_box(GD_TYPE(STRING_NAME), name);
    return gd_to_text(&boxed);
}

static GDExtensionBool validate(void *self, GDExtensionPropertyInfo *property) {
    gd_text name = text_of_name(property->name);
    property->usage = class_of(self)->usage(self, name.text, property->usage);
    return true;
}

static GDExtensionBool get_revert(void *self, const void *property, void *value) {
    gd_text name = text_of_name(property);
    return class_of(self)->revert(self, name.text, value);
}

static GDExtensionBool can_revert(void *self, const void *property) {
    OWNED value = {0};
    return get_revert(self, property, &value);
}

static void get_warnings(void *self, const void *const *arguments, void *result) {
    (void)arguments;
    gd_text warning = class_of(self)->warning(self);
    gd_variant list = gd_new(GD_TYPE(PACKED_STRING_ARRAY));
    if (warning.text[0]) {
        gd_call(&list, "append", 1, (gd_variant[]){gd_from_text(GD_TYPE(STRING), warning.text)});
    }
    gd_return(result, GD_TYPE(PACKED_STRING_ARRAY), list);
}

static GDExtensionClassCallVirtual find_virtual(void *data, const void *name, uint32_t hash) {
    (void)data, (void)hash;
    gd_text method = text_of_name(name);
    return strcmp(method.text, "_get_configuration_warnings") == 0 ? get_warnings : NULL;
}

/* A call from untyped code: its arguments are converted, and passed on as typed code would. */
static void call_untyped(void *data, void *self, const void *const *given, GDExtensionInt count,
                         void *result, GDExtensionCallError *error) {
    const gd_method *method = data;
    if (count != method->count) {
        *error = (GDExtensionCallError){count < method->count
                                            ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                            : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                        0, method->count};
        return;
    }
    gd_variant converted[MOST_ARGUMENTS] = {0};
    const void *pointers[MOST_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        const gd_info *wanted = &method->arguments[i];
        bool fits =
            wanted->type == GD_TYPE(NIL) || gd_convert(given[i], wanted->type, &converted[i]);
        gd_object *object = gd_to_object(&converted[i]);
        if (!fits || (object && !Object_is_class(object, wanted->class_name))) {
            *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i,
                                            (int32_t)wanted->type};
        }
        pointers[i] = wanted->type == GD_TYPE(NIL) ? given[i] : gd_unbox(&converted[i]);
    }
    gd_type type = method->result.type;
    if (error->error == GDEXTENSION_CALL_OK && type == GD_TYPE(OBJECT)) {
        gd_object *object = NULL;
        method->call(data, self, pointers, (void *)&object);
        bool counted = object && Object_is_class(object, "RefCounted");
        *(gd_variant *)result = counted ? gd_take_reference(object) : gd_from_object(object);
    } else if (error->error == GDEXTENSION_CALL_OK) {
        *(gd_variant *)result = gd_new(type);
        method->call(data, self, pointers, type == GD_TYPE(NIL) ? result : gd_unbox(result));
    }
    for (int i = 0; i < count; i++) {
        gd_release(&converted[i]);
    }
}

/* Descriptions in Godot's form, and the strings that they point to. */
typedef struct described {
    int count;
    GDExtensionPropertyInfo items[MOST_ARGUMENTS + 1];
    gd_variant strings[MOST_ARGUMENTS + 1][3];
} described;

static void describe(described *list, const gd_info *infos, int count) {
    for (const gd_info *info = infos; info < infos + count; info++) {
        gd_variant *strings = list->strings[list->count];
        strings[0] = name_of(info->name);
        strings[1] = name_of(info->class_name);
        strings[2] = gd_from_text(GD_TYPE(STRING), info->hint_text);
        uint32_t usage = info->type == GD_TYPE(NIL) ? GD_PROPERTY_USAGE_NIL_IS_VARIANT : 0;
        list->items[list->count++] =
            (GDExtensionPropertyInfo){info->type, gd_unbox(&strings[0]), gd_unbox(&strings[1]),
                                      info->hint, gd_unbox(&strings[2]), usage | GD_USAGE_DEFAULT};
    }
}

static void release_described(described *list) {
    for (int i = 0; i < list->count; i++) {
        for (int k = 0; k < 3; k++) {
            gd_release(&list->strings[i][k]);
        }
    }
}

static void register_method(const gd_variant *owner, const gd_method *method) {
    OWNED name = name_of(method->name);
    described list = {0};
    describe(&list, &method->result, 1);
    describe(&list, method->arguments, method->count);
    GDExtensionClassMethodArgumentMetadata metadata[MOST_ARGUMENTS] = {0};
    gd.register_method(gd.library, gd_unbox(owner),
                       &(GDExtensionClassMethodInfo){.name = gd_unbox(&name),
                                                     .method_userdata = (void *)method,
                                                     .call_func = call_untyped,
                                                     .ptrcall_func = method->call,
                                                     .method_flags = method->flags,
                                                     .has_return_value = method->returns,
                                                     .return_value_info = list.items,
                                                     .argument_count = (uint32_t)method->count,
                                                     .arguments_info = list.items + 1,
                                                     .arguments_metadata = metadata});
    release_described(&list);
}

static void register_signal(const gd_variant *owner, const gd_signal *signal) {
    OWNED name = name_of(signal->name);
    described list = {0};
    describe(&list, signal->arguments, signal->count);
    gd.register_signal(gd.library, gd_unbox(owner), gd_unbox(&name), list.items, list.count);
    release_described(&list);
}

void gd_register_property(const gd_class *kind, const gd_property *property, const char *prefix,
                          int64_t index) {
    OWNED owner = name_of(kind->members->name);
    if (property->group[0]) {
        OWNED group = gd_from_text(GD_TYPE(STRING), property->group);
        OWNED start = gd_from_text(GD_TYPE(STRING), prefix);
        gd.register_group(gd.library, gd_unbox(&owner), gd_unbox(&group), gd_unbox(&start));
    }
    OWNED setter = name_of(property->setter);
    OWNED getter = name_of(property->getter);
    described list = {0};
    describe(&list, &property->info, 1);
    list.items->usage = property->usage;
    gd.register_property(gd.library, gd_unbox(&owner), list.items, gd_unbox(&setter),
                         gd_unbox(&getter), index);
    release_described(&list);
}

void gd_register(const gd_class *kind) {
    if (kind->prepare) {
        kind->prepare();
    }
    const gd_members *members = kind->members;
    OWNED name = name_of(members->name);
    OWNED parent = name_of(members->parent);
    gd.register_class(gd.library, gd_unbox(&name), gd_unbox(&parent),
                      &(GDExtensionClassCreationInfo5){
                          .is_exposed = members->help != NULL,
                          .property_can_revert_func = kind->revert ? can_revert : NULL,
                          .property_get_revert_func = kind->revert ? get_revert : NULL,
                          .validate_property_func = kind->usage ? validate : NULL,
                          .notification_func = kind->notify ? notify : NULL,
                          .create_instance_func = create,
                          .free_instance_func = destroy,
                          .get_virtual_func = kind->warning ? find_virtual : NULL,
                          .class_userdata = (void *)kind});
    if (!members->help) {
        return;
    }
    for (const gd_method *method = members->methods; method->name; method++) {
        register_method(&name, method);
    }
    for (const gd_property *property = members->properties; property->getter; property++) {
        gd_register_property(kind, property, "", -1);
    }
    for (const gd_signal *signal = members->signals; signal->name; signal++) {
        register_signal(&name, signal);
    }
    if (kind->add_properties) {
        kind->add_properties(kind);
    }
}

void gd_unregister(const gd_class *kind) {
    OWNED name = name_of(kind->members->name);
    gd.unregister_class(gd.library, gd_unbox(&name));
}

void gd_register_help(const gd_class *kind) {
    GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars load =
        (GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars)(void (*)(void))gd.find(
            "editor_help_load_xml_from_utf8_chars");
    const char *page = (const char *)kind->members->help;
    if (kind->describe_properties) {
        char *more = kind->describe_properties();
        const char *end = strstr(page, "</members>");
        size_t size = strlen(page) + strlen(more) + 1;
        char *whole = gd_reallocate(NULL, size, 1);
        snprintf(whole, size, "%.*s%s%s", (int)(end - page), page, more, end);
        load(whole);
        free(whole);
        free(more);
    } else if (page) {
        load(page);
    }
}
