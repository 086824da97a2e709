/* The four pictures, and the read-outs under them. */
#include "lab.h"

/* The layout is in units of a 1280 x 720 window. */
#define HEADER_HEIGHT 58
#define CARD_HEIGHT 232
#define FOOTER_HEIGHT 34
#define MARGIN 16
/* m/s at the top and the bottom of a plot. */
#define PLOT_HIGH 32.0F
#define PLOT_LOW (-16.0F)
#define SPOKES 5

enum {
    BACKGROUND = 0x12161c,
    CARD_BACKGROUND = 0x1c232d,
    WHITE = 0xf2f4f7,
    GREY = 0x97a3b3,
    GREEN = 0x4ade80,
    AMBER = 0xfbbf24,
    RED = 0xff6257
};

static const char *const explanations[METHOD_COUNT] = {
    [TSP_METHOD_STEP] = "holds each tick",
    [TSP_METHOD_SLERP] = "takes the shortest arc",
    [TSP_METHOD_LINEAR] = "whole turns, at an even rate",
    [TSP_METHOD_SPIN] = "integrates the wheel's rates"};

/* Sets the position and the colour of the builder's next shape. */
static void begin_shape(tsp_builder *builder, float x, float y, float z, unsigned color) {
    tsp_builder_at(builder, tsp_v3(x, y, z), tsp_quat_identity(), tsp_rgb(color));
}

/* Models one repeating length of road, centred on the origin. */
static void build_road(tsp_builder *builder) {
    begin_shape(builder, 0, -0.02F, 0, 0x7aa34f);
    tsp_builder_plane(builder, 900, ROAD_PERIOD);
    begin_shape(builder, 0, 0, 0, 0x5d6066);
    tsp_builder_plane(builder, 9, ROAD_PERIOD);
    for (int i = 0; i < ROAD_PERIOD; i++) {
        float z = (float)i + 0.5F - ROAD_PERIOD / 2.0F;
        begin_shape(builder, -4.7F, 0.02F, z, i % 2 ? 0xd8402f : 0xf0f0ea);
        tsp_builder_box(builder, tsp_v3(0.5F, 0.1F, 1));
        if (i % 4 == 0) {
            begin_shape(builder, 1.5F, 0.004F, z + 0.5F, 0xe8e6da);
            tsp_builder_plane(builder, 0.1F, 2);
            float x = -14 - (float)(i * 7 % 12) * 1.5F;
            begin_shape(builder, x, 0.6F, z, 0x6b4a32);
            tsp_builder_cylinder(builder, 0.2F, 0.2F, 1.2F, 6);
            begin_shape(builder, x, 3.1F, z, i % 8 ? 0x3f7d45 : 0x56913f);
            tsp_builder_cylinder(builder, 1.5F, 0, 4.2F, 9);
        }
    }
}

/* Models the body. Every car is drawn as a slim racer, so that its wheels can be seen. */
static void build_body(tsp_builder *builder, const lab *state) {
    tsp_wheel_state front = tsp_vehicle_get_wheel(state->car, WATCHED_WHEEL);
    tsp_vec3 hub = front.pose.position;
    float r = front.radius;
    float tail = tsp_vehicle_get_wheel(state->car, state->wheels - 1).pose.position.z - r;
    float nose = hub.z + 1.25F * r;
    float width = fmaxf(1.15F * fabsf(hub.x), front.width / 2);
    tsp_vec3 size = {width, 1.6F * r, fabsf(nose - tail)};
    begin_shape(builder, 0, hub.y + 0.4F * r, (nose + tail) / 2, 0x1f6fe0);
    tsp_builder_rounded_box(builder, size, 0.65F * r);
    for (int i = 0; i < state->wheels; i++) {
        tsp_vec3 end = tsp_vehicle_get_wheel(state->car, i).pose.position;
        begin_shape(builder, end.x / 2, end.y, end.z, 0x30343a);
        tsp_builder_box(builder, tsp_v3(fabsf(end.x), 0.16F * r, 0.3F * r));
    }
}

/* Returns a point on the arc of the mudguard, which starts at −100° and advances 6° a step. */
static tsp_vec3 mudguard_point(float x, float radius, int step) {
    float angle = (float)((step * 6 - 100) * TSP_DEGREE);
    return tsp_v3(x, radius * cosf(angle), radius * sinf(angle));
}

