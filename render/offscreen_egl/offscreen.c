/* A context with no display, through EGL's surfaceless platform. */
#include "../desktop/desktop.h"

#include "base/report.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLFW/glfw3.h>

/* The display is shared by the whole process, so it is never terminated. */
tsp_result tspi_offscreen_open(tsp_window *window, tsp_error *error) {
    static const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                                    3,
                                    EGL_CONTEXT_MINOR_VERSION,
                                    3,
                                    EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                    EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                    EGL_NONE};
    window->egl_display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (eglInitialize(window->egl_display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API)) {
        window->offscreen =
            eglCreateContext(window->egl_display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    }
    if (!window->offscreen) {
        return FAIL(error, TSP_UNAVAILABLE,
                    "EGL gives no offscreen OpenGL 3.3 context (error 0x%x); is Mesa installed?",
                    (unsigned)eglGetError());
    }
    return TSP_OK;
}

void tspi_offscreen_close(tsp_window *window) {
    if (eglGetCurrentContext() == window->offscreen) {
        tspi_offscreen_release();
    }
    eglDestroyContext(window->egl_display, window->offscreen);
}

void tspi_offscreen_make_current(tsp_window *window) {
    if (glfwGetCurrentContext()) {
        glfwMakeContextCurrent(NULL);
    }
    if (eglGetCurrentContext() != window->offscreen) {
        eglMakeCurrent(window->egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, window->offscreen);
    }
}

void tspi_offscreen_release(void) {
    if (eglGetCurrentContext()) {
        eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    }
}

GLADapiproc tspi_offscreen_function(const char *name) {
    return eglGetProcAddress(name);
}
