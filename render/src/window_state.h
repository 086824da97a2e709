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
    int device;           /* GLFW's number for it plus 1, or 0 if it is absent or injected */
} joystick_state;

struct tsp_window {
    tsp_host host;
    GladGLContext gl;
    struct GLFWwindow *glfw; /* NULL offscreen */
    void *offscreen;         /* an EGL context, or a hidden GLFW window where there is no EGL */
    void *egl_display;
    tsp_extent extent;
    bool closing, software;
    int windowed[4]; /* x, y, width and height, to restore after full screen */
    double opened_at;

    key_state keys[TSP_KEY_COUNT];
    bool pad_buttons[TSP_KEY_COUNT - TSP_PAD_A]; /* as last read from the device */
    joystick_state joysticks[TSP_MAX_JOYSTICKS];
    tsp_gamepad gamepad;
    tsp_mouse mouse;
    float pointer[2]; /* points, for the next poll */
    bool mouse_known;
    float pending_wheel;
};

/* Opens a window with an OpenGL 3.3 context. Without a definition it is hidden. */
tsp_result tspi_open_glfw_window(const tsp_window_def *def, struct GLFWwindow **opened,
                                 tsp_error *error);

tsp_result tspi_offscreen_open(tsp_window *window, tsp_error *error);
void tspi_offscreen_close(tsp_window *window);
void tspi_offscreen_make_current(tsp_window *window);
/* Releases whatever EGL context is current: a thread cannot also have a current GLX context. */
void tspi_offscreen_release(void);
GLADapiproc tspi_offscreen_function(const char *name);

void tspi_input_listen(tsp_window *window);
void tspi_input_poll(tsp_window *window);

#endif
