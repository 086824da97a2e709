#include "look_parts.h"

car_nodes car_nodes_of(const tsp_world *world, const tsp_vehicle *vehicle) {
    car_nodes nodes = {0};
    for (uint32_t i = 0; i < TSP_CHAIN_LINKS; i++) {
        nodes.links[i] = tsp_joint_link_node(world, tsp_vehicle_hitch_joint(vehicle), i);
    }
    for (int unit = 0; vehicle && unit < 2; unit++, vehicle = tsp_vehicle_trailer(vehicle)) {
        nodes.units[unit].chassis = tsp_vehicle_node(vehicle);
        for (int i = 0; i < tsp_vehicle_wheel_count(vehicle); i++) {
            nodes.units[unit].wheels[i] = tsp_vehicle_wheel_nodes(vehicle, i);
        }
    }
    return nodes;
}

static tsp_node_id node_of(const car_nodes *nodes, const car_part *part) {
    switch (part->mount) {
    case ON_HUB:
        return nodes->units[part->unit].wheels[part->index].hub;
    case ON_WHEEL:
        return nodes->units[part->unit].wheels[part->index].wheel;
    case ON_STEERING:
        return nodes->steering;
    case ON_LINK:
        return nodes->links[part->index];
    default:
        return nodes->units[part->unit].chassis;
    }
}

static void draw_halos(tsp_renderer *renderer, const tsp_mat4 *chassis, tsp_vec3 lamp,
                       tsp_color color) {
    for (int side = -1; color.a > 0 && side <= 1; side += 2) {
        tsp_vec3 place = AT((float)side * lamp.x, lamp.y, 1.03 * lamp.z);
        tsp_sprite halo = {tsp_mat4_point(chassis, place), 0.12F * fabsf(lamp.z), color, 0, 1};
        tsp_draw_sprites(renderer, &halo, 1);
    }
}

static void draw_lamps(const car_look *look, const tsp_frame *frame, const car_nodes *nodes,
                       car_dress dress) {
    tsp_renderer *renderer = look->owned.renderer;
    int last = look->unit_count - 1;
    sketch front = {.frame = frame->matrices[nodes->units[0].chassis.index]};
    sketch back = {.frame = frame->matrices[nodes->units[last].chassis.index]};
    tsp_vec3 head = look->fittings[0].headlamp;
    tsp_vec3 tail = look->fittings[last].tail_lamp;
    draw_halos(renderer, &front.frame, head, tsp_rgba(0xfff0c8, 0.5F * dress.headlamps));
    draw_halos(renderer, &back.frame, tail,
               tsp_rgba(0xff2010, 0.2F * dress.headlamps + 0.45F * dress.brake));
    if (dress.headlamps > 0) {
        tsp_beam beam = {tsp_rgb(0xfff2d8), 7 * dress.headlamps, 65, 0.55F};
        sketch dipped = sketch_turned(front, AT(0, head.y + 0.3, head.z + 0.1), AT(1, 0, 0), 0.1);
        tsp_draw_light(renderer, &beam, &dipped.frame);
        beam = (tsp_beam){tsp_rgb(0xff2010), dress.headlamps * (0.25F + dress.brake), 6, 1.4F};
        sketch behind = sketch_moved(back, AT(0, tail.y, tail.z - 0.15), TSP_PI);
        tsp_draw_light(renderer, &beam, &behind.frame);
    }
}

void car_look_draw(const car_look *look, const tsp_scene *scene, const tsp_frame *frame,
                   const car_nodes *nodes, car_dress dress) {
    bool ghost = dress.ghost.a > 0;
    for (size_t i = 0; i < look->part_count; i++) {
        const car_part *part = &look->parts[i];
        tsp_node_id node = node_of(nodes, part);
        tsp_item item = tsp_item_of(part->mesh, part->material);
        if (part->mesh.generation == 0 || !tsp_item_follow(&item, scene, frame, node)) {
            continue;
        }
        if (dress.frozen) {
            tsp_node_matrix_at(scene, node, dress.fraction, &item.matrix);
        }
        item.offset = &part->offset;
        item.spokes = part->spokes;
        item.tint = ghost ? dress.ghost : item.tint;
        item.glow = part->surface == FINISH_HEADLAMP ? 0.25F + 2 * dress.headlamps
                    : part->surface == FINISH_TAIL_LAMP
                        ? 0.7F * dress.headlamps + 2.5F * dress.brake
                        : 0;
        tsp_draw(look->owned.renderer, &item);
    }
    if (!ghost && tsp_node_visible(scene, nodes->units[0].chassis)) {
        draw_lamps(look, frame, nodes, dress);
    }
}
