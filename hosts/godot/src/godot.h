/* Godot's values and methods, as C sees them.
 *
 * To call a method, write `Node3D_get_transform(node)`: generate.py finds the name and makes the
 * function. A singleton takes no object. Strings go in as `const char *` and come out as gd_text.
 * Arrays, dictionaries, callables and reference-counted results are held in a gd_variant, which is
 * the only type that owns anything. */
#ifndef GODOT_GODOT_H
#define GODOT_GODOT_H

#include <truespin/maths.h>
#include <truespin/result.h>

#include <gdextension_interface.h>

#define GD_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

typedef struct gd_object gd_object;
typedef GDExtensionVariantType gd_type;
typedef uint64_t gd_rid;

typedef struct gd_basis {
    tsp_vec3 rows[3];
} gd_basis;

typedef struct gd_transform {
    gd_basis basis;
    tsp_vec3 origin;
} gd_transform;

/* All zeros is null. */
typedef struct gd_variant {
    uint64_t opaque[3];
} gd_variant;

/* UTF-8. A longer text is cut. */
typedef struct gd_text {
    char text[4096];
} gd_text;

/* The functions of Godot's interface that are used: our name, its name, and its type. */
#define GD_FUNCTIONS(X)                                                                            \
    X(ptrcall, object_method_bind_ptrcall, ObjectMethodBindPtrcall)                                \
    X(method_bind, classdb_get_method_bind, ClassdbGetMethodBind)                                  \
    X(singleton, global_get_singleton, GlobalGetSingleton)                                         \
    X(construct_object, classdb_construct_object2, ClassdbConstructObject2)                        \
    X(set_instance, object_set_instance, ObjectSetInstance)                                        \
    X(binding, object_get_instance_binding, ObjectGetInstanceBinding)                              \
    X(id_of, object_get_instance_id, ObjectGetInstanceId)                                          \
    X(from_id, object_get_instance_from_id, ObjectGetInstanceFromId)                               \
    X(set_reference, ref_set_object, RefSetObject)                                                 \
    X(type_of, variant_get_type, VariantGetType)                                                   \
    X(construct, variant_construct, VariantConstruct)                                              \
    X(copy, variant_new_copy, VariantNewCopy)                                                      \
    X(destroy, variant_destroy, VariantDestroy)                                                    \
    X(call, variant_call, VariantCall)                                                             \
    X(get, variant_get, VariantGet)                                                                \
    X(set, variant_set, VariantSet)                                                                \
    X(stringify, variant_stringify, VariantStringify)                                              \
    X(can_convert, variant_can_convert_strict, VariantCanConvertStrict)                            \
    X(boxer, get_variant_from_type_constructor, GetVariantFromTypeConstructor)                     \
    X(copier, get_variant_to_type_constructor, GetVariantToTypeConstructor)                        \
    X(unboxer, variant_get_ptr_internal_getter, GetVariantGetInternalPtrFunc)                      \
    X(destructor, variant_get_ptr_destructor, VariantGetPtrDestructor)                             \
    X(new_string, string_new_with_utf8_chars, StringNewWithUtf8Chars)                              \
    X(new_name, string_name_new_with_utf8_chars, StringNameNewWithUtf8Chars)                       \
    X(to_utf8, string_to_utf8_chars, StringToUtf8Chars)                                            \
    X(new_callable, callable_custom_create2, CallableCustomCreate2)                                \
    X(packed_bytes, packed_byte_array_operator_index, PackedByteArrayOperatorIndex)                \
    X(print_error, print_error, PrintError)                                                        \
    X(print_warning, print_warning, PrintWarning)                                                  \
    X(register_class, classdb_register_extension_class5, ClassdbRegisterExtensionClass5)           \
    X(unregister_class, classdb_unregister_extension_class, ClassdbUnregisterExtensionClass)       \
    X(register_method, classdb_register_extension_class_method,                                    \
      ClassdbRegisterExtensionClassMethod)                                                         \
    X(register_property, classdb_register_extension_class_property_indexed,                        \
      ClassdbRegisterExtensionClassPropertyIndexed)                                                \
    X(register_group, classdb_register_extension_class_property_group,                             \
      ClassdbRegisterExtensionClassPropertyGroup)                                                  \
    X(register_signal, classdb_register_extension_class_signal,                                    \
      ClassdbRegisterExtensionClassSignal)                                                         \
    X(register_loop, register_main_loop_callbacks, RegisterMainLoopCallbacks)

typedef struct gd_interface {
    GDExtensionInterfaceGetProcAddress find;
    GDExtensionClassLibraryPtr library;
#define X(field, name, type) GDExtensionInterface##type field;
    GD_FUNCTIONS(X)
#undef X
} gd_interface;

