/* The add-on's classes. Each has its page in help/. */
#ifndef GODOT_CLASSES_H
#define GODOT_CLASSES_H

#include "class.h"

extern const gd_class INTERPOLATION_CLASS;
extern const gd_class DEFINITION_CLASS;
extern const gd_class WHEEL_CLASS;
extern const gd_class VEHICLE_CLASS;
extern const gd_class TRACES_CLASS;

#endif
