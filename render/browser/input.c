/* Takes the keyboard, the mouse, touches, gamepads and dropped files from the page. A callback
 * returns true to keep the browser from acting on its event too. */
#include "browser.h"

#include "base/memory.h"
#include "base/wall_time.h"

#include <emscripten.h>
#include <stdlib.h>
#include <string.h>

/* The most gamepads and other devices that are looked for. */
#define DEVICES 16
/* The buttons of the W3C's standard gamepad that are its triggers. */
#define LEFT_TRIGGER 6
#define RIGHT_TRIGGER 7

/* The page has one canvas, and calls tsp_browser_drop() without knowing its window. */
static tsp_window *listener;

/* Values of KeyboardEvent.code, which name places on the keyboard as our codes do. */
/* clang-format off */
static const struct {
    const char *code;
    int key;
} named_keys[] = {
    {"Space", TSP_KEY_SPACE}, {"Escape", TSP_KEY_ESCAPE}, {"Tab", TSP_KEY_TAB},
    {"Enter", TSP_KEY_ENTER}, {"Backspace", TSP_KEY_BACKSPACE},
    {"ArrowRight", TSP_KEY_RIGHT}, {"ArrowLeft", TSP_KEY_LEFT},
    {"ArrowDown", TSP_KEY_DOWN}, {"ArrowUp", TSP_KEY_UP},
    {"PageUp", TSP_KEY_PAGE_UP}, {"PageDown", TSP_KEY_PAGE_DOWN},
    {"Home", TSP_KEY_HOME}, {"End", TSP_KEY_END},
    {"ShiftLeft", TSP_KEY_LEFT_SHIFT}, {"ShiftRight", TSP_KEY_RIGHT_SHIFT},
    {"ControlLeft", TSP_KEY_LEFT_CONTROL}, {"ControlRight", TSP_KEY_RIGHT_CONTROL},
    {"AltLeft", TSP_KEY_LEFT_ALT}, {"AltRight", TSP_KEY_RIGHT_ALT},
    {"Minus", '-'}, {"Equal", '='}, {"Comma", ','}, {"Period", '.'}, {"Slash", '/'},
    {"Semicolon", ';'}, {"Quote", '\''}, {"Backquote", '`'}, {"Backslash", '\\'},
    {"BracketLeft", '['}, {"BracketRight", ']'}};
/* clang-format on */

/* Returns the character that follows `prefix` and ends `code`, or else 0. */
static int last_after(const char *code, const char *prefix) {
    size_t length = strlen(prefix);
    return strlen(code) == length + 1 && strncmp(code, prefix, length) == 0 ? code[length] : 0;
}

/* Returns 0 for a key that is not ours. F5, F11 and F12 are left to the browser. */
static int key_of(const char *code) {
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (strcmp(code, named_keys[i].code) == 0) {
            return named_keys[i].key;
        }
    }
    int number = code[0] == 'F' ? atoi(code + 1) : 0;
    if (number >= 1 && number <= 10 && number != 5) {
        return TSP_KEY_F1 + number - 1;
    }
    int digit = last_after(code, "Numpad");
    return digit ? TSP_KEY_NUMPAD_0 + digit - '0'
                 : last_after(code, "Key") + last_after(code, "Digit");
}

static bool on_key(int type, const EmscriptenKeyboardEvent *event, void *window) {
    int key = key_of(event->code);
    bool down = type == EMSCRIPTEN_EVENT_KEYDOWN;
    bool shortcut = key < TSP_KEY_LEFT_SHIFT && (event->ctrlKey || event->altKey || event->metaKey);
    if (!key || (down && shortcut)) {
        return false;
    }
    tsp_key_inject(window, key, down);
    return true;
}

/* The canvas would not hear of keys that are released once it has lost the focus. */
static bool on_blur(int type, const EmscriptenFocusEvent *event, void *window) {
    (void)type, (void)event;
    for (int key = 0; key < TSP_PAD_A; key++) {
        tsp_key_inject(window, key, false);
    }
    return false;
}

static bool on_mouse(int type, const EmscriptenMouseEvent *event, void *window) {
    if (type != EMSCRIPTEN_EVENT_MOUSEUP) { /* that is heard all over the page */
        tsp_mouse_inject(window, (float)event->targetX, (float)event->targetY);
    }
    for (int button = 0; button <= TSP_MOUSE_MIDDLE - TSP_MOUSE_LEFT; button++) {
        tsp_key_inject(window, TSP_MOUSE_LEFT + button, event->buttons >> button & 1);
    }
    return false;
}

