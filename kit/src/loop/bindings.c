/* The default bindings, and changing them. */
#include "bindings.h"

#include "kit.h"

#define PAD_DEAD_ZONE 0.1F /* of an axis' travel */
#define PEDAL_DEAD_ZONE 0.03F
#define LEAST_MOVEMENT 0.25F /* of an axis' reading, for tsp_listen() to take it */

enum {
    NUMPAD = TSP_KEY_NUMPAD_0
};

/* Each player's keys, by tsp_action. */
static const int keys[TSP_MAX_PLAYERS][TSP_ACTION_COUNT] = {
    {'W', 'S', 'A', 'D', TSP_KEY_SPACE, TSP_KEY_LEFT_SHIFT, 'H', 'R', 'C', 'Q', 'E'},
    {TSP_KEY_UP, TSP_KEY_DOWN, TSP_KEY_LEFT, TSP_KEY_RIGHT, TSP_KEY_RIGHT_CONTROL,
     TSP_KEY_RIGHT_SHIFT, '/', '.', ','},
    {'I', 'K', 'J', 'L', 'U', 'O', 'Y', 'P', 'M'},
    {NUMPAD + 8, NUMPAD + 5, NUMPAD + 4, NUMPAD + 6, NUMPAD, NUMPAD + 1, NUMPAD + 3, NUMPAD + 7,
     NUMPAD + 9}};

static const int pad_buttons[TSP_ACTION_COUNT] = {
    [TSP_ACTION_LEFT] = TSP_PAD_LEFT,       [TSP_ACTION_RIGHT] = TSP_PAD_RIGHT,
    [TSP_ACTION_HANDBRAKE] = TSP_PAD_X,     [TSP_ACTION_BOOST] = TSP_PAD_A,
    [TSP_ACTION_HORN] = TSP_PAD_LEFT_THUMB, [TSP_ACTION_RESET] = TSP_PAD_B,
    [TSP_ACTION_CAMERA] = TSP_PAD_Y};

static const struct {
    tsp_pad_axis axis;
    float rest, full;
} pad_axes[TSP_ACTION_COUNT] = {[TSP_ACTION_FORWARD] = {TSP_AXIS_RIGHT_TRIGGER, -1, 1},
                                [TSP_ACTION_BACKWARD] = {TSP_AXIS_LEFT_TRIGGER, -1, 1},
                                [TSP_ACTION_LEFT] = {TSP_AXIS_LEFT_X, 0, -1},
                                [TSP_ACTION_RIGHT] = {TSP_AXIS_LEFT_X, 0, 1},
                                [TSP_ACTION_LOOK_LEFT] = {TSP_AXIS_RIGHT_X, 0, -1},
                                [TSP_ACTION_LOOK_RIGHT] = {TSP_AXIS_RIGHT_X, 0, 1}};

/* Returns the source for an axis that rests at one reading and goes to another, with the dead zone
 * and the response that suit its device. A steering wheel has no dead zone. */
static tsp_source axis_source(int joystick, int axis, float rest, float full) {
    bool is_pad = joystick < TSP_MAX_GAMEPADS;
    bool is_centred = fabsf(rest) < LEAST_MOVEMENT;
    float dead_zone = is_pad ? PAD_DEAD_ZONE : is_centred ? 0 : PEDAL_DEAD_ZONE;
    return (tsp_source){
        TSP_SOURCE_AXIS,     axis, joystick, lerp(is_centred ? 0 : rest, full, dead_zone), full,
        is_pad && is_centred};
}

tsp_bindings tsp_default_bindings(int player, int players) {
    tsp_bindings bindings = {0};
    for (int action = 0; player >= 0 && player < TSP_MAX_PLAYERS && action < TSP_ACTION_COUNT;
         action++) {
        tsp_source *next = bindings.sources[action];
        if (keys[player][action]) {
            *next++ = (tsp_source){.kind = TSP_SOURCE_KEY, .code = keys[player][action]};
        }

        if (pad_buttons[action]) {
            *next++ = (tsp_source){.kind = TSP_SOURCE_BUTTON,
                                   .code = pad_buttons[action] - TSP_PAD_A,
                                   .joystick = player};
        }
        if (pad_axes[action].full != 0) {
            *next = axis_source(player, (int)pad_axes[action].axis, pad_axes[action].rest,
                                pad_axes[action].full);
        }
    }
    if (players == 1) {
        tsp_bindings second = tsp_default_bindings(1, 2);
        tspi_borrow_keys(&bindings, &second);
    }
    return bindings;
}

static bool is_same_device(tsp_source a, tsp_source b) {
    return (a.kind == TSP_SOURCE_KEY) == (b.kind == TSP_SOURCE_KEY) &&
           (a.kind == TSP_SOURCE_KEY || a.joystick == b.joystick);
}