static void build_mudguard(tsp_builder *builder, float width) {
    float x = -0.52F * width;
    begin_shape(builder, 0, 0, 0, 0xf1f3f5);
    for (int i = 0; i < 26; i++) {
        tsp_vec3 piece[] = {mudguard_point(x, 1.1F, i), mudguard_point(x, 1.18F, i),
                            mudguard_point(x, 1.18F, i + 1), mudguard_point(x, 1.1F, i + 1)};
        tsp_builder_prism(builder, piece, 4, tsp_v3(-2 * x, 0, 0));
    }
}

void lab_build_meshes(tsp_loop *app, const lab *state, lab_view *view) {
    view->paint = sample_material(app->renderer, 0.35, 0, 1);
    build_road(app->builder);
    view->road = sample_mesh(app);
    build_body(app->builder, state);
    view->body = sample_mesh(app);

    /* These two have a radius of 1, and are scaled to each wheel. */
    float width = state->def.wheel.width / state->def.wheel.radius;
    tsp_wheel_shape shape = tsp_wheel_shape_of(1, width);
    shape.sides = 40;
    shape.mark = tsp_rgb(0xff3b24);
    tsp_builder_wheel(app->builder, &shape);
    view->wheel = sample_mesh(app);
    begin_shape(app->builder, 0, 0, -0.47F, 0xe0a818);
    tsp_builder_rounded_box(app->builder, tsp_v3(0.55F * width, 0.4F, 0.17F), 0.06F);
    build_mudguard(app->builder, width);
    view->hub = sample_mesh(app);
}

/* Draws an item, scaled by `size`, on one of a panel's nodes. */
static void draw_part(tsp_renderer *renderer, const panel *pane, int node, tsp_item item,
                      float size) {
    tsp_mat4 scale =
        tsp_pose_matrix((tsp_pose){{0, 0, 0}, tsp_quat_identity(), {size, size, size}});
    item.offset = &scale;
    if (tsp_item_follow(&item, pane->scene, &pane->frame, pane->nodes[node])) {
        tsp_draw(renderer, &item);
    }
}

/* Queues the road around the position `hub`, and the car as this panel interpolates it. */
static void draw_world(tsp_renderer *renderer, const lab *state, const lab_view *view,
                       const panel *pane, tsp_vec3 hub) {
    tsp_item road = tsp_item_of(view->road, TSP_PLAIN_MATERIAL);
    road.casts_shadow = false;
    road.matrix.m[12] =
        tsp_mat4_column(&pane->frame.matrices[pane->nodes[CHASSIS_NODE].index], 3).x;
    for (int i = -8; i <= 2; i++) {
        road.matrix.m[14] = (roundf(hub.z / ROAD_PERIOD) + (float)i) * ROAD_PERIOD;
        tsp_draw(renderer, &road);
    }
    draw_part(renderer, pane, CHASSIS_NODE, tsp_item_of(view->body, view->paint), 1);
    tsp_item wheel = tsp_item_of(view->wheel, TSP_PLAIN_MATERIAL);
    wheel.spokes = SPOKES;
    for (int i = 0; i < state->wheels; i++) {
        float radius = tsp_vehicle_get_wheel(state->car, i).radius;
        draw_part(renderer, pane, WHEEL_NODE(i), wheel, radius);
        draw_part(renderer, pane, HUB_NODE(i), tsp_item_of(view->hub, view->paint), radius);
    }
}

/* Draws a triangle that points at where the marked spoke really is. */
static void draw_true_spoke_marker(tsp_renderer *renderer, const lab *state, const tsp_eye *eye,
                                   tsp_rect area, tsp_vec3 hub) {
    tsp_wheel_state wheel = tsp_vehicle_get_wheel(state->car, WATCHED_WHEEL);
    static const float corners[3][2] = {{0.7F, 0}, {0.97F, 0.13F}, {0.97F, -0.13F}};
    float x[3];
    float y[3];
    for (int i = 0; i < 3; i++) {
        tsp_vec3 local = {0.42F * wheel.width, corners[i][0] * wheel.radius,
                          corners[i][1] * wheel.radius};
        if (!tsp_eye_project(eye, area,
                             tsp_vec3_add(hub, tsp_quat_rotate(state->true_rotation, local)), &x[i],
                             &y[i])) {
            return;
        }
    }
    tsp_overlay_triangle(renderer, x, y, tsp_rgb(GREEN));
}

