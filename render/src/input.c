/* Keeps the state of the keys, the mouse, the joysticks and dropped files from poll to poll. */
#include "window_state.h"

#include "base/memory.h"
#include "base/scalar.h"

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

void tspi_joystick_update(tsp_window *window, int device, bool is_gamepad, tsp_joystick state) {
    int number = number_of(window, device, state.connected, is_gamepad);
    if (number >= 0) {
        window->joysticks[number].device = state.connected ? device + 1 : 0;
        tsp_joystick_inject(window, number, state);
    }
}

void tsp_drop_inject(tsp_window *window, const char *path) {
    drop_list *drops = &window->pending_drops;
    char *copy = drops->count < TSP_MAX_DROPPED ? tsp_copy_text(&window->host, path) : NULL;
    if (copy) {
        drops->paths[drops->count++] = copy;
    }
}

static void poll_drops(tsp_window *window) {
    for (int i = 0; i < window->drops.count; i++) {
        tsp_release(&window->host, window->drops.paths[i]);
    }
    window->drops = window->pending_drops;
    window->pending_drops.count = 0;
}

void tspi_input_free(tsp_window *window) {
    poll_drops(window); /* frees the last poll's */
    poll_drops(window); /* and then those that were pending */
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
    poll_drops(window);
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

const char *tsp_window_dropped(const tsp_window *window, int index) {
    return index >= 0 && index < window->drops.count ? window->drops.paths[index] : NULL;
}

tsp_gamepad tsp_window_gamepad(const tsp_window *window) {
    return window->gamepad;
}

tsp_joystick tsp_window_joystick(const tsp_window *window, int number) {
    return number >= 0 && number < TSP_MAX_JOYSTICKS ? window->joysticks[number].polled
                                                     : (tsp_joystick){0};
}
