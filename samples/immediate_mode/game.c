#include "game.h"

#define TAU ((float)TSP_TAU)
#define VIEW_COUNT 3
#define VIEW_SECONDS 4
#define BALL_SECONDS 2.5F

static const tsp_vec3 X = {1, 0, 0};
static const tsp_vec3 Y = {0, 1, 0};
static const tsp_color WHITE = {1, 1, 1, 1};

tsp_vec3 road_point(road_position at, float height) {
    float radius = 42 + 7 * sinf(2 * at.around) - at.across;
    return tsp_v3(-radius * cosf(at.around), height, radius * sinf(at.around));
}

/* Returns the derivative of the road's position with respect to `around`, in m/rad. */
static tsp_vec3 road_tangent(road_position at) {
    tsp_vec3 ahead = road_point((road_position){at.around + 0.01F, at.across}, 0);
    tsp_vec3 behind = road_point((road_position){at.around - 0.01F, at.across}, 0);
    return tsp_vec3_scale(tsp_vec3_sub(ahead, behind), 50);
}

/* Returns the position that many metres further along the road. */
static road_position advance(road_position at, float metres) {
    return (road_position){fmodf(at.around + metres / tsp_vec3_length(road_tangent(at)), TAU),
                           at.across};
}

/* Converts radians to a 16-bit angle, in which 65536 is a whole turn. */
static int16_t to_binary_angle(float radians) {
    return (int16_t)(uint16_t)lrintf(radians * (65536 / TAU));
}

void game_start(game *g, tsp_loop *app) {
    *g = (game){.meshes = make_meshes(app)};
    for (int i = 0; i < KARTS; i++) {
        g->karts[i] = (kart){.at = {0.09F * (float)i, i % 2 ? 2 : -1}, .speed = 18};
    }
    for (int i = 0; i < BOXES; i++) {
        int row = i / 3;
        g->boxes[i] = (box){{0.7F + 2.1F * (float)row, 3 * (float)(i % 3 - 1)}, 1};
    }
}

static void throw_ball(game *g, const kart *k) {
    uint32_t serial = ++g->balls_thrown;
    g->balls[serial % BALLS] = (ball){advance(k->at, 1), k->speed + 7, 0, serial};
}

/* Eases a kart's steering and speed towards those wanted, and moves it. */
static void drive_kart(kart *k, float steer, float wanted_speed, float seconds) {
    k->steer += (steer - k->steer) * (1 - expf(-8 * seconds));
    k->speed += (wanted_speed - k->speed) * (1 - expf(-1.5F * seconds));
    k->at = advance(k->at, k->speed * seconds);
    float edge = ROAD_HALF_WIDTH - 1;
    k->at.across = fmaxf(fminf(k->at.across + 0.25F * k->steer * k->speed * seconds, edge), -edge);
    k->wheel_angle = fmodf(k->wheel_angle + k->speed / WHEEL_RADIUS * seconds, TAU);
}

/* Regrows the boxes, throws a ball for each box that a kart hits, and moves the balls. */
static void move_items(game *g, float seconds) {
    for (box *b = g->boxes; b < g->boxes + BOXES; b++) {
        b->size = fminf(b->size + 2 * seconds, 1);
        for (const kart *k = g->karts; k < g->karts + KARTS; k++) {
            if (b->size == 1 &&
                tsp_vec3_distance(road_point(b->at, 0), road_point(k->at, 0)) < 1.6F) {
                b->size = -1;
                throw_ball(g, k);
            }
        }
    }
    for (ball *b = g->balls; b < g->balls + BALLS; b++) {
        b->at = advance(b->at, b->speed * seconds);
        b->age += seconds;
        b->serial = b->age < BALL_SECONDS ? b->serial : 0;
    }
}

/* Returns 1 if the key `more` is pressed, −1 if `less` is, and 0 for both or neither. */
static float key_axis(tsp_window *window, int more, int less) {
    return (float)tsp_key_take(window, more) - (float)tsp_key_take(window, less);
}