void lab_draw_picture(tsp_renderer *renderer, const lab *state, const lab_view *view,
                      const panel *pane, tsp_rect area) {
    tsp_vec3 hub =
        tsp_mat4_column(&pane->frame.matrices[pane->nodes[HUB_NODE(WATCHED_WHEEL)].index], 3);
    float radius = tsp_vehicle_get_wheel(state->car, WATCHED_WHEEL).radius;
    tsp_vec3 anchor = {hub.x, radius, hub.z};
    tsp_rect whole = tsp_overlay_area(renderer);
    tsp_pass pass = tsp_default_pass();
    pass.viewport = (tsp_rect){area.x / whole.width, area.y / whole.height,
                               area.width / whole.width, area.height / whole.height};
    pass.view = tsp_view_look_at(tsp_vec3_add_scaled(anchor, tsp_v3(4.7F, 1.45F, 1.5F), radius),
                                 tsp_vec3_add_scaled(anchor, tsp_v3(0, 0.72F, 0.02F), radius));
    /* 50° high, or more where a narrow panel would cut the wheel off. */
    pass.view.lens.fov = 2 * atanf(fmaxf(0.466F, 0.3F * area.height / fmaxf(area.width, 1)));
    pass.sky.to_sun = tsp_v3(0.6F, 0.6F, 0.55F);
    pass.shadow_distance = 60 * radius;
    pass.spin_blur = view->blur;
    tsp_renderer_clear_queue(renderer);
    draw_world(renderer, state, view, pane, hub);
    tsp_renderer_render(renderer, &pass);
    tsp_eye eye = tsp_renderer_eye(renderer, &pass);
    draw_true_spoke_marker(renderer, state, &eye, area, hub);
}

static tsp_text_style text_style(float size, unsigned color, tsp_font font, tsp_align align) {
    return (tsp_text_style){
        .size = fminf(size, 120), .color = tsp_rgb(color), .font = font, .align = align};
}

static unsigned error_color(float error) {
    return error < 2 * TSP_DEGREE ? GREEN : error < 20 * TSP_DEGREE ? AMBER : RED;
}

/* Returns the screen Y at which a speed is plotted. */
static float plot_y(tsp_rect area, float speed) {
    return area.y +
           area.height * (PLOT_HIGH - clamp(speed, PLOT_LOW, PLOT_HIGH)) / (PLOT_HIGH - PLOT_LOW);
}

/* Plots a ring buffer of speeds, with the oldest on the left. */
static void draw_curve(tsp_renderer *renderer, const lab *state, const float *speeds, tsp_rect area,
                       float width, unsigned color) {
    size_t count = state->plotted < PLOT_POINTS ? state->plotted : PLOT_POINTS;
    float step = area.width / (PLOT_POINTS - 1);
    for (size_t i = 1; i < count; i++) {
        size_t at = state->plotted - count + i;
        tsp_overlay_line(renderer, area.x + step * (float)(i - 1),
                         plot_y(area, speeds[(at - 1) % PLOT_POINTS]), area.x + step * (float)i,
                         plot_y(area, speeds[at % PLOT_POINTS]), width, tsp_rgb(color));
    }
}

/* Draws the read-out under a picture: the method's name, its errors and its plot of wheel speed. */
static void draw_card(tsp_renderer *renderer, const lab *state, const panel *pane, tsp_rect area,
                      float unit) {
    float left = area.x + MARGIN * unit;
    float right = area.x + area.width - MARGIN * unit;
    tsp_text_style note = text_style(16 * unit, GREY, TSP_FONT_REGULAR, TSP_ALIGN_LEFT);
    tsp_overlay_text(renderer, left, area.y + 12 * unit,
                     text_style(32 * unit, WHITE, TSP_FONT_BOLD, TSP_ALIGN_LEFT),
                     tsp_method_name(pane->method));
    tsp_overlay_print(
        renderer, right, area.y + 12 * unit,
        text_style(32 * unit, error_color(pane->error), TSP_FONT_BOLD, TSP_ALIGN_RIGHT),
        "%.1f° off", pane->error / TSP_DEGREE);
    tsp_overlay_text(renderer, left, area.y + 52 * unit, note, explanations[pane->method]);

    tsp_rect plot = {left, area.y + 102 * unit, right - left, (CARD_HEIGHT - 114) * unit};
    tsp_overlay_text(renderer, left, area.y + 80 * unit, note, "wheel speed");
    tsp_overlay_print(
        renderer, right, area.y + 80 * unit,
        text_style(16 * unit, error_color(pane->worst_error), TSP_FONT_REGULAR, TSP_ALIGN_RIGHT),
        "worst %.2f°", pane->worst_error / TSP_DEGREE);
    float zero = roundf(plot_y(plot, 0));
    tsp_overlay_rect(renderer, plot, 0, tsp_rgba(0, 0.35F));
    tsp_overlay_rect(renderer, (tsp_rect){left, zero, plot.width, plot.y + plot.height - zero}, 0,
                     tsp_rgba(RED, 0.1F));
    tsp_overlay_text(renderer, right - 5 * unit, plot.y + plot.height - 18 * unit,
                     text_style(14 * unit, GREY, TSP_FONT_REGULAR, TSP_ALIGN_RIGHT), "backwards");
    draw_curve(renderer, state, state->true_plot, plot, 5 * unit, 0x2c9c58);
    draw_curve(renderer, state, pane->plot, plot, 1.5F * unit, WHITE);
}

