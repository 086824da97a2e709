#include <truespin/cockpit.h>

#include "kit.h"

#include <truespin/overlay.h>

#define NEEDLE_SWEEP 4.4 /* rad, from the first mark to the last */
#define MIRROR_ASPECT 4

/* Each dial's numbered steps, what one is labelled, and what it is in the reading's unit. */
static const struct {
    tsp_dial reading;
    int steps, label;
    double step;
    const char *unit;
} dials[] = {{TSP_DIAL_SPEED, 6, 50, 50 / 3.6, "KMH"}, {TSP_DIAL_RPM, 7, 2, 2000, "RPM"}};

/* A dial has a radius of 1 and faces +Z. This turns +Y to a share of its scale. */
static tsp_sketch pointing_at(tsp_sketch s, double share) {
    return tsp_sketch_turned(s, AT(0, 0, 0), AT(0, 0, -1), NEEDLE_SWEEP * (share - 0.5));
}

static void sketch_label(tsp_sketch s, unsigned rgb, tsp_vec3 middle, const char *text) {
    const double size = 0.17;
    s = tsp_sketch_moved(s, AT(middle.x, middle.y - size / 2, 0.04), 0);
    tsp_sketch_text(tsp_sketch_scaled(s, AT(0.85 * size, size, 1)), rgb, text, 0);
}

static void sketch_face(tsp_sketch s, size_t which) {
    int marks = 2 * dials[which].steps;
    tsp_sketch_rod(s, 0x14161a, AT(0, 0, -0.5), AT(0, 0, 0), 1.08);
    tsp_builder_torus(tsp_sketch_prepare(tsp_sketch_turned(s, AT(0, 0, 0), AT(1, 0, 0), TSP_PI / 2),
                                         0x9aa0a8, AT(0, 0, 0)),
                      1.05F, 0.05F, 24);
    sketch_label(s, 0xffb238, AT(0, -0.55, 0), dials[which].unit);
    for (int i = 0; i <= marks; i++) {
        tsp_sketch mark = pointing_at(s, (double)i / marks);
        tsp_sketch_rectangle(mark, 0xffffff, AT(0, 0.9, 0.04), i % 2 ? 0.025 : 0.05,
                             i % 2 ? 0.1 : 0.17);
        if (i % 2 == 0) {
            char text[12];
            snprintf(text, sizeof text, "%d", i / 2 * dials[which].label);
            sketch_label(s, 0xffffff, tsp_mat4_point(&mark.frame, AT(0, 0.64, 0)), text);
        }
    }
}

tsp_cockpit tsp_cockpit_of(tsp_uploads *owned, tsp_builder *builder) {
    tsp_cockpit made;
    tsp_sketch s = tsp_sketch_on(builder);
    tsp_builder_clear(builder);
    for (size_t i = 0; i < COUNT_OF(dials); i++) {
        sketch_face(s, i);
        made.faces[i] = tsp_uploads_built(owned, builder);
    }
    tsp_sketch_polygon(s, 0xff3a24,
                       POINTS(AT(-0.06, -0.2, 0.08), AT(0.06, -0.2, 0.08), AT(0.02, 0.92, 0.08),
                              AT(-0.02, 0.92, 0.08)));
    tsp_sketch_rod(s, 0x50555c, AT(0, 0, 0), AT(0, 0, 0.12), 0.12);
    made.needle = tsp_uploads_built(owned, builder);
    return made;
}

void tsp_cockpit_draw(const tsp_cockpit *cockpit, const tsp_drawn_car *car) {
    const tsp_car_fittings *fit = tsp_car_look_fittings(car->look);
    tsp_sketch chassis = {NULL, tsp_node_drawn_matrix(car->scene, car->nodes.units[0].chassis)};
    float size = 0.1F * tsp_vec3_distance(fit->eye, fit->steering);
    for (size_t i = 0; i < COUNT_OF(dials) && fit->steering_radius > 0; i++) {
        tsp_vec3 at = tsp_vec3_add_scaled(fit->steering, AT(i ? -1.1 : 1.1, 1, 1.5), size);
        tsp_sketch s = tsp_sketch_turned(tsp_sketch_moved(chassis, at, TSP_PI), AT(0, 0, 0),
                                         AT(-1, 0, 0), 0.35);
        s = tsp_sketch_scaled(s, AT(size, size, size));
        double share = tsp_drawn_car_dial(car, dials[i].reading) / (dials[i].step * dials[i].steps);
        tsp_item item = tsp_item_of(cockpit->faces[i], TSP_PLAIN_MATERIAL);
        item.glow = 0.6F;
        item.casts_shadow = false;
        item.matrix = s.frame;
        tsp_draw(car->renderer, &item);
        item.mesh = cockpit->needle;
        item.matrix = pointing_at(s, dclamp(share, 0, 1.05)).frame;
        tsp_draw(car->renderer, &item);
    }
}

void tsp_cockpit_mirror(const tsp_drawn_car *car, tsp_pass pass) {
    tsp_rect all = tsp_overlay_area(car->renderer);
    tsp_rect view = pass.viewport;
    float width = fminf(0.28F * view.width * all.width, 0.55F * view.height * all.height);
    tsp_rect glass = {(view.x + view.width / 2) * all.width - width / 2,
                      view.y * all.height + 0.04F * width, width, width / MIRROR_ASPECT};
    pass.viewport = (tsp_rect){glass.x / all.width, glass.y / all.height, glass.width / all.width,
                               glass.height / all.height};
    /* It looks back from the tail, so that the car itself hides nothing. */
    tsp_mat4 chassis = tsp_node_drawn_matrix(car->scene, car->nodes.units[0].chassis);
    tsp_vec3 tail = AT(0, tsp_car_look_fittings(car->look)->eye.y, 1.05F * car->bounds.low.z);
    pass.view = (tsp_view){
        tsp_mat4_point(&chassis, tail),
        tsp_quat_look(tsp_mat4_direction(&chassis, AT(0, -0.06, -1)), tsp_mat4_column(&chassis, 1)),
        pass.view.lens};
    pass.view.lens.fov = 0.33F;
    pass.shadow_distance = 0;
    pass.spin_blur = false;
    tsp_eye eye = {tsp_view_matrix(&pass.view), tsp_lens_matrix(&pass.view.lens, MIRROR_ASPECT)};
    eye.projection.m[0] *= -1;
    pass.eye = &eye;
    tsp_renderer_render(car->renderer, &pass);
    const float xs[] = {glass.x, glass.x + glass.width};
    const float ys[] = {glass.y, glass.y + glass.height};
    for (int i = 0; i < 2; i++) {
        tsp_overlay_line(car->renderer, xs[0], ys[i], xs[1], ys[i], width / 50, tsp_rgb(0x14161a));
        tsp_overlay_line(car->renderer, xs[i], ys[0], xs[i], ys[1], width / 50, tsp_rgb(0x14161a));
    }
}
