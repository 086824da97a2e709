/* skeleton_lab: plays a rig at a low tick rate, with an expander, IK and springs on any bone. */
#include "setup.h"
#include "subject.h"

#include "common/sample.h"

#include <truespin/node.h>

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct lab {
    tsp_loop app;
    tsp_scene *scene;
    tsp_node_id stand;  /* the subject's parent, which is shaken to make springs swing */
    tsp_node_id target; /* the point that inverse kinematics (IK) reaches for */
    subject subject;
    const tsp_rig_def *rig;
    setup setup;
    int32_t bone; /* the selected bone */
    size_t clip;  /* the clip being played; `subject.clip_count` means none */
    tsp_playback playback;
    float shake, side; /* m: the stand's amplitude of shaking, and its offset along X */
    bool show_bones, teleport, as_json;
    float yaw, pitch, distance; /* of the orbiting camera */
    tsp_mesh_id floor, ball;
    tsp_error error; /* why the last modifier was refused, shown on the screen */
} lab;

typedef struct lab_options {
    const char *model, *animation, *bone, *ik, *solver, *springs;
    double expand[3];
    bool rest_axes, json;
} lab_options;

static sample_options parse_options(lab_options *c, int argc, char **argv) {
    *c = (lab_options){.solver = solver_name(0), .expand = {1, 1, 1}};
    const app_option options[] = {
        APP_OPTION(NULL, "[MODEL]", APP_INPUT, &c->model, "a rigged model; without one, our own"),
        APP_OPTION("animation", "NAME", APP_TEXT, &c->animation, "the clip to play, or \"none\""),
        APP_OPTION("bone", "BONE", APP_TEXT, &c->bone, "the chosen bone: a name or a number"),
        APP_RANGE("expand", "X,Y,Z", APP_POINT, c->expand, -100, 100, "scale the chosen bone"),
        APP_OPTION("ik", "BONE", APP_TEXT, &c->ik, "the bone that reaches for the ball"),
        APP_OPTION("solver", "NAME", APP_TEXT, &c->solver, "two-bone, ccd or fabrik"),
        APP_OPTION("springs", "BONE", APP_TEXT, &c->springs, "the first bone that swings"),
        APP_OPTION("rest-axes", NULL, APP_FLAG, &c->rest_axes, "switch mutable axes off"),
        APP_JSON_OPTION(&c->json),
        {0}};
    const app_usage usage = {
        "skeleton_lab", "Plays a rig at a low tick rate, with a bone expander, IK and springs.",
        "  skeleton_lab --expand 1,2,1 --tps 5\n"
        "  skeleton_lab Fox.glb --animation Run --springs b_Tail01_012\n",
        options};
    return sample_parse(&usage, sample_default_options("truespin skeleton lab", NULL), argc, argv);
}

/* Returns the bone whose name or number is `text`, or `fallback` if `text` is NULL. Ends the
 * program if there is no such bone. */
static int32_t find_bone(const lab *l, const char *option, const char *text, int32_t fallback) {
    if (!text) {
        return fallback;
    }
    char *end;
    long number = strtol(text, &end, 10);
    bool numbered = *text && !*end && number >= 0 && (size_t)number < l->rig->bone_count;
    int32_t bone =
        numbered ? (int32_t)number : tsp_rig_find_bone(tsp_skeleton_rig(l->subject.skeleton), text);
    if (bone == TSP_NO_BONE) {
        app_fail("--%s: no bone is called \"%s\"; give its name, or a number from 0 to %zu", option,
                 text, l->rig->bone_count - 1);
    }
    return bone;
}

static const char *clip_name(const lab *l, size_t clip) {
    return clip < l->subject.clip_count ? tsp_clip_contents(l->subject.clips[clip])->name : "none";
}

static void choose_clip(lab *l, size_t clip) {
    l->clip = clip;
    l->playback = tsp_playback_of(clip < l->subject.clip_count ? l->subject.clips[clip] : NULL);
}

static tsp_result rebuild_modifiers(lab *l) {
    l->error.message[0] = 0;
    return setup_build(&l->setup, l->subject.skeleton, l->target, &l->error);
}

