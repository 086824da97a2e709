/** @file
 *  Car files: a whole vehicle, and the model that draws it, as INI text. */
#ifndef TRUESPIN_CAR_FILE_H
#define TRUESPIN_CAR_FILE_H

#include <truespin/car_model.h>
#include <truespin/vehicle_def.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The format that is written. Every earlier one is read too. */
#define TSP_CAR_FORMAT 2
/** The most keys in a car file. */
#define TSP_MAX_CAR_KEYS 2000
/** The longest path of a model, with its final zero. */
#define TSP_MAX_MODEL_PATH 4096

/** What a car file holds. It is plain data. */
typedef struct tsp_car {
    tsp_vehicle_def vehicle;        /**< for tsp_vehicle_create(), with any .tir file read in */
    char model[TSP_MAX_MODEL_PATH]; /**< the full path of the model that draws it, or "" */
    tsp_car_hints hints;            /**< for tsp_car_model_create() on that model */
    char wheel_model[TSP_MAX_MODEL_PATH]; /**< the full path of its wheel's own model, or "" */
} tsp_car;

/** How a car is read. */
typedef struct tsp_car_def {
    tsp_stamp stamp;              /**< see tsp_stamp */
    tsp_host host;                /**< memory, and the warning "unused-key" */
    const char *const *overrides; /**< such as "chassis.mass=900"; they win over the file */
    size_t override_count;        /**< the length of `overrides` */
    tsp_file_hook *on_file;       /**< is told of each tyre file and model file; or NULL */
    const tsp_model *model;       /**< if not NULL, your own model, used in place of `model.file` */
} tsp_car_def;

/** How tsp_car_read() gets the model that a car names. */
typedef struct tsp_model_reader {
    bool (*is_model_path)(const char *path); /**< tells a model's path from a car file's */
    /** Reads a model, which needs no textures. `def` is the one that the car is read with. */
    tsp_result (*load)(const char *path, const tsp_car_def *def, tsp_model **model,
                       tsp_error *error);
    void (*destroy)(tsp_model *model); /**< frees what `load` gave */
} tsp_model_reader;

/** A field's value as a car file has it. */
typedef struct tsp_field_text {
    char text[1024]; /**< a number, a list of numbers, a word or a path */
} tsp_field_text;

/** The defaults, with no overrides. */
TSP_API tsp_car_def tsp_default_car_def(void);

/** Gets a car from a built-in vehicle's name, a model whose wheels are found, or a car file ("-"
 *  for standard input). `def` may be NULL. The result has passed tsp_vehicle_def_check(). This
 *  function imports models, so it is in truespin::io. */
TSP_API tsp_result tsp_car_load(const char *source, const tsp_car_def *def, tsp_car *car,
                                tsp_error *error);

/** The same without Assimp: `reader` reads the models. With NULL, a model's path is given as
 *  the file has it, and the car must come from `def->model` or from the file alone, as it does in
 *  a file that tsp_car_save() wrote. */
TSP_API tsp_result tsp_car_read(const char *source, const tsp_car_def *def,
                                const tsp_model_reader *reader, tsp_car *car, tsp_error *error);

/** Applies only `def->overrides` to a vehicle's definition, as for tsp_vehicle_set_def(). They are
 *  checked together, and a failure changes nothing. Keys of `car` and `model` are refused. */
TSP_API tsp_result tsp_vehicle_def_override(tsp_vehicle_def *vehicle, const tsp_car_def *def,
                                            tsp_error *error);

/** Writes a car file, whole or not at all, or to standard output for "-". Reading it gives the same
 *  numbers, bit for bit. Fails for what a file cannot hold: a tyre hook, or a chassis' own shapes.
 */
TSP_API tsp_result tsp_car_save(const tsp_car *car, const char *path, tsp_error *error);

/** Sets a field from text as a car file has it. A failure changes nothing, and its message begins
 *  with the field's name. */
TSP_API tsp_result tsp_field_parse(const tsp_field *field, const char *text, tsp_vehicle_def *def,
                                   tsp_error *error);

/** Writes a field's value as text, which tsp_field_parse() reads back exactly. */
TSP_API void tsp_field_format(const tsp_field *field, const tsp_vehicle_def *def,
                              tsp_field_text *text);

#ifdef __cplusplus
}
#endif
#endif
