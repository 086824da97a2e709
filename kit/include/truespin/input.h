/** @file
 *  Turns a player's keys, gamepad, steering wheel and pedals into a car's controls.
 *
 *  Each frame's input carries a timestamp, and takes effect at the matching step within the tick.
 * So steering is as precise at 5 ticks a second as at 240, and a short press is not lost. */
#ifndef TRUESPIN_INPUT_H
#define TRUESPIN_INPUT_H

#include <truespin/loop.h>
#include <truespin/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most players at one window. */
#define TSP_MAX_PLAYERS 4
/** The most keys, buttons and axes that are bound to one action. */
#define TSP_MAX_SOURCES 6

/** What a player can do. */
typedef enum tsp_action {
    TSP_ACTION_FORWARD,    /**< the throttle, or the brake when rolling backwards */
    TSP_ACTION_BACKWARD,   /**< the brake, and then reverse */
    TSP_ACTION_LEFT,       /**< steer left */
    TSP_ACTION_RIGHT,      /**< steer right */
    TSP_ACTION_HANDBRAKE,  /**< or hop, in a car that can */
    TSP_ACTION_BOOST,      /**< in a car that has one */
    TSP_ACTION_HORN,       /**< sound the horn */
    TSP_ACTION_RESET,      /**< put the car back on the road */
    TSP_ACTION_CAMERA,     /**< change to the next camera */
    TSP_ACTION_LOOK_LEFT,  /**< turn the camera to the left */
    TSP_ACTION_LOOK_RIGHT, /**< turn it to the right */
    TSP_ACTION_COUNT       /**< how many there are */
} tsp_action;

/** What kind of control a source is. */
typedef enum tsp_source_kind {
    TSP_SOURCE_NONE,   /**< an empty place in the list */
    TSP_SOURCE_KEY,    /**< a tsp_key */
    TSP_SOURCE_BUTTON, /**< a button of a tsp_joystick */
    TSP_SOURCE_AXIS    /**< an axis of a tsp_joystick */
} tsp_source_kind;

/** A key, a button, or a stretch of an axis, which gives an action a value from 0 to 1. */
typedef struct tsp_source {
    tsp_source_kind kind; /**< what it is */
    int code;             /**< the key, or the number of the button or axis */
    int joystick;         /**< the device, as tsp_window_joystick() numbers it */
    float rest;           /**< the axis' reading that gives 0; leave room in it for a dead zone */
    float full;           /**< the reading that gives 1; it may be below `rest` */
    bool progressive;     /**< the value is squared, for fine control with a thumb stick */
} tsp_source;

/** One player's controls. It is plain data: change it at any time. */
typedef struct tsp_bindings {
    tsp_source sources[TSP_ACTION_COUNT]
                      [TSP_MAX_SOURCES]; /**< the strongest of an action's counts */
} tsp_bindings;

/** Waits for the player to choose a source. Start it as all zeros. */
typedef struct tsp_listener {
    bool started;                                /**< `rest` has been read */
    float rest[TSP_MAX_JOYSTICKS][TSP_MAX_AXES]; /**< each axis' reading when it began */
    tsp_source moving; /**< the axis that is being moved, with its furthest reading so far */
} tsp_listener;

/** One player's input. Start it as all zeros, and set `bindings`. */
typedef struct tsp_input {
    tsp_bindings bindings; /**< setting */
    float resting_orbit;   /**< setting: rad, the orbit without any input */
    bool uses_mouse;       /**< setting: dragging the mouse turns the camera */

    tsp_controls controls;          /**< what the player asks of the car */
    double time;                    /**< s of world time from which they count */
    bool due;                       /**< they should be sent to the car in this frame */
    bool driving;                   /**< the player is using a pedal or the steering */
    float orbit;                    /**< rad, for tsp_camera_rig */
    float values[TSP_ACTION_COUNT]; /**< 0 to 1 */
    bool pressed[TSP_ACTION_COUNT]; /**< the action began in this frame */

    double held_until[TSP_ACTION_COUNT]; /**< s of world time until which a tap counts as held */
    double sent_at;                      /**< the `time` of the last controls that were due */
    tsp_controls sent;                   /**< those controls */
    float dragged;                       /**< rad of orbit from the current drag of the mouse */
} tsp_input;

/** The controls of one of `players`, numbered from 0. Each has a gamepad, and a group of keys:
 *  W A S D, the arrows, I J K L or the number pad. A lone player has the arrows too. */
TSP_API tsp_bindings tsp_default_bindings(int player, int players);

/** An action's name in a bindings file, such as "forward"; NULL past the last. */
TSP_API const char *tsp_action_name(tsp_action action);

/** Writes a source as a bindings file has it, such as "W" or "joystick4 axis2 1 -1". */
TSP_API void tsp_source_format(tsp_source source, char *text, size_t size);

/** Binds a source to an action, in place of the action's others on that device. The source is taken
 *  from any other action that had it. */
TSP_API void tsp_bindings_set(tsp_bindings *bindings, tsp_action action, tsp_source source);

/** Whether a key is bound to an action, and so should be no shortcut. */
TSP_API bool tsp_bindings_has_key(const tsp_bindings *bindings, int key);

/** Reads all players' bindings from an INI file. Actions that it does not name are unchanged.
 */
TSP_API tsp_result tsp_bindings_load(const char *path, tsp_bindings bindings[TSP_MAX_PLAYERS],
                                     tsp_error *error);

/** Writes them, whole or not at all. A file that exists keeps its comments and its order. */
TSP_API tsp_result tsp_bindings_save(const tsp_bindings bindings[TSP_MAX_PLAYERS], const char *path,
                                     tsp_error *error);

/** Call it in each frame until it returns true, with the key or button that was pressed, or the
 *  axis that was moved and let back. An axis is calibrated by how far it went. */
TSP_API bool tsp_listen(tsp_listener *listener, const tsp_window *window, tsp_source *source);

/** A source's value in this frame, from 0 to 1. */
TSP_API float tsp_source_value(tsp_source source, const tsp_window *window);

/** Reads this frame's input for a vehicle of `world`, before the ticks. While `in_menu`, it ignores
 *  the arrow keys, the mouse and the buttons, which the menu needs. */
TSP_API void tsp_input_read(tsp_input *input, const tsp_loop *loop, const tsp_world *world,
                            const tsp_vehicle *vehicle, bool in_menu);

/** Gives the vehicle the controls that were read, if they are due. */
TSP_API tsp_result tsp_input_send(const tsp_input *input, tsp_vehicle *vehicle);

#ifdef __cplusplus
}
#endif
#endif