void game_tick(game *g, tsp_window *window, float seconds) {
    g->time = fmodf(g->time + seconds, 10 * TAU);
    drive_kart(&g->karts[0], key_axis(window, 'A', 'D'), 18 + 18 * key_axis(window, 'W', 'S'),
               seconds);
    for (int i = 1; i < KARTS; i++) {
        float phase = g->time + 2 * (float)i;
        drive_kart(&g->karts[i], 0.5F * cosf(phase), 18 + 1.5F * sinf(phase / 2), seconds);
    }
    move_items(g, seconds);
    if (tsp_key_take(window, TSP_KEY_SPACE)) {
        throw_ball(g, &g->karts[0]);
    }
    g->view_time += seconds;
    if (g->view_time >= VIEW_SECONDS || (tsp_key_take(window, 'C') && g->view_time > 0.3F)) {
        g->view_index = (g->view_index + 1) % VIEW_COUNT;
        g->view_time = 0;
        g->trackside = advance((road_position){g->karts[0].at.around, -7}, 35);
    }
}

/* Returns the camera of the current view: behind the player, at the roadside with a zoom, or
 * orbiting the player. */
static tsp_recorded_camera current_camera(const game *g) {
    const kart *player = &g->karts[0];
    tsp_vec3 target = road_point(player->at, 0.8F);
    float angle = 1.5F * g->view_time;
    const tsp_vec3 eyes[VIEW_COUNT] = {
        road_point(advance(player->at, -4.5F), 2.2F), road_point(g->trackside, 2.5F),
        tsp_vec3_add(target, tsp_v3(4 * sinf(angle), 0.8F, 4 * cosf(angle)))};
    tsp_recorded_camera camera = tsp_recorded_camera_look_at(eyes[g->view_index], target);
    camera.fov = fminf(camera.fov, 2 * atanf(4 / tsp_vec3_distance(camera.eye, target)));
    return camera;
}

static void draw_kart(const game *g, gfx *out, int number) {
    static const unsigned paints[KARTS] = {0xe03a2f, 0x2f7be0, 0xf2c12e, 0x9b4fd6};
    const kart *k = &g->karts[number];
    tsp_vec3 tangent = road_tangent(k->at);
    gfx_begin_object(out, k, 0);
    gfx_translate(out, road_point(k->at, WHEEL_RADIUS));
    gfx_rotate_binary(out, 0, to_binary_angle(atan2f(tangent.x, tangent.z) + 0.25F * k->steer),
                      to_binary_angle(0.04F * k->steer));
    gfx_draw(out, g->meshes.body, tsp_rgb(paints[number]), 0);
    gfx_draw(out, g->meshes.frame, WHITE, 0);

    /* The wheels turn more than 180° in a tick, so the recorder must be given their rate. */
    float spin = k->speed / WHEEL_RADIUS;
    for (int wheel = 0; wheel < 4; wheel++) {
        gfx_begin_object(out, k, wheel);
        gfx_translate(out, tsp_v3(wheel % 2 ? -0.62F : 0.62F, 0, wheel < 2 ? 0.65F : -0.6F));
        gfx_rotate(out, Y, tsp_radians(wheel < 2 ? 0.4F * k->steer : 0));
        gfx_rotate(out, X, tsp_angle_with_rate(tsp_radians(k->wheel_angle), spin));
        gfx_draw(out, g->meshes.wheel, WHITE, spin);
        gfx_end_object(out);
    }
    gfx_end_object(out);
}

static void draw_items(const game *g, gfx *out) {
    for (const box *b = g->boxes; b < g->boxes + BOXES; b++) {
        if (b->size >= 0) {
            gfx_begin_object(out, b, 0);
            gfx_translate(out, road_point(b->at, 1));
            gfx_rotate_binary(out, to_binary_angle(g->time), to_binary_angle(3 * g->time), 0x1000);
            gfx_scale(out, b->size);
            gfx_draw(out, g->meshes.box, WHITE, 0);
            gfx_end_object(out);
        }
    }
    for (const ball *b = g->balls; b < g->balls + BALLS; b++) {
        if (b->serial) {
            /* Slots in the array are reused, so the serial number identifies the ball. */
            gfx_begin_object(out, b, (int)b->serial);
            gfx_translate(out, road_point(b->at, 0.3F + 1.5F * fabsf(cosf(3.5F * b->age))));
            gfx_draw(out, g->meshes.ball, WHITE, 0);
            gfx_end_object(out);
        }
    }
}

void game_draw(const game *g, gfx *out, float aspect) {
    tsp_recorded_camera camera = current_camera(g);
    camera.aspect = aspect;
    if (g->view_time == 0) {
        tsp_recorder_cut_cameras(out->recorder);
    }
    gfx_start(out, &camera);
    gfx_draw(out, g->meshes.land, WHITE, 0);
    for (int i = 0; i < KARTS; i++) {
        draw_kart(g, out, i);
    }
    draw_items(g, out);
}
