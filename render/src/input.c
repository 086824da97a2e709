/* Reads the keyboard, the mouse and the joysticks. */
#include "window_state.h"

#include "base/scalar.h"

#include <GLFW/glfw3.h>

_Static_assert(TSP_KEY_END == GLFW_KEY_END && TSP_KEY_RIGHT_ALT == GLFW_KEY_RIGHT_ALT &&
                   TSP_KEY_NUMPAD_0 == GLFW_KEY_KP_0 && TSP_MOUSE_LEFT > GLFW_KEY_LAST &&
                   TSP_AXIS_RIGHT_TRIGGER == GLFW_GAMEPAD_AXIS_RIGHT_TRIGGER &&
                   TSP_PAD_LEFT - TSP_PAD_A == GLFW_GAMEPAD_BUTTON_LAST,
               "our codes are GLFW's");

#define DEAD_ZONE 0.1F

static bool is_key(int key) {
    return key >= 0 && key < TSP_KEY_COUNT;
}

void tsp_key_inject(tsp_window *window, int key, bool down) {
    if (!is_key(key)) {
        return;
    }
    key_state *state = &window->keys[key];
    if (down && !state->down) {
        state->pending_presses++;
        state->pressed_since_take = true;
    }
    state->down = down;
}

static void on_key(GLFWwindow *glfw, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    tsp_key_inject(glfwGetWindowUserPointer(glfw), key, action != GLFW_RELEASE);
}

static void on_button(GLFWwindow *glfw, int button, int action, int modifiers) {
    on_key(glfw, TSP_MOUSE_LEFT + button, 0, action, modifiers);
}

static void on_scroll(GLFWwindow *glfw, double across, double along) {
    (void)across;
    tsp_window *window = glfwGetWindowUserPointer(glfw);
    window->pending_wheel += (float)along;
}

void tspi_input_listen(tsp_window *window) {
    glfwSetWindowUserPointer(window->glfw, window);
    glfwSetKeyCallback(window->glfw, on_key);
    glfwSetMouseButtonCallback(window->glfw, on_button);
    glfwSetScrollCallback(window->glfw, on_scroll);
}

void tsp_mouse_inject(tsp_window *window, float x, float y) {
    window->pointer[0] = x;
    window->pointer[1] = y;
}

void tsp_joystick_inject(tsp_window *window, int number, tsp_joystick state) {
    if (number < 0 || number >= TSP_MAX_JOYSTICKS) {
        return;
    }
    tsp_joystick *pending = &window->joysticks[number].pending;
    state.pressed = pending->pressed | (state.down & ~pending->down);
    state.known = pending->known;
    for (int axis = 0; axis < TSP_MAX_AXES; axis++) {
        state.axes[axis] = isnan(state.axes[axis]) ? 0 : clamp(state.axes[axis], -1, 1);
        state.known |= (uint32_t)(state.axes[axis] != 0) << axis;
    }
    *pending = state.connected ? state : (tsp_joystick){0};
}

static void read_pointer(tsp_window *window) {
    double x = 0;
    double y = 0;
    int units = 0;
    glfwGetCursorPos(window->glfw, &x, &y);
    glfwGetWindowSize(window->glfw, &units, NULL);
    double points_per_unit = (float)window->extent.width / window->extent.scale / fmax(units, 1);
    tsp_mouse_inject(window, (float)(x * points_per_unit), (float)(y * points_per_unit));
}

/* Reads one of GLFW's devices: in the standard layout if it is a gamepad, and otherwise raw. */
static tsp_joystick read_device(int device, bool *is_gamepad) {
    GLFWgamepadstate pad;
    int axis_count = GLFW_GAMEPAD_AXIS_LAST + 1;
    int button_count = GLFW_GAMEPAD_BUTTON_LAST + 1;
    *is_gamepad = glfwGetGamepadState(device, &pad);
    const float *axes = *is_gamepad ? pad.axes : glfwGetJoystickAxes(device, &axis_count);
    const unsigned char *buttons =
        *is_gamepad ? pad.buttons : glfwGetJoystickButtons(device, &button_count);
    tsp_joystick state = {.connected = axis_count + button_count > 0};
    for (int i = 0; i < axis_count && i < TSP_MAX_AXES; i++) {
        state.axes[i] = axes[i];
    }
    for (int i = 0; i < button_count && i < TSP_MAX_BUTTONS; i++) {
        state.down |= (uint64_t)(buttons[i] == GLFW_PRESS) << i;
    }
    return state;
}

