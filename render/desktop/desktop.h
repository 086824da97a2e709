/* What the files of the desktop's window share. */
#ifndef RENDER_DESKTOP_H
#define RENDER_DESKTOP_H

#include "../src/window_state.h"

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
void tspi_input_read(tsp_window *window);

#endif