/* Selects the clip and sets up the modifiers that the command line asks for. */
static void apply_options(lab *l, const lab_options *c) {
    size_t clip = 0;
    while (c->animation && strcasecmp(c->animation, clip_name(l, clip)) != 0) {
        if (clip++ == l->subject.clip_count) {
            app_fail("--animation: no clip is called \"%s\"; the first is \"%s\"", c->animation,
                     clip_name(l, 0));
        }
    }
    choose_clip(l, clip);
    setup *s = &l->setup;
    setup_reset(s);
    s->solver = (tsp_ik_solver)app_choose("solver", c->solver, solver_name, SOLVERS);
    l->bone = find_bone(l, "bone", c->bone,
                        c->model ? (int32_t)l->rig->bone_count - 1 : TSP_DOLL_FOREARM);
    s->ik_end = find_bone(l, "ik", c->ik, c->model ? TSP_NO_BONE : TSP_DOLL_HAND);
    s->spring_root = find_bone(l, "springs", c->springs, c->model ? TSP_NO_BONE : TSP_DOLL_SCARF);
    s->scales[l->bone] = AT(c->expand[0], c->expand[1], c->expand[2]);
    s->mutable_axes = !c->rest_axes;
    app_require(rebuild_modifiers(l), &l->error);
}

/* Creates the meshes of the floor and the target ball, and the scene with its stand. */
static void create_scene(lab *l) {
    tsp_sketch s = tsp_sketch_on(l->app.builder);
    for (int i = 0; i < 40 * 40; i++) {
        int x = i % 40 - 20;
        int z = i / 40 - 20;
        tsp_builder_plane(tsp_sketch_prepare(s, (x + z) % 2 ? 0x8d959c : 0x7b838b, AT(x, 0, z)), 1,
                          1);
    }
    l->floor = sample_mesh(&l->app);
    tsp_builder_sphere(tsp_sketch_prepare(s, 0x22cc66, AT(0, 0, 0)), 0.07F, 16);
    l->ball = sample_mesh(&l->app);
    tsp_scene_def def = tsp_default_scene_def();
    def.host = app_host();
    def.method = l->app.def.method;
    tsp_error error;
    app_require(tsp_scene_create(&def, &l->scene, &error), &error);
    app_require(tsp_node_create(l->scene, TSP_NO_NODE, tsp_pose_identity(), &l->stand), NULL);
}

/* Handles the keys that change modifiers, and returns whether the modifiers must be rebuilt. */
static bool read_modifier_keys(lab *l) {
    setup *s = &l->setup;
    int grown[3] = {presses(&l->app, 'X') - presses(&l->app, '1'),
                    presses(&l->app, 'Y') - presses(&l->app, '2'),
                    presses(&l->app, 'Z') - presses(&l->app, '3')};
    s->scales[l->bone] =
        tsp_vec3_add_scaled(s->scales[l->bone], AT(grown[0], grown[1], grown[2]), 0.25F);
    if (presses(&l->app, 'I')) {
        s->ik_end = s->ik_end == l->bone ? TSP_NO_BONE : l->bone;
    }
    if (presses(&l->app, 'S')) {
        s->spring_root = s->spring_root == l->bone ? TSP_NO_BONE : l->bone;
    }
    s->solver = (tsp_ik_solver)(((int)s->solver + presses(&l->app, 'K')) % SOLVERS);
    s->mutable_axes ^= presses(&l->app, 'M') % 2;
    if (presses(&l->app, 'R')) {
        setup_reset(s);
    }
    bool any = false;
    for (const char *key = "XYZ123ISKMR"; *key; key++) {
        any |= presses(&l->app, *key) > 0;
    }
    return any;
}

static void read_input(lab *l) {
    int count = (int)l->rig->bone_count;
    l->bone =
        (l->bone + presses(&l->app, TSP_KEY_RIGHT) + (count - 1) * presses(&l->app, TSP_KEY_LEFT)) %
        count;
    if (read_modifier_keys(l)) {
        rebuild_modifiers(l);
    }
    if (presses(&l->app, 'C')) {
        choose_clip(l, (l->clip + 1) % (l->subject.clip_count + 1));
    }
    l->show_bones ^= presses(&l->app, 'B') % 2;
    l->app.clock.paused ^= presses(&l->app, TSP_KEY_SPACE) % 2;
    l->teleport |= presses(&l->app, 'T') > 0;
    if (presses(&l->app, TSP_KEY_ESCAPE)) {
        tsp_window_close(l->app.window);
    }
    tsp_mouse mouse = tsp_window_mouse(l->app.window);
    if (tsp_key_down(l->app.window, TSP_MOUSE_LEFT)) {
        l->yaw -= 0.008F * mouse.moved_x;
        l->pitch = clamp(l->pitch + 0.008F * mouse.moved_y, -0.2F, 1.4F);
    }
    l->distance = clamp(l->distance * powf(0.9F, mouse.wheel), 0.5F, 20);
}

/* Moves the IK target in a circle in front of the chain's root, at about three quarters of the
 * chain's length. */