static bool on_wheel(int type, const EmscriptenWheelEvent *event, void *user) {
    (void)type;
    tsp_window *window = user;
    /* A notch is about 100 pixels, or 3 lines. */
    window->pending_wheel -= (float)event->deltaY / (event->deltaMode == DOM_DELTA_PIXEL ? 100 : 3);
    return !event->mouse.ctrlKey;
}

/* The first finger on the canvas is the mouse, with its left button down. */
static bool on_touch(int type, const EmscriptenTouchEvent *event, void *user) {
    tsp_window *window = user;
    bool ending = type == EMSCRIPTEN_EVENT_TOUCHEND || type == EMSCRIPTEN_EVENT_TOUCHCANCEL;
    const EmscriptenTouchPoint *finger = NULL;
    for (int i = event->numTouches - 1; i >= 0; i--) {
        const EmscriptenTouchPoint *touch = &event->touches[i];
        finger = touch->onTarget && !(ending && touch->isChanged) ? touch : finger;
    }
    if (finger) {
        tsp_mouse_inject(window, (float)finger->targetX, (float)finger->targetY);
        window->mouse_known &= type == EMSCRIPTEN_EVENT_TOUCHMOVE; /* a new finger is no drag */
    }
    tsp_key_inject(window, TSP_MOUSE_LEFT, finger != NULL);
    return true;
}

/* Stops the window's clock while its tab is hidden. */
static bool on_visibility(int type, const EmscriptenVisibilityChangeEvent *event, void *user) {
    (void)type;
    tsp_window *window = user;
    double now = wall_time();
    window->opened_at += window->hidden ? now - window->hidden_at : 0;
    window->hidden = event->hidden;
    window->hidden_at = now;
    return false;
}

void tspi_input_listen(tsp_window *window) {
    listener = window;
    if (!window) {
        emscripten_html5_remove_all_event_listeners();
        return;
    }
    emscripten_set_keydown_callback(CANVAS, window, false, on_key);
    emscripten_set_keyup_callback(CANVAS, window, false, on_key);
    emscripten_set_blur_callback(CANVAS, window, false, on_blur);
    emscripten_set_mousedown_callback(CANVAS, window, false, on_mouse);
    emscripten_set_mousemove_callback(CANVAS, window, false, on_mouse);
    emscripten_set_mouseup_callback("html", window, false, on_mouse);
    emscripten_set_wheel_callback(CANVAS, window, false, on_wheel);
    emscripten_set_touchstart_callback(CANVAS, window, false, on_touch);
    emscripten_set_touchmove_callback(CANVAS, window, false, on_touch);
    emscripten_set_touchend_callback(CANVAS, window, false, on_touch);
    emscripten_set_touchcancel_callback(CANVAS, window, false, on_touch);
    emscripten_set_visibilitychange_callback(window, false, on_visibility);
}

EMSCRIPTEN_KEEPALIVE void tsp_browser_drop(const char *path) {
    if (listener) {
        tsp_drop_inject(listener, path);
    }
}

/* Converts a device's state: to our layout if it is a standard gamepad, and otherwise raw. */
static tsp_joystick joystick_of(const EmscriptenGamepadEvent *device, bool is_gamepad) {
    /* The standard gamepad's number for each of our buttons, from TSP_PAD_A on. */
    static const int standard[] = {0, 1, 2, 3, 4, 5, 8, 9, 16, 10, 11, 12, 15, 13, 14};
    tsp_joystick state = {.connected = device->connected};
    for (int i = 0; i < device->numAxes && i < TSP_MAX_AXES; i++) {
        state.axes[i] = (float)device->axis[i];
    }
    for (int i = 0; i < (is_gamepad ? (int)COUNT_OF(standard) : TSP_MAX_BUTTONS); i++) {
        state.down |= (uint64_t)device->digitalButton[is_gamepad ? standard[i] : i] << i;
    }
    if (is_gamepad) {
        state.axes[TSP_AXIS_LEFT_TRIGGER] = 2 * (float)device->analogButton[LEFT_TRIGGER] - 1;
        state.axes[TSP_AXIS_RIGHT_TRIGGER] = 2 * (float)device->analogButton[RIGHT_TRIGGER] - 1;
    }
    return state;
}

void tspi_read_gamepads(tsp_window *window) {
    if (emscripten_sample_gamepad_data() != EMSCRIPTEN_RESULT_SUCCESS) {
        return;
    }
    for (int i = 0; i < DEVICES; i++) {
        EmscriptenGamepadEvent device = {0}; /* an absent one stays so */
        emscripten_get_gamepad_status(i, &device);
        bool is_gamepad = strcmp(device.mapping, "standard") == 0;
        tspi_joystick_update(window, i, is_gamepad, joystick_of(&device, is_gamepad));
    }
}
