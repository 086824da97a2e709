/* A window that is a page's canvas, with a WebGL 2 context. The page's style sets its size. */
#include "browser.h"

#include "base/report.h"

#include <emscripten.h>
#include <string.h>

/* Pixels a point. A phone's 3 would more than double the cost of a frame, for little gain. */
#define MAX_SCALE 2
/* From the extension WEBGL_debug_renderer_info. */
#define UNMASKED_RENDERER 0x9246

EM_JS(bool, has_coarse_pointer, (void), { return matchMedia("(pointer: coarse)").matches; })

static void fit_canvas(tsp_window *window) {
    double width = 0;
    double height = 0;
    emscripten_get_element_css_size(CANVAS, &width, &height);
    double scale = fmin(emscripten_get_device_pixel_ratio(), MAX_SCALE);
    scale = fmin(scale, TSP_MAX_PICTURE_SIDE / fmax(width, height));
    tsp_extent extent = {(int)lround(width * scale), (int)lround(height * scale), (float)scale};
    if (tspi_require_size(NULL, extent.width, extent.height) == TSP_OK) {
        window->extent = extent;
    }
    /* Setting the size, even to what it is, makes the browser allocate the canvas again. */
    emscripten_get_canvas_element_size(CANVAS, &extent.width, &extent.height);
    if (extent.width != window->extent.width || extent.height != window->extent.height) {
        emscripten_set_canvas_element_size(CANVAS, window->extent.width, window->extent.height);
    }
}

static GLADapiproc find_function(const char *name) {
    void *address = emscripten_webgl_get_proc_address(name);
    GLADapiproc function;
    memcpy(&function, &address, sizeof function);
    return function;
}

static bool is_software(const tsp_window *window, EMSCRIPTEN_WEBGL_CONTEXT_HANDLE context) {
    bool told = emscripten_webgl_enable_extension(context, "WEBGL_debug_renderer_info");
    const char *device = (const char *)window->gl.GetString(told ? UNMASKED_RENDERER : GL_RENDERER);
    return strstr(device, "SwiftShader") || strstr(device, "llvmpipe") ||
           strstr(device, "Basic Render Driver");
}

tsp_result tspi_window_open(tsp_window *window, const tsp_window_def *def, tsp_error *error) {
    if (def->offscreen) {
        return FAIL(error, TSP_UNAVAILABLE, "a browser has no offscreen context");
    }
    EmscriptenWebGLContextAttributes wanted;
    emscripten_webgl_init_context_attributes(&wanted);
    wanted.majorVersion = 2;
    wanted.alpha = wanted.depth = wanted.antialias = false;
    wanted.powerPreference = EM_WEBGL_POWER_PREFERENCE_HIGH_PERFORMANCE;
    EMSCRIPTEN_WEBGL_CONTEXT_HANDLE context = emscripten_webgl_create_context(CANVAS, &wanted);
    if (!context || emscripten_webgl_make_context_current(context) != EMSCRIPTEN_RESULT_SUCCESS ||
        !gladLoadGLES2Context(&window->gl, find_function)) {
        return FAIL(error, TSP_UNAVAILABLE, "the browser gives no WebGL 2 context for " CANVAS);
    }
    window->software = is_software(window, context);
    window->touch_screen = has_coarse_pointer();
    fit_canvas(window);
    tspi_input_listen(window);
    return TSP_OK;
}

void tspi_window_free(tsp_window *window) {
    if (is_webgl(&window->gl)) {
        tspi_input_listen(NULL);
        emscripten_webgl_destroy_context(emscripten_webgl_get_current_context());
    }
}

void tspi_window_read_events(tsp_window *window) {
    fit_canvas(window);
    tspi_read_gamepads(window);
}

/* The browser shows the canvas once the frame's callback returns. Reading a pixel waits for a
 * software renderer, so that its frames do not queue up and their cost can be measured. */
void tsp_window_swap(tsp_window *window) {
    if (window->software) {
        uint8_t pixel[4];
        window->gl.BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
        window->gl.ReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    }
}

tsp_result tsp_window_resize(tsp_window *window, int width, int height) {
    (void)window;
    TRY(tspi_require_size(NULL, width, height));
    emscripten_set_element_css_size(CANVAS, width, height);
    return TSP_OK;
}

void tsp_window_set_title(tsp_window *window, const char *title) {
    (void)window;
    emscripten_set_window_title(title);
}

void tsp_window_set_fullscreen(tsp_window *window, bool fullscreen) {
    (void)window;
    fullscreen ? emscripten_request_fullscreen("html", true) : emscripten_exit_fullscreen();
}

/* A page has one context, and the browser alone paces its frames. */

void tsp_window_make_current(tsp_window *window) {
    (void)window;
}

void tsp_window_set_vsync(tsp_window *window, bool vsync) {
    (void)window, (void)vsync;
}

void tspi_window_wait(double seconds) {
    (void)seconds;
}

double tspi_window_refresh_period(const tsp_window *window) {
    (void)window;
    return 0;
}
