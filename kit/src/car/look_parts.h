/* The inside of a car_look, which look.c creates and look_draw.c draws. */
#ifndef KIT_LOOK_PARTS_H
#define KIT_LOOK_PARTS_H

#include "bodies/coachwork.h"

#include <truespin/model_look.h>

/* The node that a part is attached to. A hub steers but does not spin. */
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
    int unit;   /* 0 on the vehicle, 1 on the trailer */
    int index;  /* the wheel's number, for ON_HUB and ON_WHEEL */
    int spokes; /* for the spin blur; 0 for none */
    tsp_mat4 offset;
} car_part;

struct tsp_car_look {
    tsp_uploads owned;
    bool painted; /* it includes a built-in body, whose paint belongs to one car */
    int sharers;  /* the number of owners besides the first */
    tsp_material_id materials[FINISH_COUNT];
    tsp_car_fittings fittings[2];
    int unit_count;
    size_t part_count, part_capacity;
    car_part *parts;
    car_part spare; /* takes the place of a part that there was no memory for */
    tsp_builder *builders[FINISH_COUNT]; /* only while the look is being created */
    tsp_hitch_def hitch;
    tsp_mesh_id link; /* one link of the tow chain, if there is one */
};

#endif
