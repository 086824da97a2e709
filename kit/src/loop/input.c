#include <truespin/input.h>

#include "kit.h"

#define SHORTEST_PRESS 0.05       /* s for which even the briefest tap is held */
#define SEND_INTERVAL (1.0 / 120) /* s */
#define ORBIT_PER_POINT 0.008F    /* rad for each point that the mouse is dragged */
#define LOOK_ANGLE 1.5F           /* rad by which a look action turns the camera */
#define PARKING_SPEED 0.5F        /* m/s below which an idle car applies its handbrake */

static bool are_same(tsp_controls a, tsp_controls b) {
    return a.throttle == b.throttle && a.brake == b.brake && a.handbrake == b.handbrake &&
           a.steer == b.steer && a.boost == b.boost && a.gear == b.gear && a.hop == b.hop;
}

float tsp_source_value(tsp_source source, const tsp_window *window) {
    if (source.kind == TSP_SOURCE_NONE || source.kind == TSP_SOURCE_KEY) {
        return (float)(source.kind == TSP_SOURCE_KEY && tsp_key_down(window, source.code));
    }
    tsp_joystick joystick = tsp_window_joystick(window, source.joystick);
    unsigned code = (unsigned)source.code;
    if (source.kind == TSP_SOURCE_BUTTON) {
        return (float)(code < TSP_MAX_BUTTONS && joystick.down >> code & 1);
    }
    if (code >= TSP_MAX_AXES || !(joystick.known >> code & 1) || source.full == source.rest) {
        return 0;
    }
    float value = clamp((joystick.axes[code] - source.rest) / (source.full - source.rest), 0, 1);
    return source.progressive ? value * value : value;
}

/* Whether a key or a button went down in this frame, however briefly. */
static bool was_tapped(tsp_source source, const tsp_window *window) {
    if (source.kind == TSP_SOURCE_BUTTON) {
        return (unsigned)source.code < TSP_MAX_BUTTONS &&
               tsp_window_joystick(window, source.joystick).pressed >> source.code & 1;
    }
    return source.kind == TSP_SOURCE_KEY && tsp_key_presses(window, source.code) > 0;
}

static bool menu_needs(tsp_source source) {
    bool is_arrow = source.code >= TSP_KEY_RIGHT && source.code <= TSP_KEY_UP;
    return source.kind == TSP_SOURCE_BUTTON ||
           (source.kind == TSP_SOURCE_KEY &&
            (is_arrow || source.code == TSP_KEY_ENTER || source.code >= TSP_MOUSE_LEFT));
}

/* Sets each action's value from the strongest of its sources. */
static void read_actions(tsp_input *input, const tsp_window *window, bool in_menu, bool rewound) {
    for (tsp_action action = 0; action < TSP_ACTION_COUNT; action++) {
        float value = 0;
        bool tapped = false;
        for (int i = 0; i < TSP_MAX_SOURCES; i++) {
            tsp_source source = input->bindings.sources[action][i];
            if (!in_menu || !menu_needs(source)) {
                value = fmaxf(value, tsp_source_value(source, window));
                tapped |= was_tapped(source, window);
            }
        }
        if (tapped || rewound) {
            input->held_until[action] = tapped ? input->time + SHORTEST_PRESS : 0;
            input->sent_at = -INFINITY;
        }
        /* Only what drives the car is held, as the world's time may stand still. */
        bool held = action <= TSP_ACTION_HORN && input->time < input->held_until[action];
        input->pressed[action] = tapped || (value > 0.5F && input->values[action] <= 0.5F);
        input->values[action] = held ? 1 : value;
    }
}

/* Sets the camera's orbit angle. Looking both ways at once looks back. */
static void update_orbit(tsp_input *input, const tsp_window *window, bool in_menu) {
    bool dragging = input->uses_mouse && !in_menu &&
                    (tsp_key_down(window, TSP_MOUSE_LEFT) || tsp_key_down(window, TSP_MOUSE_RIGHT));
    input->dragged =
        dragging ? input->dragged - ORBIT_PER_POINT * tsp_window_mouse(window).moved_x : 0;
    float left = input->values[TSP_ACTION_LOOK_LEFT];
    float right = input->values[TSP_ACTION_LOOK_RIGHT];
    input->orbit = input->resting_orbit + input->dragged + LOOK_ANGLE * (left - right) +
                   (float)TSP_PI * left * right;
}

static tsp_controls controls_of(tsp_input *input, const tsp_vehicle *vehicle) {
    const float *held = input->values;
    tsp_vehicle_def def;
    tsp_controls controls =
        tsp_vehicle_pedals(vehicle, held[TSP_ACTION_FORWARD], held[TSP_ACTION_BACKWARD]);
    controls.steer = held[TSP_ACTION_LEFT] - held[TSP_ACTION_RIGHT];
    controls.boost = held[TSP_ACTION_BOOST];
    controls.hop = held[TSP_ACTION_HANDBRAKE] > 0 && tsp_vehicle_get_def(vehicle, &def) == TSP_OK &&
                   def.hop.speed > 0;
    controls.handbrake = controls.hop ? 0 : held[TSP_ACTION_HANDBRAKE];
    /* A steering wheel that is left alone is seldom exactly straight. */
    input->driving =
        fabsf(controls.steer) > 0.05F || held[TSP_ACTION_FORWARD] + held[TSP_ACTION_BACKWARD] +
                                                 controls.boost + held[TSP_ACTION_HANDBRAKE] >
                                             0;
    if (!input->driving && fabsf(tsp_vehicle_get_state(vehicle).speed) < PARKING_SPEED) {
        controls.handbrake = 1; /* so that a car that is left alone does not roll away */
    }
    return controls;
}

void tsp_input_read(tsp_input *input, const tsp_loop *loop, const tsp_world *world,
                    const tsp_vehicle *vehicle, bool in_menu) {
    /* Find the world time of this input. The picture is a tick behind the present, so that time
     * lies in the tick after the one being drawn. */
    const tsp_clock *clock = &loop->clock;
    double simulated = tsp_world_time(world);
    double now =
        simulated +
        fmax(loop->ticks_due * loop->tick_seconds + clock->drawn_offset - clock->frame_seconds, 0);
    bool rewound = now < input->time - SHORTEST_PRESS;
    input->time = now;
    read_actions(input, loop->window, in_menu, rewound);
    input->controls = controls_of(input, vehicle);
    /* Run-ahead simulates the tick again for whatever is sent. So controls that have not changed
     * are sent only once a tick, for a car that is new or was driving itself. */
    bool changed = rewound || !are_same(input->controls, input->sent);
    input->due = loop->ticks_due > 0 || (changed && fabs(now - input->sent_at) >= SEND_INTERVAL);
    if (input->due) {
        input->sent = input->controls;
        input->sent_at = now;
    }
    update_orbit(input, loop->window, in_menu);
}

tsp_result tsp_input_send(const tsp_input *input, tsp_vehicle *vehicle) {
    return input->due ? tsp_vehicle_set_controls_at(vehicle, input->time, input->controls) : TSP_OK;
}
