/* The graphics layer of a game with no scene tree: a matrix stack and a display list, made anew in
 * each tick. Adding interpolation to such a game is one tsp_record call in each of these. */
#ifndef IMMEDIATE_MODE_GFX_H
#define IMMEDIATE_MODE_GFX_H

#include <truespin/draw.h>
#include <truespin/record.h>

#define GFX_MOST_COMMANDS 256
#define GFX_STACK_DEPTH 8

typedef struct gfx_command {
    tsp_mesh_id mesh;
    tsp_color tint;
    float spin; /* rad/s about X, for the blur of a wheel */
    tsp_mat4 matrix;
} gfx_command;

typedef struct gfx {
    tsp_recorder *recorder;
    tsp_mat4 stack[GFX_STACK_DEPTH];
    int top;
    tsp_eye camera;
    gfx_command commands[GFX_MOST_COMMANDS];
    int command_count;
} gfx;

/* Empties the display list, and sets its camera. */
void gfx_start(gfx *g, const tsp_recorded_camera *camera);

/* Each object is drawn between these: they save the matrix, and tell the recorder what it is. */
void gfx_begin_object(gfx *g, const void *object, int part);
void gfx_end_object(gfx *g);

void gfx_translate(gfx *g, tsp_vec3 offset);
void gfx_rotate(gfx *g, tsp_vec3 axis, tsp_angle angle);
void gfx_scale(gfx *g, float scale);
/* Yaw, pitch and roll, as 16-bit binary angles. */
void gfx_rotate_binary(gfx *g, int16_t pitch, int16_t yaw, int16_t roll);

void gfx_draw(gfx *g, tsp_mesh_id mesh, tsp_color tint, float spin);

#endif
