#include "look_parts.h"

#include <truespin/rope.h>

tsp_car_nodes tsp_car_nodes_of(const tsp_vehicle *vehicle) {
    tsp_car_nodes nodes = {0};
    for (int unit = 0; vehicle && unit < 2; unit++, vehicle = tsp_vehicle_trailer(vehicle)) {
        nodes.units[unit].chassis = tsp_vehicle_node(vehicle);
        for (int i = 0; i < tsp_vehicle_wheel_count(vehicle); i++) {
            nodes.units[unit].wheels[i] = tsp_vehicle_wheel_nodes(vehicle, i);
        }
    }
    return nodes;
}

static tsp_node_id node_of(const tsp_car_nodes *nodes, const car_part *part) {
    switch (part->mount) {
    case ON_HUB:
        return nodes->units[part->unit].wheels[part->index].hub;
    case ON_WHEEL:
        return nodes->units[part->unit].wheels[part->index].wheel;
    case ON_STEERING:
        return nodes->steering;
    default:
        return nodes->units[part->unit].chassis;
    }
}

/* Draws a glow over each lamp of a symmetric pair. `lamp` is the left one. */
static void draw_halos(tsp_renderer *renderer, const tsp_mat4 *chassis, tsp_vec3 lamp,
                       tsp_color color) {
    for (int side = -1; color.a > 0 && side <= 1; side += 2) {
        tsp_vec3 place = AT((float)side * lamp.x, lamp.y, 1.03 * lamp.z);
        tsp_sprite halo = {tsp_mat4_point(chassis, place), 0.12F * fabsf(lamp.z), color, 0, 1};
        tsp_draw_sprites(renderer, &halo, 1);
    }
}

/* Draws the glow of the headlamps and tail lamps, and the light that they cast. */
static void draw_lamps(const tsp_car_look *look, const tsp_frame *frame, const tsp_car_nodes *nodes,
                       tsp_car_draw_options options) {
    tsp_renderer *renderer = look->owned.renderer;
    int last = look->unit_count - 1;
    tsp_sketch front = {.frame = frame->matrices[nodes->units[0].chassis.index]};
    tsp_sketch back = {.frame = frame->matrices[nodes->units[last].chassis.index]};
    tsp_vec3 head = look->fittings[0].headlamp;
    tsp_vec3 tail = look->fittings[last].tail_lamp;
    draw_halos(renderer, &front.frame, head, tsp_rgba(0xfff0c8, 0.5F * options.headlamps));
    draw_halos(renderer, &back.frame, tail,
               tsp_rgba(0xff2010, 0.2F * options.headlamps + 0.45F * options.brake));
    if (options.headlamps > 0) {
        tsp_beam beam = {tsp_rgb(0xfff2d8), 7 * options.headlamps, 65, 0.55F};
        tsp_sketch dipped =
            tsp_sketch_turned(front, AT(0, head.y + 0.3, head.z + 0.1), AT(1, 0, 0), 0.1);
        tsp_draw_light(renderer, &beam, &dipped.frame);
        beam = (tsp_beam){tsp_rgb(0xff2010), options.headlamps * (0.25F + options.brake), 6, 1.4F};
        tsp_sketch behind = tsp_sketch_moved(back, AT(0, tail.y, tail.z - 0.15), TSP_PI);
        tsp_draw_light(renderer, &beam, &behind.frame);
    }
}

tsp_result tsp_car_look_lay_chain(const tsp_car_look *look, const tsp_mat4 *towing,
                                  const tsp_mat4 *towed, tsp_mat4 links[TSP_CHAIN_LINKS]) {
    const tsp_hitch_def *hitch = &look->hitch;
    tsp_rope chain = tsp_rope_between(tsp_mat4_point(towing, hitch->point),
                                      tsp_mat4_point(towed, hitch->trailer_point), hitch->length);
    /* A vehicle's origin is on the ground, and a link is about half as wide as it is long. */
    chain.clearance =
        (hitch->point.y + hitch->trailer_point.y) / 2 - hitch->length / TSP_CHAIN_LINKS / 4;
    tsp_pose poses[TSP_CHAIN_LINKS];
    TRY(tsp_rope_lay(&chain, poses, TSP_CHAIN_LINKS));
    for (int i = 0; i < TSP_CHAIN_LINKS; i++) {
        links[i] = tsp_pose_matrix(poses[i]);
    }
    return TSP_OK;
}

/* Gives an item the matrix of a node and the tint of the options. Returns whether it should be
 * drawn. */
static bool attach_item(tsp_item *item, const tsp_scene *scene, const tsp_frame *frame,
                        tsp_node_id node, tsp_car_draw_options options) {
    if (item->mesh.generation == 0 || !tsp_item_follow(item, scene, frame, node)) {
        return false;
    }
    if (options.frozen) {
        tsp_node_matrix_at(scene, node, options.fraction, &item->matrix);
    }
    item->tint = options.ghost.a > 0 ? options.ghost : item->tint;
    return true;
}

static void draw_chain(const tsp_car_look *look, const tsp_scene *scene, const tsp_frame *frame,
                       const tsp_car_nodes *nodes, tsp_car_draw_options options) {
    tsp_item item = tsp_item_of(look->link, look->materials[FINISH_PAINT]);
    tsp_item towed = item;
    if (!attach_item(&item, scene, frame, nodes->units[0].chassis, options) ||
        !attach_item(&towed, scene, frame, nodes->units[1].chassis, options)) {
        return;
    }
    tsp_mat4 links[TSP_CHAIN_LINKS];
    tsp_mat4 before[TSP_CHAIN_LINKS];
    if (tsp_car_look_lay_chain(look, &item.matrix, &towed.matrix, links) != TSP_OK ||
        (item.previous &&
         tsp_car_look_lay_chain(look, item.previous, towed.previous, before) != TSP_OK)) {
        return;
    }
    for (int i = 0; i < TSP_CHAIN_LINKS; i++) {
        tsp_sketch twist = tsp_sketch_turned(tsp_sketch_on(NULL), AT(0, 0, 0), AT(0, 0, 1),
                                             (i - 0.5) * TSP_PI / 2);
        item.offset = &twist.frame;
        item.matrix = links[i];
        item.previous = item.previous ? &before[i] : NULL;
        tsp_draw(look->owned.renderer, &item);
    }
}

void tsp_car_look_draw(const tsp_car_look *look, const tsp_scene *scene, const tsp_frame *frame,
                       const tsp_car_nodes *nodes, tsp_car_draw_options options) {
    for (size_t i = 0; i < look->part_count; i++) {
        const car_part *part = &look->parts[i];
        tsp_item item = tsp_item_of(part->mesh, part->material);
        if (!attach_item(&item, scene, frame, node_of(nodes, part), options)) {
            continue;
        }
        item.offset = &part->offset;
        item.spokes = part->spokes;
        item.least_pixels = part->mount == ON_STEERING ? 8 : 2;
        item.glow = part->surface == FINISH_HEADLAMP ? 0.25F + 2 * options.headlamps
                    : part->surface == FINISH_TAIL_LAMP
                        ? 0.7F * options.headlamps + 2.5F * options.brake
                        : 0;
        tsp_draw(look->owned.renderer, &item);
    }
    draw_chain(look, scene, frame, nodes, options);
    if (options.ghost.a <= 0 && tsp_node_visible(scene, nodes->units[0].chassis)) {
        draw_lamps(look, frame, nodes, options);
    }
}
