/** @file
 *  An OpenGL 3.3 core context, in a window or offscreen, and the player's input. In a browser it
 *  is WebGL 2, on the page's element `#canvas`.
 *
 *  Keys and mouse buttons arrive by callback, so a press shorter than a frame or a tick is not
 *  lost. Use a window, and all that draws in it, from the program's main thread. */
#ifndef TRUESPIN_WINDOW_H
#define TRUESPIN_WINDOW_H

#include <truespin/host.h>
#include <truespin/result.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The longest side of a window or a target, in pixels. */
#define TSP_MAX_PICTURE_SIDE 8192
/** The most gamepads. They are the first joysticks. */
#define TSP_MAX_GAMEPADS 4
/** The most joysticks, gamepads included. */
#define TSP_MAX_JOYSTICKS 12
/** The most axes of a joystick. */
#define TSP_MAX_AXES 16
/** The most buttons of a joystick. */
#define TSP_MAX_BUTTONS 64
/** The most dropped files that one poll reports. */
#define TSP_MAX_DROPPED 32

/** A window, or an offscreen context. */
typedef struct tsp_window tsp_window;

/** The settings of a window. */
typedef struct tsp_window_def {
    tsp_stamp stamp;   /**< see tsp_stamp */
    tsp_host host;     /**< memory and warnings */
    const char *title; /**< UTF-8 */
    int width;         /**< points, 1280 by default; a high-DPI display has more pixels */
    int height;        /**< points, 720 by default */
    bool offscreen;    /**< use EGL, and need no display; off by default */
    bool vsync;        /**< a swap waits for the display; on by default */
} tsp_window_def;

/** The size of a picture. */
typedef struct tsp_extent {
    int width;   /**< pixels, 1 or more */
    int height;  /**< pixels, 1 or more */
    float scale; /**< pixels a point: 2 on a typical high-DPI display */
} tsp_extent;

/** A key, a mouse button or a gamepad button. Letters, digits and signs are their upper-case ASCII
 *  codes, such as 'W', and name places on a US keyboard. */
typedef enum tsp_key {
    TSP_KEY_SPACE = 32,        /**< the space bar */
    TSP_KEY_ESCAPE = 256,      /**< Esc */
    TSP_KEY_ENTER,             /**< Enter */
    TSP_KEY_TAB,               /**< Tab */
    TSP_KEY_BACKSPACE,         /**< Backspace */
    TSP_KEY_RIGHT = 262,       /**< → */
    TSP_KEY_LEFT,              /**< ← */
    TSP_KEY_DOWN,              /**< ↓ */
    TSP_KEY_UP,                /**< ↑ */
    TSP_KEY_PAGE_UP,           /**< Page Up */
    TSP_KEY_PAGE_DOWN,         /**< Page Down */
    TSP_KEY_HOME,              /**< Home */
    TSP_KEY_END,               /**< End */
    TSP_KEY_F1 = 290,          /**< F1; add 1 to 11 for F2 to F12 */
    TSP_KEY_NUMPAD_0 = 320,    /**< 0 on the number pad; add 1 to 9 for the others */
    TSP_KEY_LEFT_SHIFT = 340,  /**< the left Shift */
    TSP_KEY_LEFT_CONTROL,      /**< the left Ctrl */
    TSP_KEY_LEFT_ALT,          /**< the left Alt */
    TSP_KEY_RIGHT_SHIFT = 344, /**< the right Shift */
    TSP_KEY_RIGHT_CONTROL,     /**< the right Ctrl */
    TSP_KEY_RIGHT_ALT,         /**< the right Alt */
    TSP_MOUSE_LEFT = 352,      /**< the left mouse button */
    TSP_MOUSE_RIGHT,           /**< the right one */
    TSP_MOUSE_MIDDLE,          /**< the middle one */
    TSP_PAD_A = 360,           /**< the first gamepad's lower face button */
    TSP_PAD_B,                 /**< its right face button */
    TSP_PAD_X,                 /**< its left face button */
    TSP_PAD_Y,                 /**< its upper face button */
    TSP_PAD_LEFT_BUMPER,       /**< its left shoulder button */
    TSP_PAD_RIGHT_BUMPER,      /**< its right shoulder button */
    TSP_PAD_BACK,              /**< Back */
    TSP_PAD_START,             /**< Start */
    TSP_PAD_GUIDE,             /**< Guide */
    TSP_PAD_LEFT_THUMB,        /**< the left stick, pressed */
    TSP_PAD_RIGHT_THUMB,       /**< the right stick, pressed */
    TSP_PAD_UP,                /**< the D-pad, up */
    TSP_PAD_RIGHT,             /**< the D-pad, right */
    TSP_PAD_DOWN,              /**< the D-pad, down */
    TSP_PAD_LEFT,              /**< the D-pad, left */
    TSP_KEY_COUNT              /**< one past the last code */
} tsp_key;

/** The first gamepad's sticks and triggers, without their dead zones. All 0 if there is none. */
typedef struct tsp_gamepad {
    bool connected;      /**< whether there is one */
    float left_x;        /**< −1 (left) to 1 (right) */
    float left_y;        /**< −1 (up) to 1 (down) */
    float right_x;       /**< −1 (left) to 1 (right) */
    float right_y;       /**< −1 (up) to 1 (down) */
    float left_trigger;  /**< 0 to 1; 0 on a gamepad that has no triggers */
    float right_trigger; /**< likewise */
} tsp_gamepad;