static void move_target(lab *l, float time) {
    const tsp_rig *rig = tsp_skeleton_rig(l->subject.skeleton);
    tsp_mat4 root = tsp_rig_rest_matrix(rig, l->setup.ik_root);
    tsp_mat4 end = tsp_rig_rest_matrix(rig, l->setup.ik_end);
    tsp_vec3 span = tsp_vec3_sub(tsp_mat4_column(&end, 3), tsp_mat4_column(&root, 3));
    tsp_vec3 circle = {0.2F * cosf(2 * time), 0.2F * sinf(2 * time), 0.65F};
    tsp_vec3 place = tsp_vec3_add_scaled(tsp_mat4_column(&root, 3), span, 0.4F);
    place = tsp_vec3_add_scaled(place, circle, tsp_vec3_length(span));
    app_require(tsp_node_set_position(l->scene, l->target, place), NULL);
}

/* Runs one tick: plays the clip, and moves the IK target and the stand. */
static void tick(lab *l, double time, double seconds) {
    app_require(tsp_scene_begin_tick(l->scene, seconds), NULL);
    app_require(
        tsp_skeleton_play(l->subject.skeleton, &l->playback, l->playback.clip != NULL, seconds),
        NULL);
    if (l->setup.ik_end != TSP_NO_BONE) {
        move_target(l, (float)fmod(time, TSP_TAU));
    }
    if (l->teleport) {
        l->side = l->side == 0 ? -5.5F : 0;
        l->teleport = false;
        app_require(tsp_node_cut(l->scene, l->stand, TSP_CUT_MOVING), NULL);
    }
    float wanted = l->setup.spring_root != TSP_NO_BONE && l->subject.file ? 0.2F : 0;
    l->shake += (wanted - l->shake) * (float)fmin(2 * seconds, 1);
    tsp_pose pose =
        tsp_pose_make(AT(l->side + l->shake * sin(4 * time), 0, 0), tsp_quat_identity());
    tsp_sample moving =
        tsp_sample_moving(pose, AT(4 * l->shake * cos(4 * time), 0, 0), AT(0, 0, 0));
    app_require(tsp_node_set_sample(l->scene, l->stand, &moving), NULL);
    app_require(tsp_scene_end_tick(l->scene), NULL);
}

static tsp_vec3 bone_position(const lab *l, int32_t bone) {
    tsp_mat4 matrix = tsp_skeleton_drawn_matrix(l->subject.skeleton, bone);
    return tsp_mat4_column(&matrix, 3);
}

/* Returns the distance in metres from the IK chain's end to its target, or NaN if IK is off. */
static double ik_miss(const lab *l) {
    tsp_vec3 target = tsp_node_drawn_pose(l->scene, l->target).position;
    return l->setup.ik_end == TSP_NO_BONE
               ? NAN
               : tsp_vec3_distance(bone_position(l, l->setup.ik_end), target);
}

/* Draws a line for each bone, and the axes of the selected one. */
static void draw_bones(const lab *l) {
    for (int32_t i = 0; i < (int32_t)l->rig->bone_count; i++) {
        int32_t parent = l->rig->bones[i].parent;
        if (parent != TSP_NO_BONE) {
            tsp_draw_line(l->app.renderer, bone_position(l, parent), bone_position(l, i),
                          tsp_rgb(0xffffff));
        }
    }
    tsp_mat4 chosen = tsp_skeleton_drawn_matrix(l->subject.skeleton, l->bone);
    for (int axis = 0; axis < 3; axis++) {
        tsp_vec3 from = bone_position(l, l->bone);
        tsp_vec3 way = tsp_vec3_normalize(tsp_mat4_column(&chosen, axis));
        tsp_draw_arrow(l->app.renderer, from, tsp_vec3_add_scaled(from, way, 0.2F),
                       tsp_rgb(0xff0000U >> (8 * axis)));
    }
}

static const char *bone_name(const lab *l, int32_t bone) {
    return bone == TSP_NO_BONE ? "off" : l->rig->bones[bone].name;
}