/* Returns the number that a device has, or else the first free one of its kind, or else −1. */
static int number_of(const tsp_window *window, int device, bool connected, bool is_gamepad) {
    int found = -1;
    for (int i = TSP_MAX_JOYSTICKS - 1; i >= 0; i--) {
        const joystick_state *place = &window->joysticks[i];
        if (place->device == device + 1) {
            return i;
        }
        if (connected && !place->pending.connected && is_gamepad == (i < TSP_MAX_GAMEPADS)) {
            found = i;
        }
    }
    return found;
}

/* GLFW has no callback for buttons and axes, so they are read once a poll. */
static void read_devices(tsp_window *window) {
    for (int device = 0; device <= GLFW_JOYSTICK_LAST; device++) {
        bool is_gamepad;
        tsp_joystick state = read_device(device, &is_gamepad);
        int number = number_of(window, device, state.connected, is_gamepad);
        if (number >= 0) {
            window->joysticks[number].device = state.connected ? device + 1 : 0;
            tsp_joystick_inject(window, number, state);
        }
    }
}

static void poll_mouse(tsp_window *window) {
    tsp_mouse now = {
        .x = window->pointer[0], .y = window->pointer[1], .wheel = window->pending_wheel};
    if (window->mouse_known) {
        now.moved_x = now.x - window->mouse.x;
        now.moved_y = now.y - window->mouse.y;
    }
    window->mouse = now;
    window->mouse_known = true;
    window->pending_wheel = 0;
}

static float apply_dead_zone(float value) {
    return copysignf(fmaxf(fabsf(value) - DEAD_ZONE, 0) / (1 - DEAD_ZONE), value);
}

static float read_trigger(const tsp_joystick *pad, tsp_pad_axis axis) {
    return pad->known >> axis & 1 ? apply_dead_zone((pad->axes[axis] + 1) / 2) : 0;
}

/* Updates the joysticks, and from the first gamepad the TSP_PAD_ keys and `gamepad`. */
static void poll_joysticks(tsp_window *window) {
    const tsp_joystick *pad = &window->joysticks[0].polled;
    for (int i = TSP_MAX_JOYSTICKS - 1; i >= 0; i--) {
        joystick_state *place = &window->joysticks[i];
        place->polled = place->pending;
        place->pending.pressed = 0;
        pad = i < TSP_MAX_GAMEPADS && place->polled.connected ? &place->polled : pad;
    }
    for (int button = 0; button < TSP_KEY_COUNT - TSP_PAD_A; button++) {
        bool down = (pad->down | pad->pressed) >> button & 1;
        if (down != window->pad_buttons[button]) {
            window->pad_buttons[button] = down;
            tsp_key_inject(window, TSP_PAD_A + button, down);
        }
    }
    window->gamepad = (tsp_gamepad){.connected = pad->connected,
                                    .left_x = apply_dead_zone(pad->axes[TSP_AXIS_LEFT_X]),
                                    .left_y = apply_dead_zone(pad->axes[TSP_AXIS_LEFT_Y]),
                                    .right_x = apply_dead_zone(pad->axes[TSP_AXIS_RIGHT_X]),
                                    .right_y = apply_dead_zone(pad->axes[TSP_AXIS_RIGHT_Y]),
                                    .left_trigger = read_trigger(pad, TSP_AXIS_LEFT_TRIGGER),
                                    .right_trigger = read_trigger(pad, TSP_AXIS_RIGHT_TRIGGER)};
}

void tspi_input_poll(tsp_window *window) {
    if (window->glfw) {
        read_pointer(window);
        read_devices(window);
    }
    poll_mouse(window);
    poll_joysticks(window);
    for (int key = 0; key < TSP_KEY_COUNT; key++) {
        window->keys[key].presses = window->keys[key].pending_presses;
        window->keys[key].pending_presses = 0;
    }
}

bool tsp_key_down(const tsp_window *window, int key) {
    return is_key(key) && window->keys[key].down;
}

int tsp_key_presses(const tsp_window *window, int key) {
    return is_key(key) ? window->keys[key].presses : 0;
}

bool tsp_key_take(tsp_window *window, int key) {
    if (!is_key(key)) {
        return false;
    }
    bool active = window->keys[key].down || window->keys[key].pressed_since_take;
    window->keys[key].pressed_since_take = false;
    return active;
}

tsp_mouse tsp_window_mouse(const tsp_window *window) {
    return window->mouse;
}

tsp_gamepad tsp_window_gamepad(const tsp_window *window) {
    return window->gamepad;
}

tsp_joystick tsp_window_joystick(const tsp_window *window, int number) {
    return number >= 0 && number < TSP_MAX_JOYSTICKS ? window->joysticks[number].polled
                                                     : (tsp_joystick){0};
}
