#include <truespin/tick_settings.h>

#include "kit.h"

#define MIN_TIME_SCALE (1.0 / 16)
#define LAG_SMOOTHING 0.3 /* s, the time constant of the lag that is shown */

tsp_tick_settings tsp_default_tick_settings(void) {
    return (tsp_tick_settings){
        .interpolation = true, .run_ahead = true, .spin_blur = true, .shortcuts = true};
}

bool tsp_tick_settings_runs_ahead(const tsp_tick_settings *settings) {
    return settings->run_ahead && settings->interpolation && !settings->extrapolation;
}

double tsp_tick_settings_picture_delay(const tsp_tick_settings *settings, const tsp_world *world) {
    const tsp_scene *scene = tsp_world_settings(world)->scene;
    double drawn_ticks =
        tsp_scene_alpha(scene) + (tsp_tick_settings_runs_ahead(settings) ? 1.0 : 0.0);
    return (1 - drawn_ticks) * tsp_scene_tick_seconds(scene);
}

void tsp_tick_settings_measure_lag(tsp_tick_settings *settings, const tsp_loop *loop,
                                   const tsp_world *world, double input_time) {
    /* A pause, slow motion or a rewind spoils the measurement. */
    bool spoilt =
        loop->clock.paused || loop->clock.time_scale != 1 || input_time < settings->probe_input;
    if (settings->probe_began > 0 && settings->probe_is_drawn && !spoilt) {
        double lag = loop->elapsed - settings->probe_began;
        settings->lag +=
            (settings->lag > 0 ? -expm1(-lag / LAG_SMOOTHING) : 1) * (lag - settings->lag);
    }
    if (settings->probe_began == 0 || settings->probe_is_drawn || spoilt) {
        settings->probe_input = input_time;
        settings->probe_began = loop->elapsed;
    }
    double drawn = tsp_world_time(world) - tsp_tick_settings_picture_delay(settings, world);
    settings->probe_is_drawn = drawn > settings->probe_input + 1e-5;
}

/* Returns how many times a shortcut was pressed in this frame. */
static int presses(const tsp_tick_settings *settings, const tsp_loop *loop, int key) {
    int count = settings->shortcuts ? tsp_key_presses(loop->window, key) : 0;
    return count > 0 && settings->bindings && tsp_bindings_has_key(settings->bindings, key) ? 0
                                                                                            : count;
}

/* Adds the row that switches run-ahead, and shows the lag. */
static void add_run_ahead_row(tsp_tick_settings *settings, tsp_menu *menu, const tsp_loop *loop) {
    const char *state = tsp_tick_settings_runs_ahead(settings) ? "on"
                        : settings->run_ahead                  ? "idle"
                                                               : "off";
    int changes = settings->extrapolation ? tsp_menu_row(menu, "Run-ahead", "%s", state)
                                          : tsp_menu_row(menu, "Run-ahead", "%s, %.0f ms lag",
                                                         state, 1000 * settings->lag);
    settings->run_ahead ^= (changes + presses(settings, loop, 'U')) % 2 != 0;
}

/* Adds an on/off row that a key also toggles. */
static void add_switch_row(const tsp_tick_settings *settings, tsp_menu *menu, const tsp_loop *loop,
                           const char *label, int key, bool *on) {
    tsp_menu_switch(menu, label, on);
    *on ^= presses(settings, loop, key) % 2 != 0;
}

/* Adds the rows for slow motion, pause and single-stepping. */
static void add_time_rows(const tsp_tick_settings *settings, tsp_menu *menu, tsp_loop *loop) {
    tsp_clock *clock = &loop->clock;
    int slower = clock->time_scale == 1
                     ? tsp_menu_row(menu, "Slow motion", "off")
                     : tsp_menu_row(menu, "Slow motion", "1/%.3g speed", 1 / clock->time_scale);
    slower += presses(settings, loop, 'Z');
    if (slower != 0) {
        double scale = ldexp(clock->time_scale, -slower);
        clock->time_scale = scale < MIN_TIME_SCALE ? 1 : scale > 1 ? MIN_TIME_SCALE : scale;
    }
    add_switch_row(settings, menu, loop, "Pause", 'P', &clock->paused);
    if (tsp_menu_row(menu, "Step", "one tick") + presses(settings, loop, '.') != 0) {
        clock->paused = true;
        tsp_clock_step(clock);
    }
}

/* Applies the method, interpolation and extrapolation. Extrapolation is set on each root node that
 * is not switched off. */
static void apply_to_scene(const tsp_tick_settings *settings, const tsp_loop *loop,
                           tsp_scene *scene) {
    tsp_scene_set_method(scene, loop->def.method);
    tsp_scene_set_interpolation(scene, settings->interpolation);
    tsp_mode from = settings->extrapolation ? TSP_MODE_ON : TSP_MODE_EXTRAPOLATE;
    for (tsp_node_id node = tsp_node_first_child(scene, TSP_NO_NODE); tsp_node_exists(scene, node);
         node = tsp_node_next_sibling(scene, node)) {
        if (tsp_node_mode(scene, node) == from) {
            tsp_node_set_mode(scene, node,
                              settings->extrapolation ? TSP_MODE_EXTRAPOLATE : TSP_MODE_INHERIT);
        }
    }
}

void tsp_tick_settings_update(tsp_tick_settings *settings, tsp_menu *menu, tsp_loop *loop,
                              tsp_scene *scene) {
    const int methods = TSP_METHOD_STEP + 1;
    tsp_loop_step_rate(loop, tsp_menu_row(menu, "Tick rate", "%g a second", loop->def.tps) +
                                 presses(settings, loop, '=') - presses(settings, loop, '-'));
    int method = (int)loop->def.method;
    tsp_menu_choice(menu, "Method", &method, methods, tsp_method_name(loop->def.method));
    loop->def.method = (tsp_method)((method + presses(settings, loop, 'M')) % methods);
    add_switch_row(settings, menu, loop, "Interpolation", 'I', &settings->interpolation);
    tsp_menu_switch(menu, "Extrapolation", &settings->extrapolation);
    add_run_ahead_row(settings, menu, loop);
    add_time_rows(settings, menu, loop);
    add_switch_row(settings, menu, loop, "Spin blur", 'B', &settings->spin_blur);
    add_switch_row(settings, menu, loop, "Tick ghosts", 'G', &settings->tick_ghosts);
    add_switch_row(settings, menu, loop, "Force vectors", 'F', &settings->forces);
    add_switch_row(settings, menu, loop, "Collision lines", 'L', &settings->debug_lines);
    apply_to_scene(settings, loop, scene);

    char pace[24] = "";
    if (loop->clock.paused || loop->clock.time_scale != 1) {
        snprintf(pace, sizeof pace, loop->clock.paused ? ", paused" : ", 1/%.3g speed",
                 1 / loop->clock.time_scale);
    }
    snprintf(settings->summary, sizeof settings->summary, "%s%s%s",
             settings->interpolation ? tsp_method_name(loop->def.method) : "no interpolation",
             settings->interpolation && settings->extrapolation ? ", extrapolated" : "", pace);
}
