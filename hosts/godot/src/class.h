/* Classes of our own. A class has a page help/NAME.xml, a source file that ends by including
 * NAME.inc and defining a gd_class, and a row in extension.c. */
#ifndef GODOT_CLASS_H
#define GODOT_CLASS_H

#include "godot.h"

/* The values of a member's `usage` attribute. */
#define GD_USAGE_DEFAULT GD_PROPERTY_USAGE_DEFAULT
#define GD_USAGE_EDITOR GD_PROPERTY_USAGE_EDITOR
#define GD_USAGE_STORAGE GD_PROPERTY_USAGE_STORAGE

/* A property, an argument or a result. */
typedef struct gd_info {
    gd_type type;
    const char *name;
    const char *class_name;
    uint32_t hint;
    const char *hint_text;
} gd_info;

typedef struct gd_method {
    const char *name;
    GDExtensionClassMethodPtrCall call;
    uint32_t flags;
    bool returns;
    gd_info result;
    int count;
    const gd_info *arguments;
} gd_method;

typedef struct gd_property {
    gd_info info;
    const char *setter, *getter;
    const char *group; /* the heading that starts here in the inspector, or "" */
    uint32_t usage;
} gd_property;

typedef struct gd_signal {
    const char *name;
    int count;
    const gd_info *arguments;
} gd_signal;

/* What generate.py makes of a page. Each table ends with a row of zeros. A class without `help` is
 * hidden from users, and has no tables. */
typedef struct gd_members {
    const char *name, *parent;
    const gd_method *methods;
    const gd_property *properties;
    const gd_signal *signals;
    const unsigned char *help;
} gd_members;

/* Each function may be NULL. */
typedef struct gd_class {
    const gd_members *members;
    size_t size;           /* of an instance, which starts zeroed, and with a gd_instance */
    void (*prepare)(void); /* before the class is registered */
    void (*create)(void *self);
    void (*destroy)(void *self);
    void (*notify)(void *self, int what);
    /* The usage flags that a property has now. */
    uint32_t (*usage)(void *self, const char *property, uint32_t usage);
    /* Gives what the inspector's arrow resets a property to, if that is not its default. */
    bool (*revert)(void *self, const char *property, gd_variant *value);
    /* The warning beside a node in the editor, or "". */
    gd_text (*warning)(void *self);
    /* Registers further properties, and describes them as the help's `member` elements. */
    void (*add_properties)(const struct gd_class *kind);
    char *(*describe_properties)(void);
} gd_class;

typedef struct gd_instance {
    gd_object *object;
    const gd_class *kind;
} gd_instance;

void gd_register(const gd_class *kind);
void gd_unregister(const gd_class *kind);
void gd_register_help(const gd_class *kind);

/* With an `index` from 0, the setter and the getter take that first. `prefix` is what the names of
 * the group's properties start with. */
void gd_register_property(const gd_class *kind, const gd_property *property, const char *prefix,
                          int64_t index);

/* A new instance, with its object. */
void *gd_create(const gd_class *kind);

/* Our instance of an object, or NULL if the object is NULL or of another class. */
void *gd_instance_of(gd_object *object, const gd_class *kind);

#endif