/* The two directions of an axis are different controls. */
static bool is_same_control(tsp_source a, tsp_source b) {
    return a.kind == b.kind && a.code == b.code && is_same_device(a, b) &&
           (a.full > a.rest) == (b.full > b.rest);
}

static bool is_bound(const tsp_bindings *bindings, tsp_source source) {
    bool found = false;
    for (int action = 0; action < TSP_ACTION_COUNT && source.kind != TSP_SOURCE_NONE; action++) {
        for (int i = 0; i < TSP_MAX_SOURCES; i++) {
            found |= is_same_control(bindings->sources[action][i], source);
        }
    }
    return found;
}

bool tsp_bindings_has_key(const tsp_bindings *bindings, int key) {
    return is_bound(bindings, (tsp_source){.kind = TSP_SOURCE_KEY, .code = key});
}

void tspi_borrow_keys(tsp_bindings *own, const tsp_bindings *other) {
    for (int action = 0; action <= TSP_ACTION_BOOST; action++) {
        tsp_source *place = own->sources[action];
        const tsp_source *last = place + TSP_MAX_SOURCES - 1;
        for (int i = 0; i < TSP_MAX_SOURCES; i++) {
            tsp_source lent = other->sources[action][i];
            while (place < last && place->kind != TSP_SOURCE_NONE) {
                place++;
            }
            if (lent.kind == TSP_SOURCE_KEY && place->kind == TSP_SOURCE_NONE &&
                !is_bound(own, lent)) {
                *place = lent;
            }
        }
    }
}

tsp_source *tspi_find_shared(const tsp_bindings *own, tsp_bindings *theirs, tsp_action *action) {
    for (*action = 0; *action < TSP_ACTION_COUNT; ++*action) {
        for (int i = 0; i < TSP_MAX_SOURCES; i++) {
            if (is_bound(own, theirs->sources[*action][i])) {
                return &theirs->sources[*action][i];
            }
        }
    }
    return NULL;
}

void tsp_bindings_set(tsp_bindings *bindings, tsp_action action, tsp_source source) {
    if ((unsigned)action >= TSP_ACTION_COUNT) {
        return;
    }
    for (tsp_action other = 0; other < TSP_ACTION_COUNT; other++) {
        tsp_source kept[TSP_MAX_SOURCES] = {0};
        int count = 0;
        if (other == action) {
            kept[count++] = source;
        }
        for (int i = 0; i < TSP_MAX_SOURCES && count < TSP_MAX_SOURCES; i++) {
            tsp_source old = bindings->sources[other][i];
            if (old.kind != TSP_SOURCE_NONE &&
                !(other == action ? is_same_device : is_same_control)(old, source)) {
                kept[count++] = old;
            }
        }
        memcpy(bindings->sources[other], kept, sizeof kept);
    }
}

/* Watches one axis, and returns true once it has been moved and let most of the way back. */
static bool listen_to_axis(tsp_listener *listener, int number, const tsp_joystick *joystick,
                           int axis) {
    float *rest = &listener->rest[number][axis];
    float reading = joystick->axes[axis];
    if (!listener->started || isnan(*rest)) {
        /* Where a pedal rests is not known until it has given a reading. */
        *rest = number < TSP_MAX_GAMEPADS || joystick->known >> axis & 1 ? reading : NAN;
        return false;
    }
    tsp_source *moving = &listener->moving;
    float moved = fabsf(reading - *rest);
    if (moving->kind == TSP_SOURCE_NONE && moved > LEAST_MOVEMENT) {
        *moving = (tsp_source){TSP_SOURCE_AXIS, axis, number, *rest, reading, false};
    }
    if (moving->kind == TSP_SOURCE_NONE || moving->joystick != number || moving->code != axis) {
        return false;
    }
    float progress = (reading - *rest) / (moving->full - *rest);
    moving->full = progress > 1 ? reading : moving->full;
    return progress < 0.5F;
}

bool tsp_listen(tsp_listener *listener, const tsp_window *window, tsp_source *source) {
    for (int key = 0; key < TSP_MOUSE_LEFT; key++) {
        if (tsp_key_presses(window, key) > 0) {
            *source = (tsp_source){.kind = TSP_SOURCE_KEY, .code = key};
            return true;
        }
    }
    for (int number = 0; number < TSP_MAX_JOYSTICKS; number++) {
        tsp_joystick joystick = tsp_window_joystick(window, number);
        if (joystick.pressed) {
            *source = (tsp_source){.kind = TSP_SOURCE_BUTTON,
                                   .code = __builtin_ctzll(joystick.pressed),
                                   .joystick = number};
            return true;
        }
        for (int axis = 0; axis < TSP_MAX_AXES; axis++) {
            if (listen_to_axis(listener, number, &joystick, axis)) {
                *source = axis_source(number, axis, listener->moving.rest, listener->moving.full);
                return true;
            }
        }
    }
    listener->started = true;
    return false;
}
