/* What a look is made of: look.c makes it, and look_draw.c draws it. */
#ifndef COMMON_CAR_LOOK_PARTS_H
#define COMMON_CAR_LOOK_PARTS_H

#include "look.h"
#include "model_look.h"

typedef enum car_mount {
    ON_CHASSIS,
    ON_HUB,
    ON_WHEEL,
    ON_STEERING
} car_mount;

typedef struct car_part {
    tsp_mesh_id mesh;
    tsp_material_id material;
    finish surface;
    car_mount mount;
    int unit;  /* 1 on the trailer */
    int index; /* of the wheel */
    int spokes;
    tsp_mat4 offset;
} car_part;

struct car_look {
    uploads owned;
    bool painted; /* some of it is a built-in body, in one car's paint */
    int sharers;  /* its owners after the first */
    tsp_material_id materials[FINISH_COUNT];
    car_fittings fittings[2];
    int unit_count;
    size_t part_count;
    car_part *parts;
    tsp_hitch_def hitch;
    tsp_mesh_id link; /* of its chain, if it has one */
};

#endif
