/* A window's private state. */
#ifndef RENDER_WINDOW_STATE_H
#define RENDER_WINDOW_STATE_H

#include "checks.h"
#include "render/native.h"

#include <glad/gl.h>

typedef struct key_state {
    bool down;
    bool pressed_since_take; /* pressed since tsp_key_take() last asked */
    int pending_presses;     /* presses since the last poll */
    int presses;             /* presses in the last poll */
} key_state;

typedef struct joystick_state {
    tsp_joystick polled;
    tsp_joystick pending; /* for the next poll */
    int device;           /* the system's number for it plus 1, or 0 if it is absent or injected */
} joystick_state;

typedef struct drop_list {
    char *paths[TSP_MAX_DROPPED];
    int count;
} drop_list;

struct tsp_window {
    tsp_host host;
    GladGLContext gl;
    struct GLFWwindow *glfw; /* NULL offscreen, and in a browser */
    void *offscreen;         /* an EGL context, or a hidden GLFW window where there is no EGL */
    void *egl_display;
    tsp_extent extent;
    bool on_display, closing, software, touch_screen;
    int windowed[4];  /* x, y, width and height, to restore after full screen */
    double opened_at; /* s of wall time, plus however long the window has been hidden */
    bool hidden;      /* its tab is, in a browser */
    double hidden_at;

    key_state keys[TSP_KEY_COUNT];
    bool pad_buttons[TSP_KEY_COUNT - TSP_PAD_A]; /* as last read from the device */
    joystick_state joysticks[TSP_MAX_JOYSTICKS];
    tsp_gamepad gamepad;
    tsp_mouse mouse;
    float pointer[2]; /* points, for the next poll */
    bool mouse_known;
    float pending_wheel;
    drop_list drops, pending_drops;
};

/* Whether the context is WebGL 2, which is OpenGL ES 3.0, and not OpenGL 3.3. */
static inline bool is_webgl(const GladGLContext *gl) {
    return gl->ES_VERSION_3_0;
}

/* desktop/ and browser/ each define these, and the public functions that act on the system. */

/* Opens the context, loads its functions, and makes it current. */
tsp_result tspi_window_open(tsp_window *window, const tsp_window_def *def, tsp_error *error);
/* Frees as much as that opened. */
void tspi_window_free(tsp_window *window);
/* Updates the extent and the pending input of a window that is on a display. */
void tspi_window_read_events(tsp_window *window);
/* Sleeps until there is input, or for at most this long. */
void tspi_window_wait(double seconds);
/* Seconds, or 0 if the display does not say. */
double tspi_window_refresh_period(const tsp_window *window);

/* input.c */

/* Takes the state of the device that has this number in the system. */
void tspi_joystick_update(tsp_window *window, int device, bool is_gamepad, tsp_joystick state);
void tspi_input_poll(tsp_window *window);
void tspi_input_free(tsp_window *window);

#endif