/* Whether the window is taller than it is wide, as on a phone. The panels then take two rows. */
static bool is_upright(tsp_rect whole) {
    return whole.height > whole.width;
}

static void draw_header_and_footer(tsp_loop *app, const lab *state, tsp_rect whole, float unit) {
    tsp_renderer *renderer = app->renderer;
    tsp_wheel_state wheel = tsp_vehicle_get_wheel(state->car, WATCHED_WHEEL);
    tsp_overlay_rect(renderer, (tsp_rect){0, 0, whole.width, HEADER_HEIGHT * unit}, 0,
                     tsp_rgb(BACKGROUND));
    tsp_overlay_print(renderer, MARGIN * unit, 16 * unit,
                      text_style(26 * unit, WHITE, TSP_FONT_BOLD, TSP_ALIGN_LEFT),
                      "%g ticks/s   %.0f km/h   %.0f° a tick", app->def.tps,
                      3.6 * fabsf(tsp_vehicle_get_state(state->car).speed),
                      fabsf(wheel.turned) / TSP_DEGREE);
    float top = whole.height - FOOTER_HEIGHT * unit;
    tsp_overlay_rect(renderer, (tsp_rect){0, top, whole.width, FOOTER_HEIGHT * unit + 1}, 0,
                     tsp_rgb(BACKGROUND));
    tsp_overlay_text(renderer, whole.width - MARGIN * unit,
                     is_upright(whole) ? top + 7 * unit : 20 * unit,
                     text_style(19 * unit, GREEN, TSP_FONT_REGULAR, TSP_ALIGN_RIGHT),
                     "▼ where the red spoke really is");
    bool brief = is_upright(whole) || tsp_window_is_touch_screen(app->window);
    tsp_overlay_print(
        renderer, brief ? MARGIN * unit : whole.width / 2, top + 9 * unit,
        text_style(16 * unit, GREY, TSP_FONT_REGULAR, brief ? TSP_ALIGN_LEFT : TSP_ALIGN_CENTRE),
        "← → tick rate     ↑ ↓ speed%s",
        brief ? ""
              : "     A automatic     S slow motion     Space pause     B spin blur     Tab choose"
                "     Z enlarge     Esc quit");
}

void lab_draw(tsp_loop *app, const lab *state, const lab_view *view) {
    tsp_rect whole = tsp_overlay_area(app->renderer);
    float unit = is_upright(whole) ? fminf(whole.width / 660, whole.height / 1040)
                                   : fminf(whole.width / 1280, whole.height / 720);
    int rows = is_upright(whole) && !view->enlarged ? 2 : 1;
    int columns = view->enlarged ? 1 : METHOD_COUNT / rows;
    float gap = ceilf(3 * unit);
    float width = (whole.width + gap) / (float)columns;
    float height = (whole.height - (HEADER_HEIGHT + FOOTER_HEIGHT) * unit) / (float)rows;
    for (int place = 0; place < rows * columns; place++) {
        int i = view->enlarged ? view->chosen : place;
        int row = place / columns;
        float left = roundf(width * (float)(place % columns));
        float top = floorf(HEADER_HEIGHT * unit + height * (float)row);
        float card_top = roundf(top + height - CARD_HEIGHT * unit);
        tsp_rect picture = {left, top, roundf(width - gap), card_top - top};
        tsp_rect card = {left, card_top, picture.width, CARD_HEIGHT * unit + 2};
        lab_draw_picture(app->renderer, state, view, &state->panels[i], picture);
        tsp_overlay_rect(app->renderer, card, 0, tsp_rgb(CARD_BACKGROUND));
        if (i == view->chosen) {
            tsp_overlay_rect(app->renderer, (tsp_rect){left, card_top, card.width, gap}, 0,
                             tsp_rgb(WHITE));
        }
        draw_card(app->renderer, state, &state->panels[i], card, unit);
    }
    draw_header_and_footer(app, state, whole, unit);
}