extern gd_interface gd;

void gd_release(gd_variant *value);

/* `OWNED value = …;` declares a variant that is released at the end of its scope. */
#define OWNED __attribute__((cleanup(gd_release))) gd_variant

/* The default value of a type. */
gd_variant gd_new(gd_type type);

/* A variant that holds a copy of `*value`. A bool, an int64_t or a double stands for Godot's
 * scalars, and the address of a pointer for an object. */
gd_variant gd_box(gd_type type, const void *value);

/* The address of the value inside a variant, or NULL for null. */
void *gd_unbox(const gd_variant *value);

/* Converts as Godot does for a typed argument. Returns false, and gives null, if it cannot. */
bool gd_convert(const gd_variant *value, gd_type type, gd_variant *converted);

gd_variant gd_from_int(int64_t value);
gd_variant gd_from_float(double value);
gd_variant gd_from_object(gd_object *object);

/* `type` is that of a String or of a StringName. */
gd_variant gd_from_text(gd_type type, const char *text);

/* Any value, as str() writes it. */
gd_text gd_to_text(const gd_variant *value);

/* The object in a variant, or NULL. */
gd_object *gd_to_object(const gd_variant *value);

/* A number in a variant, or 0. */
double gd_to_number(const gd_variant *value);

/* A callable that calls `function` with `user` and the first argument, which may be null. */
typedef void gd_callback(void *user, const gd_variant *argument);
gd_variant gd_callable(gd_callback *function, void *user);

/* Calls a method of any value by its name: for those of arrays and dictionaries, and those that
 * take any number of arguments. It releases the arguments. */
gd_variant gd_call(const gd_variant *self, const char *method, int count, gd_variant *arguments);

/* Reads or writes an item of an array or a dictionary. These release `key` and `value`. */
gd_variant gd_get(const gd_variant *container, gd_variant key);
void gd_set(gd_variant *container, gd_variant key, gd_variant value);

int64_t gd_size(const gd_variant *container);

/* A new object. Put a reference-counted one in a variant, and give a node a parent. */
gd_object *gd_construct(const char *class_name);

/* Writes an error to Godot's log, after the path of the node or resource unless that is NULL. */
__attribute__((format(printf, 2, 3))) void gd_error(gd_object *about, const char *format, ...);

/* Logs tsp_last_error() unless `result` is TSP_OK, and returns whether it is. */
bool gd_check(gd_object *about, tsp_result result);

/* The default host, with warnings going to Godot's log. */
struct tsp_host gd_host(void);

/* Resizes an array, or ends the program as Godot does when memory runs out. */
void *gd_reallocate(void *items, size_t count, size_t item_size);

static inline tsp_mat4 gd_to_matrix(const gd_transform *t) {
    const tsp_vec3 *r = t->basis.rows;
    return (tsp_mat4){{r[0].x, r[1].x, r[2].x, 0, r[0].y, r[1].y, r[2].y, 0, r[0].z, r[1].z, r[2].z,
                       0, t->origin.x, t->origin.y, t->origin.z, 1}};
}

static inline gd_transform gd_from_matrix(const tsp_mat4 *matrix) {
    const float *m = matrix->m;
    return (gd_transform){{{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}},
                          {m[12], m[13], m[14]}};
}

static inline tsp_pose gd_to_pose(gd_transform transform) {
    tsp_mat4 matrix = gd_to_matrix(&transform);
    return tsp_mat4_decompose(&matrix, NULL, NULL);
}

static inline gd_transform gd_from_pose(tsp_pose pose) {
    tsp_mat4 matrix = tsp_pose_matrix(pose);
    return gd_from_matrix(&matrix);
}

/* Converts an axle between a node's own frame and that of its pose's rotation, either way. The two
 * differ for a mirrored node, whose pose has a negative scale along X. */
static inline tsp_vec3 gd_mirror_axle(tsp_vec3 axle, tsp_pose pose) {
    return pose.scale.x < 0 ? tsp_v3(axle.x, -axle.y, -axle.z) : axle;
}

/* For generated code. */
GDExtensionMethodBindPtr gd_method_bind(const char *class_name, const char *method, int64_t hash);
gd_object *gd_singleton(const char *name);
gd_variant gd_take_reference(gd_object *object);
void gd_return(void *result, gd_type type, gd_variant value);

#include <godot_api.h>

/* Transforms a Node3D in its parent's frame. */
static inline void gd_transform_by(gd_object *node, const tsp_mat4 *change) {
    gd_transform before = Node3D_get_transform(node);
    tsp_mat4 matrix = gd_to_matrix(&before);
    matrix = tsp_mat4_mul(change, &matrix);
    Node3D_set_transform(node, gd_from_matrix(&matrix));
}

#endif
