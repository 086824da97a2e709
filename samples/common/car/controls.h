/* Keyboard and gamepad to a car's controls.
 *
 * Each frame's input is sent with its time, so it acts from that step of the tick on: steering is
 * as fine at 5 ticks a second as at 240, and a press shorter than a tick is not lost. */
#ifndef COMMON_CAR_CONTROLS_H
#define COMMON_CAR_CONTROLS_H

#include "car.h"
#include "common/sample.h"

typedef enum action {
    ACTION_FORWARD,
    ACTION_BACKWARD,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_HANDBRAKE,
    ACTION_BOOST,
    ACTION_HORN,
    ACTION_COUNT
} action;

/* Start it as all zeros. */
typedef struct player_input {
    double held_until[ACTION_COUNT]; /* on the world's clock */
    double sent_at;
    bool driving; /* the player touches a pedal or the steering */
    bool horn;
    float orbit;         /* rad, for camera_rig: the right stick, Q and E, or a drag of the mouse */
    float resting_orbit; /* setting: what that comes back to */
    float dragged;
} player_input;

/* Call it each frame, before the ticks. While `in_menu`, the arrows and face buttons are left
 * alone. */
void player_input_send(player_input *input, const sample *app, const sample_car *car, bool in_menu);

#endif