/** The axes of a gamepad, as a tsp_joystick has them. Each runs from −1 to 1. */
typedef enum tsp_pad_axis {
    TSP_AXIS_LEFT_X,       /**< to the right */
    TSP_AXIS_LEFT_Y,       /**< down */
    TSP_AXIS_RIGHT_X,      /**< to the right */
    TSP_AXIS_RIGHT_Y,      /**< down */
    TSP_AXIS_LEFT_TRIGGER, /**< −1 when released */
    TSP_AXIS_RIGHT_TRIGGER /**< likewise */
} tsp_pad_axis;

/** The raw readings of a gamepad, a steering wheel, pedals or any other such device. A gamepad's
 *  buttons are numbered from TSP_PAD_A. */
typedef struct tsp_joystick {
    bool connected;           /**< if not, all else is 0 */
    float axes[TSP_MAX_AXES]; /**< −1 to 1, with no dead zone */
    uint64_t down;            /**< a bit for each button that is held */
    uint64_t pressed;         /**< a bit for each that went down in the last poll */
    uint32_t known; /**< a bit for each axis that has read other than 0. A missing trigger, and on
                       some systems an untouched pedal, reads 0 though it is not half pressed */
} tsp_joystick;

/** The mouse pointer. */
typedef struct tsp_mouse {
    float x;       /**< points from the left edge */
    float y;       /**< points from the top edge */
    float moved_x; /**< points, in the last poll */
    float moved_y; /**< points, in the last poll */
    float wheel;   /**< notches away from the player, in the last poll */
} tsp_mouse;

/** The default settings. */
TSP_API tsp_window_def tsp_default_window_def(void);

/** Opens a window. Fails with TSP_UNAVAILABLE without a display or without OpenGL 3.3. */
TSP_API tsp_result tsp_window_create(const tsp_window_def *def, tsp_window **window,
                                     tsp_error *error);

/** Closes a window; destroy its renderers first. Does nothing for NULL. */
TSP_API void tsp_window_destroy(tsp_window *window);

/** Processes the input since the last poll. Returns false once the window is asked to close. */
TSP_API bool tsp_window_poll(tsp_window *window);

/** Shows the frame that was last ended. */
TSP_API void tsp_window_swap(tsp_window *window);

/** Makes the next poll return false. */
TSP_API void tsp_window_close(tsp_window *window);

/** The size as of the last poll. */
TSP_API tsp_extent tsp_window_extent(const tsp_window *window);

/** Asks for another size, in points. It takes effect at a later poll, or at once if offscreen. */
TSP_API tsp_result tsp_window_resize(tsp_window *window, int width, int height);

/** Changes the title. */
TSP_API void tsp_window_set_title(tsp_window *window, const char *title);

/** Makes swaps wait for the display, or not. */
TSP_API void tsp_window_set_vsync(tsp_window *window, bool vsync);

/** Fills the main display, or goes back to a window. */
TSP_API void tsp_window_set_fullscreen(tsp_window *window, bool fullscreen);

/** Whether it is offscreen. */
TSP_API bool tsp_window_is_offscreen(const tsp_window *window);

/** Whether OpenGL runs on the processor, as llvmpipe does: then fewer samples are wise. */
TSP_API bool tsp_window_is_software(const tsp_window *window);

/** Whether it is in the browser of a phone or a tablet: then a list of keys is of no use. */
TSP_API bool tsp_window_is_touch_screen(const tsp_window *window);

/** Seconds of real time since the window was made, not counting the time in a hidden tab. */
TSP_API double tsp_window_time(const tsp_window *window);

/** Whether a tsp_key is held now. */
TSP_API bool tsp_key_down(const tsp_window *window, int key);

/** How many times a tsp_key went down in the last poll: for menus and other frame logic. */
TSP_API int tsp_key_presses(const tsp_window *window, int key);

/** Whether a tsp_key is held, or was pressed since this call last asked about it: for tick logic,
 *  which then sees a short press in exactly one tick. */
TSP_API bool tsp_key_take(tsp_window *window, int key);

/** Presses or releases a tsp_key as the player would; the next poll reports it. For tests. */
TSP_API void tsp_key_inject(tsp_window *window, int key, bool down);

/** The pointer as of the last poll. */
TSP_API tsp_mouse tsp_window_mouse(const tsp_window *window);

/** Moves the pointer of an offscreen window, in points; the next poll reports it. For tests. */
TSP_API void tsp_mouse_inject(tsp_window *window, float x, float y);

/** A joystick as of the last poll. Gamepads are numbered from 0, and other devices from
 *  TSP_MAX_GAMEPADS. Each takes the first free number, and keeps it until it is unplugged. */
TSP_API tsp_joystick tsp_window_joystick(const tsp_window *window, int number);

/** Plugs in or moves a joystick of your own, such as a touch screen's controls; the next poll
 *  reports it. Only `connected`, `axes` and `down` are read. */
TSP_API void tsp_joystick_inject(tsp_window *window, int number, tsp_joystick state);

/** The path of a file that was dropped on the window in the last poll, or NULL if `index` is past
 *  the last of them. It lasts until the next poll. */
TSP_API const char *tsp_window_dropped(const tsp_window *window, int index);

/** Drops a file as the player would; the next poll reports it. For tests. */
TSP_API void tsp_drop_inject(tsp_window *window, const char *path);

/** The first gamepad as of the last poll. */
TSP_API tsp_gamepad tsp_window_gamepad(const tsp_window *window);

#ifdef __cplusplus
}
#endif
#endif
