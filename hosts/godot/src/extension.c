/* The library's entry point. */
#include "branches.h"
#include "classes.h"
#include "fields.h"
#include "loop.h"
#include "resets.h"
#include "vehicle.h"

#include "base/memory.h"

static const gd_class *const CLASSES[] = {&RESET_LISTENER_CLASS, &INTERPOLATION_CLASS,
                                          &DEFINITION_CLASS,     &WHEEL_CLASS,
                                          &VEHICLE_CLASS,        &TRACES_CLASS};

static void initialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
        if (level == GDEXTENSION_INITIALIZATION_SCENE) {
            gd_register(CLASSES[i]);
        } else if (level == GDEXTENSION_INITIALIZATION_EDITOR && Engine_is_editor_hint()) {
            gd_register_help(CLASSES[i]);
        }
    }
}

static void deinitialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        branches_free();
        worlds_free_empty();
        fields_free();
        for (size_t i = COUNT_OF(CLASSES); i-- > 0;) {
            gd_unregister(CLASSES[i]);
        }
    }
}

#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
    GDExtensionBool
    truespin_start(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                   GDExtensionInitialization *out);

GDExtensionBool truespin_start(GDExtensionInterfaceGetProcAddress find,
                               GDExtensionClassLibraryPtr library, GDExtensionInitialization *out) {
    gd.find = find;
    gd.library = library;
#define X(field, name, type) gd.field = (GDExtensionInterface##type)(void (*)(void))find(#name);
    GD_FUNCTIONS(X)
#undef X
    gd.register_loop(library, &(GDExtensionMainLoopCallbacks){.frame_func = loop_end_frame});
    *out = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize,
                                       deinitialize};
    return true;
}
