/* An offscreen context for Windows and macOS, which have no EGL: a window that is never shown. */
#include "../desktop/desktop.h"

#include <GLFW/glfw3.h>

tsp_result tspi_offscreen_open(tsp_window *window, tsp_error *error) {
    GLFWwindow *hidden = NULL;
    tsp_result result = tspi_open_glfw_window(NULL, &hidden, error);
    window->offscreen = hidden;
    return result;
}

void tspi_offscreen_close(tsp_window *window) {
    glfwDestroyWindow(window->offscreen);
}

void tspi_offscreen_make_current(tsp_window *window) {
    if (glfwGetCurrentContext() != window->offscreen) {
        glfwMakeContextCurrent(window->offscreen);
    }
}

/* GLFW itself releases one of its contexts when another is made current. */
void tspi_offscreen_release(void) {
}

GLADapiproc tspi_offscreen_function(const char *name) {
    return glfwGetProcAddress(name);
}