/* Draws the list of keys and their current settings. */
static void draw_panel(const lab *l) {
    tsp_renderer *renderer = l->app.renderer;
    const setup *s = &l->setup;
    tsp_vec3 scale = s->scales[l->bone];
    tsp_text_style plain = tsp_text_style_of(15, tsp_rgb(0xffffff));
    tsp_text_style keys = tsp_text_style_of(15, tsp_rgb(0xffd060));
    char miss[32] = "";
    if (s->ik_end != TSP_NO_BONE) {
        snprintf(miss, sizeof miss, ", %.1f mm off", 1000 * ik_miss(l));
    }
    tsp_overlay_rect(renderer, (tsp_rect){10, 10, 400, 220}, 8, tsp_rgba(0x101418, 0.8F));
    tsp_overlay_text(renderer, 22, 20, keys,
                     "← →\nX Y Z\n1 2 3\nI\nK\nS\nM\nC\nT B R\nSpace\nMouse");
    tsp_overlay_print(renderer, 85, 20, plain,
                      "Bone %d: %.28s\nExpand: %g, %g, %g\nShrink\nIK: %.20s%s\nSolver: %s\n"
                      "Springs: %.28s\nMutable axes: %s\nClip: %.28s\nTeleport, show bones, reset\n"
                      "Pause (%g ticks a second)\nOrbit and zoom",
                      (int)l->bone, bone_name(l, l->bone), scale.x, scale.y, scale.z,
                      bone_name(l, s->ik_end), miss, solver_name((int)s->solver),
                      bone_name(l, s->spring_root), s->mutable_axes ? "on" : "off",
                      *clip_name(l, l->clip) ? clip_name(l, l->clip) : "unnamed", l->app.def.tps);
    keys.shadow = true;
    tsp_overlay_text(renderer, 22, 240, keys, l->error.message);
}

static void draw(lab *l, const tsp_frame *frame) {
    tsp_item floor = tsp_item_of(l->floor, TSP_PLAIN_MATERIAL);
    floor.casts_shadow = false;
    tsp_draw(l->app.renderer, &floor);
    subject_draw(&l->subject, frame);
    if (l->setup.ik_end != TSP_NO_BONE) {
        tsp_vec3 place = tsp_mat4_column(&frame->matrices[l->target.index], 3);
        tsp_mat4 ball = tsp_pose_matrix(tsp_pose_make(place, tsp_quat_identity()));
        tsp_draw_mesh(l->app.renderer, l->ball, TSP_PLAIN_MATERIAL, &ball);
    }
    if (l->show_bones) {
        draw_bones(l);
    }
    tsp_pose body = tsp_node_drawn_pose(l->scene, tsp_skeleton_node(l->subject.skeleton));
    tsp_vec3 middle = {l->subject.file ? l->side : body.position.x, 0.9F,
                       l->subject.file ? 0 : body.position.z};
    tsp_vec3 away = {sinf(l->yaw) * cosf(l->pitch), sinf(l->pitch), cosf(l->yaw) * cosf(l->pitch)};
    away = tsp_quat_rotate(body.rotation, away);
    tsp_pass pass = tsp_default_pass();
    pass.view = tsp_view_look_at(tsp_vec3_add_scaled(middle, away, l->distance), middle);
    pass.view.lens.offset_x = -0.1F; /* clear of the panel */
    pass.shadow_distance = 15;
    tsp_presenter_render(l->app.presenter, &pass);
    draw_panel(l);
}

static void play_frame(void *user) {
    lab *l = user;
    read_input(l);
    const tsp_clock *clock = &l->app.clock;
    for (int left = l->app.ticks_due - 1; left >= 0; left--) {
        tick(l, clock->time - left * clock->tick_seconds, clock->tick_seconds);
    }
    app_require(tsp_scene_update(l->scene, l->app.alpha), NULL);
    app_require(tsp_skeleton_update(l->subject.skeleton, tsp_scene_frame_seconds(l->scene)), NULL);
    tsp_frame frame = tsp_scene_finish_frame(l->scene);
    if (tsp_loop_begin_picture(&l->app)) {
        draw(l, &frame);
        app_require(tsp_loop_end_picture(&l->app), NULL);
    }
}

static void finish(void *user) {
    lab *l = user;
    tsp_vec3 scale = l->setup.scales[l->bone];
    app_print_summary(json_pack("{sI sI ss so so}", "bones", (json_int_t)l->rig->bone_count,
                                "clips", (json_int_t)l->subject.clip_count, "solver",
                                solver_name((int)l->setup.solver), "expansion",
                                app_json_point(scale), "ik_miss", app_json_number(ik_miss(l))),
                      l->as_json);
    subject_destroy(&l->subject);
    tsp_scene_destroy(l->scene);
}

int main(int argc, char **argv) {
    static lab l;
    l = (lab){.show_bones = true, .yaw = 1.2F, .pitch = 0.2F, .distance = 2.4F};
    lab_options c;
    sample_options options = parse_options(&c, argc, argv);
    l.as_json = c.json;
    sample_open(&l.app, &options);
    create_scene(&l);
    subject_load(&l.subject, c.model, l.app.renderer, l.scene, l.stand);
    l.rig = tsp_rig_contents(tsp_skeleton_rig(l.subject.skeleton));
    app_require(tsp_node_create(l.scene, tsp_skeleton_node(l.subject.skeleton), tsp_pose_identity(),
                                &l.target),
                NULL);
    apply_options(&l, &c);
    return sample_run(&l.app, play_frame, finish, &l);
}
