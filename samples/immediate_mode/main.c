/* A kart game with no scene tree, ticked 20 times a second and drawn at the display's rate. */
#include "game.h"

#include <truespin/menu.h>

static const app_usage USAGE = {
    "immediate_mode",
    "A kart game with no scene tree: the recorder draws the frames between its ticks.\n"
    "A and D steer, W and S change speed, Space throws, C cuts the camera, Tab opens the menu.",
    "  immediate_mode --multiplier 1      the game as it is, at 20 frames a second\n"
    "  immediate_mode --xr-mode stereo\n"
    "  immediate_mode --headless --seconds 3 --shot karts.png\n",
    NULL};

/* Advances the game by one tick, and records its drawing. */
static void run_tick(tsp_loop *app, game *karts, gfx *list) {
    tsp_extent size = tsp_window_extent(app->window);
    game_tick(karts, app->window, (float)app->clock.tick_seconds);

    tsp_error error;
    app_require(tsp_recorder_begin_tick(list->recorder, app->clock.tick_seconds), NULL);
    game_draw(karts, list, (float)size.width / (float)size.height);
    app_require(tsp_recorder_end_tick(list->recorder, &error), &error);
}

/* Returns the recorder's interpolated version of a matrix in the display list. */
static tsp_mat4 interpolated_matrix(const gfx *list, const tsp_mat4 *matrix) {
    return *(const tsp_mat4 *)tsp_recorder_find(list->recorder, matrix);
}

static tsp_eye interpolated_camera(const gfx *list) {
    return (tsp_eye){interpolated_matrix(list, &list->camera.view),
                     interpolated_matrix(list, &list->camera.projection)};
}

/* Renders the display list with interpolated matrices. If `in_stereo`, it also renders each eye of
 * a headset. */
static void draw_list(tsp_loop *app, const gfx *list, bool in_stereo) {
    tsp_recorder_interpolate(list->recorder, app->alpha);
    for (int i = 0; i < list->command_count; i++) {
        const gfx_command *command = &list->commands[i];
        tsp_item item = tsp_item_of(command->mesh, TSP_PLAIN_MATERIAL);
        item.matrix = interpolated_matrix(list, &command->matrix);
        item.tint = command->tint;
        item.spokes = command->spin != 0 ? 5 : 0;
        item.sweep = (tsp_sweep){{1, 0, 0}, command->spin * (float)app->clock.frame_seconds};
        tsp_draw(app->renderer, &item);
    }
    tsp_eye camera = interpolated_camera(list);
    tsp_pass pass = tsp_default_pass();
    pass.eye = &camera;
    pass.shadow_distance = 60;
    tsp_renderer_render(app->renderer, &pass);

    /* Here only the cameras differ between the eyes. A game that multiplies the view into each
     * model's matrix would run its display list again for each. */
    tsp_stereo_eye eyes[2];
    int count = in_stereo ? tsp_presenter_eyes(app->presenter, eyes) : 0;
    for (int i = 0; i < count; i++) {
        tsp_recorder_interpolate_eye(list->recorder, app->alpha, &eyes[i]);
        camera = interpolated_camera(list);
        tsp_presenter_render_eye(app->presenter, i, &pass);
    }
}

/* Shows the recorder's statistics at the top left. */
static void draw_counts(tsp_loop *app, const tsp_recorder *recorder) {
    tsp_record_counts counts = tsp_recorder_counts(recorder);
    tsp_text_style style = tsp_text_style_of(16, tsp_rgb(0xffffff));
    style.shadow = true;
    tsp_overlay_print(app->renderer, 14, 12, style,
                      "%g ticks a second, t = %.2f\n%zu operations, %zu matrices\n"
                      "scopes: %zu matched, %zu new, %zu gone\nTab: menu",
                      1 / app->clock.tick_seconds, app->alpha, counts.operations, counts.matrices,
                      counts.matched_scopes, counts.unmatched_scopes, counts.vanished_scopes);
}

static void set_title(tsp_loop *app, bool in_menu) {
    char multiplier[24] = "display";
    if (app->pacer.multiplier != TSP_MATCH_DISPLAY) {
        snprintf(multiplier, sizeof multiplier, "%d", app->pacer.multiplier);
    }
    tsp_loop_set_title(app, "Immediate mode: %s, multiplier %s", in_menu ? "menu" : "racing",
                       multiplier);
}

static void update_menu(tsp_menu *settings, tsp_loop *app, tsp_recorder *recorder) {

    tsp_menu_begin(settings, app);
    tsp_menu_presentation(settings, app);
    bool slow = app->clock.time_scale < 1;
    tsp_menu_switch(settings, "Slow motion", &slow);
    app->clock.time_scale = slow ? 0.125 : 1;
    set_title(app, settings->open);
    /* At one frame a tick nothing is interpolated, so recording is needed only for stereo. */
    tsp_recorder_set_enabled(recorder, app->pacer.multiplier != 1 ||
                                           tsp_presenter_xr(app->presenter) == TSP_XR_STEREO);
}

typedef struct session {
    tsp_loop app;
    game karts;
    gfx list;
    tsp_menu settings;
} session;

static void play_frame(void *user) {
    session *run = user;
    update_menu(&run->settings, &run->app, run->list.recorder);
    for (int i = 0; i < run->app.ticks_due; i++) {
        run_tick(&run->app, &run->karts, &run->list);
    }
    if (tsp_loop_begin_picture(&run->app)) {
        draw_list(&run->app, &run->list, !run->settings.open);
        draw_counts(&run->app, run->list.recorder);
        tsp_menu_draw(&run->settings, run->app.renderer);
        app_require(tsp_loop_end_picture(&run->app), NULL);
    }
}

static void finish(void *user) {
    tsp_recorder_destroy(((session *)user)->list.recorder);
}

int main(int argc, char **argv) {
    static session run;
    sample_options options = sample_default_options("Immediate mode", NULL);
    options.loop.tps = 20;
    options = sample_parse(&USAGE, options, argc, argv);
    sample_open(&run.app, &options);
    tsp_recorder_def def = tsp_default_recorder_def();
    def.host = run.app.host;
    app_require(tsp_recorder_create(&def, &run.list.recorder, NULL), NULL);
    game_start(&run.karts, &run.app);
    run_tick(&run.app, &run.karts, &run.list);
    return sample_run(&run.app, play_frame, finish, &run);
}
