/* A window of GLFW's, or an offscreen context: its size and its swaps. */
#include "desktop.h"

#include "base/report.h"

#include <GLFW/glfw3.h>
#include <stdlib.h>
#include <string.h>

static tsp_result glfw_failure(tsp_error *error) {
    const char *cause = NULL;
    glfwGetError(&cause);
#ifdef __linux__
    if (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY")) {
        cause = "neither DISPLAY nor WAYLAND_DISPLAY is set";
    }
#endif
    return FAIL(error, TSP_UNAVAILABLE, "no window can be opened: %s", cause ? cause : "no cause");
}

/* GLFW is shared by the whole process, so it is never terminated. */
tsp_result tspi_open_glfw_window(const tsp_window_def *def, GLFWwindow **opened, tsp_error *error) {
#if defined(__linux__) && defined(GLFW_PLATFORM)
    /* GLFW 3.4 prefers Wayland, but OpenXR is given a GLX context, which needs X11. */
    const char *x11 = getenv("DISPLAY");
    if (x11 && *x11 && glfwPlatformSupported(GLFW_PLATFORM_X11)) {
        glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    }
#endif
    if (!glfwInit()) {
        return glfw_failure(error);
    }
    tspi_offscreen_release();
    glfwDefaultWindowHints();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_VISIBLE, def != NULL);
    *opened =
        def ? glfwCreateWindow(def->width, def->height, def->title ? def->title : "", NULL, NULL)
            : glfwCreateWindow(1, 1, "", NULL, NULL);
    return *opened ? TSP_OK : glfw_failure(error);
}

static tsp_result open_on_display(tsp_window *window, const tsp_window_def *def, tsp_error *error) {
    TRY(tspi_open_glfw_window(def, &window->glfw, error));
    tspi_input_listen(window);
    tsp_window_set_vsync(window, def->vsync);
    return TSP_OK;
}

/* A minimised window reports a size of 0, so it keeps the size that it had. */
static void read_extent(tsp_window *window) {
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window->glfw, &width, &height);
    if (tspi_require_size(NULL, width, height) == TSP_OK) {
        window->extent.width = width;
        window->extent.height = height;
        glfwGetWindowContentScale(window->glfw, &window->extent.scale, NULL);
    }
}

tsp_result tspi_window_open(tsp_window *window, const tsp_window_def *def, tsp_error *error) {
    TRY(def->offscreen ? tspi_offscreen_open(window, error) : open_on_display(window, def, error));
    tsp_window_make_current(window);
    if (!gladLoadGLContext(&window->gl,
                           window->glfw ? glfwGetProcAddress : tspi_offscreen_function)) {
        return FAIL(error, TSP_UNAVAILABLE, "the functions of OpenGL 3.3 cannot be loaded");
    }
    const char *device = (const char *)window->gl.GetString(GL_RENDERER);
    window->software = strstr(device, "llvmpipe") || strstr(device, "softpipe");
    if (window->glfw) {
        read_extent(window);
    }
    return TSP_OK;
}

void tspi_window_free(tsp_window *window) {
    if (window->glfw) {
        glfwDestroyWindow(window->glfw);
    } else if (window->offscreen) {
        tspi_offscreen_close(window);
    }
}

void tspi_window_read_events(tsp_window *window) {
    glfwPollEvents();
    read_extent(window);
    window->closing |= glfwWindowShouldClose(window->glfw) != 0;
    tspi_input_read(window);
}

void tspi_window_wait(double seconds) {
    glfwWaitEventsTimeout(seconds);
}

double tspi_window_refresh_period(const tsp_window *window) {
    GLFWmonitor *monitor = glfwGetWindowMonitor(window->glfw);
    monitor = monitor ? monitor : glfwGetPrimaryMonitor();
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    return mode && mode->refreshRate > 0 ? 1.0 / mode->refreshRate : 0;
}

void tsp_window_make_current(tsp_window *window) {
    if (!window->glfw) {
        tspi_offscreen_make_current(window);
    } else if (glfwGetCurrentContext() != window->glfw) {
        tspi_offscreen_release();
        glfwMakeContextCurrent(window->glfw);
    }
}

void tsp_window_swap(tsp_window *window) {
    tsp_window_make_current(window);
    if (window->glfw) {
        glfwSwapBuffers(window->glfw);
    } else {
        window->gl.Finish();
    }
}

tsp_result tsp_window_resize(tsp_window *window, int width, int height) {
    TRY(tspi_require_size(NULL, width, height));
    if (!window->glfw) {
        window->extent = (tsp_extent){width, height, 1};
        return TSP_OK;
    }
    /* GLFW's own unit is the pixel on some systems and the point on others. */
    int units = 1;
    glfwGetWindowSize(window->glfw, &units, NULL);
    float units_per_point = window->extent.scale * (float)units / (float)window->extent.width;
    glfwSetWindowSize(window->glfw, (int)ceilf((float)width * units_per_point),
                      (int)ceilf((float)height * units_per_point));
    return TSP_OK;
}

void tsp_window_set_title(tsp_window *window, const char *title) {
    if (window->glfw) {
        glfwSetWindowTitle(window->glfw, title);
    }
}

void tsp_window_set_vsync(tsp_window *window, bool vsync) {
    if (window->glfw) {
        tsp_window_make_current(window);
        glfwSwapInterval(vsync);
    }
}

void tsp_window_set_fullscreen(tsp_window *window, bool fullscreen) {
    if (!window->glfw || fullscreen == (glfwGetWindowMonitor(window->glfw) != NULL)) {
        return;
    }
    int *place = window->windowed;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (!fullscreen) {
        glfwSetWindowMonitor(window->glfw, NULL, place[0], place[1], place[2], place[3], 0);
    } else if (monitor) {
        glfwGetWindowPos(window->glfw, &place[0], &place[1]);
        glfwGetWindowSize(window->glfw, &place[2], &place[3]);
        const GLFWvidmode *mode = glfwGetVideoMode(monitor);
        glfwSetWindowMonitor(window->glfw, monitor, 0, 0, mode->width, mode->height,
                             GLFW_DONT_CARE);
    }
}
