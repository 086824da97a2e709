/* What the files of a browser's window share. They use Emscripten's html5.h, as its port of GLFW
 * has no gamepads and no full screen, and names keys by their letters instead of their places. */
#ifndef RENDER_BROWSER_H
#define RENDER_BROWSER_H

#include "../src/window_state.h"

#include <emscripten/html5.h>

#define CANVAS "#canvas"

/* Sends the page's events to a window, or to none for NULL. */
void tspi_input_listen(tsp_window *window);
void tspi_read_gamepads(tsp_window *window);

/* For the page to call, once it has written a dropped file into Emscripten's file system. */
void tsp_browser_drop(const char *path);

#endif
