/* Model cars of known sizes, written as OBJ files. */
#ifndef MODEL_GARAGE_H
#define MODEL_GARAGE_H

#include <truespin/car_model.h>

#include "support/check.h"
#include "support/files.h"

/* A van with a low bonnet, a steering wheel, round lamps and a spare wheel on its back. */
typedef struct garage_car {
    float wheelbase;
    float track; /* 0 for a two-wheeler */
    float radius;
    float height;
    int axles;
    int sides;        /* of a tyre */
    float steered;    /* rad that the front wheels are posed at */
    bool named;       /* the wheels are called so; otherwise "Object1" and so on */
    bool merged;      /* all of it is one object */
    bool whole_axles; /* a shaft joins each pair of wheels into one surface */
    bool twin_rears;
    bool calipers;
    tsp_pose pose; /* from the car's frame to the file's */
} garage_car;

/* 2.6 m between the axles, a track of 1.5 m and wheels of 0.32 m. */
garage_car garage_van(void);

/* Writes the car, and returns the file's path. */
const char *garage_write(const garage_car *car);

/* Loads a model and looks for its car. */
tsp_car_model *garage_find(const char *path, const tsp_car_hints *hints);

/* Frees both. */
void garage_scrap(tsp_car_model *car);

#endif
