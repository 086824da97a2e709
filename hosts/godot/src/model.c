/* Finds a vehicle's wheels in the meshes under it, and cuts them out so that they can turn. */
#include "classes.h"
#include "vehicle.h"

#include "base/report.h"

#include <truespin/car_model.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The Godot nodes under a vehicle, as a tsp_model in the vehicle's frame. Each surface of each
 * MeshInstance3D is one mesh and one part. */
typedef struct gathered {
    tsp_model model;
    tsp_car_model *car; /* what was found in it */
    tsp_model_node *nodes;
    tsp_model_mesh *meshes;
    tsp_model_part *parts;
    struct source {
        gd_object *node;
        int64_t surface;
        bool has_wheel; /* any surface of the node has */
    } * sources;
    gd_variant kept; /* an array of what the model points into */
} gathered;

#define APPEND(items, count)                                                                       \
    ((items) = gd_reallocate(items, (count) + 1, sizeof *(items)), &(items)[count])

/* Keeps a packed byte array, and returns its bytes, or NULL if it has none. */
static void *keep_bytes(gathered *all, gd_variant bytes, size_t *size) {
    *size = gd.type_of(&bytes) == GD_TYPE(PACKED_BYTE_ARRAY) ? (size_t)gd_size(&bytes) : 0;
    void *first = *size > 0 ? gd.packed_bytes(gd_unbox(&bytes), 0) : NULL;
    gd_call(&all->kept, "append", 1, &bytes);
    return first;
}

static void *keep_array(gathered *all, const gd_variant *arrays, int which, size_t *size) {
    OWNED array = gd_get(arrays, gd_from_int(which));
    return keep_bytes(all, gd_call(&array, "to_byte_array", 0, NULL), size);
}

static gd_variant new_bytes(size_t size) {
    gd_variant bytes = gd_new(GD_TYPE(PACKED_BYTE_ARRAY));
    gd_call(&bytes, "resize", 1, (gd_variant[]){gd_from_int((int64_t)size)});
    return bytes;
}

static const char *keep_text(gathered *all, const char *text) {
    size_t size = strlen(text) + 1;
    char *kept = keep_bytes(all, new_bytes(size), &size);
    snprintf(kept, size, "%s", text);
    return kept;
}

/* Godot's triangles are clockwise, and ours anticlockwise. */
static void reverse_winding(uint32_t *indices, size_t triangle_count) {
    for (uint32_t *triangle = indices; triangle < indices + 3 * triangle_count; triangle += 3) {
        uint32_t first = triangle[0];
        triangle[0] = triangle[2];
        triangle[2] = first;
    }
}

static tsp_mesh read_surface(gathered *all, gd_object *mesh, int64_t surface) {
    OWNED arrays = Mesh_surface_get_arrays(mesh, surface);
    size_t size;
    tsp_mesh out = {.normals = keep_array(all, &arrays, Mesh_ARRAY_NORMAL, &size)};
    out.uvs = keep_array(all, &arrays, Mesh_ARRAY_TEX_UV, &size);
    out.colors = keep_array(all, &arrays, Mesh_ARRAY_COLOR, &size);
    out.positions = keep_array(all, &arrays, Mesh_ARRAY_VERTEX, &size);
    out.vertex_count = size / sizeof *out.positions;
    uint32_t *indices = keep_array(all, &arrays, Mesh_ARRAY_INDEX, &size);
    if (!indices) {
        indices = keep_bytes(all, new_bytes(out.vertex_count * sizeof *indices), &size);
        for (uint32_t i = 0; indices && i < out.vertex_count; i++) {
            indices[i] = i;
        }
    }
    out.triangle_count = size / sizeof *indices / 3;
    reverse_winding(indices, out.triangle_count);
    out.indices = indices;
    return out;
}

static void gather_mesh(gathered *all, gd_object *node, uint32_t index) {
    OWNED held = MeshInstance3D_get_mesh(node);
    gd_object *mesh = gd_to_object(&held);
    for (int64_t surface = 0; mesh && surface < Mesh_get_surface_count(mesh); surface++) {
        if (Object_is_class(mesh, "ArrayMesh") &&
            ArrayMesh_surface_get_primitive_type(mesh, surface) != Mesh_PRIMITIVE_TRIANGLES) {
            continue;
        }
        OWNED material = MeshInstance3D_get_active_material(node, surface);
        gd_text paint =
            gd_to_object(&material) ? Resource_get_name(gd_to_object(&material)) : (gd_text){""};
        tsp_model_mesh made = {.name = keep_text(all, Resource_get_name(mesh).text),
                               .material_name = keep_text(all, paint.text),
                               .mesh = read_surface(all, mesh, surface),
                               .material = tsp_default_material()};
        if (made.mesh.triangle_count > 0) {
            size_t count = all->model.part_count++;
            *APPEND(all->meshes, count) = made;
            *APPEND(all->sources, count) = (struct source){node, surface, false};
            *APPEND(all->parts, count) =
                (tsp_model_part){index, (uint32_t)count, all->nodes[index].world};
            all->model.triangle_count += made.mesh.triangle_count;
            all->model.vertex_count += made.mesh.vertex_count;
        }
    }
}

static void gather(gathered *all, gd_object *node, int32_t parent, tsp_mat4 local) {
    tsp_model_node made = {.name = keep_text(all, parent < 0 ? "" : Node_get_name(node).text),
                           .parent = parent,
                           .local = local,
                           .world = parent < 0 ? local
                                               : tsp_mat4_mul(&all->nodes[parent].world, &local)};
    size_t index = all->model.node_count++;
    *APPEND(all->nodes, index) = made;
    if (Object_is_class(node, "MeshInstance3D") && VisualInstance3D_get_layer_mask(node)) {
        gather_mesh(all, node, (uint32_t)index);
    }
    for (int64_t i = 0; i < Node_get_child_count(node, false); i++) {
        gd_object *child = Node_get_child(node, i, false);
        if (Object_is_class(child, "Node3D") && Node3D_is_visible(child) &&
            !Node3D_is_set_as_top_level(child) && !Object_is_class(child, "RigidBody3D")) {
            gd_transform transform = Node3D_get_transform(child);
            gather(all, child, (int32_t)index, gd_to_matrix(&transform));
        }
    }
}

static void put_array(gd_variant *arrays, int which, const void *items, size_t size,
                      const char *conversion) {
    if (items) {
        OWNED bytes = new_bytes(size);
        void *copy = memcpy(gd.packed_bytes(gd_unbox(&bytes), 0), items, size);
        if (which == Mesh_ARRAY_INDEX) {
            reverse_winding(copy, size / sizeof(uint32_t) / 3);
        }
        gd_set(arrays, gd_from_int(which), gd_call(&bytes, conversion, 0, NULL));
    }
}

/* Draws a piece under `parent`, as its source was drawn. */
static gd_object *add_piece(gd_object *parent, const tsp_mesh *mesh, const struct source *source) {
    OWNED arrays = gd_new(GD_TYPE(ARRAY));
    gd_call(&arrays, "resize", 1, (gd_variant[]){gd_from_int(Mesh_ARRAY_MAX)});
    size_t count = mesh->vertex_count;
    put_array(&arrays, Mesh_ARRAY_VERTEX, mesh->positions, count * 12, "to_vector3_array");
    put_array(&arrays, Mesh_ARRAY_NORMAL, mesh->normals, count * 12, "to_vector3_array");
    put_array(&arrays, Mesh_ARRAY_TEX_UV, mesh->uvs, count * 8, "to_vector2_array");
    put_array(&arrays, Mesh_ARRAY_COLOR, mesh->colors, count * 16, "to_color_array");
    put_array(&arrays, Mesh_ARRAY_INDEX, mesh->indices, mesh->triangle_count * 12,
              "to_int32_array");
    OWNED tool = gd_from_object(gd_construct("SurfaceTool"));
    SurfaceTool_create_from_arrays(gd_to_object(&tool), &arrays, Mesh_PRIMITIVE_TRIANGLES);
    if (mesh->uvs && mesh->normals) {
        SurfaceTool_generate_tangents(gd_to_object(&tool));
    }
    OWNED material = MeshInstance3D_get_active_material(source->node, source->surface);
    SurfaceTool_set_material(gd_to_object(&tool), gd_to_object(&material));
    OWNED made = gd_call(&tool, "commit", 0, NULL);
    gd_object *node = gd_construct("MeshInstance3D");
    MeshInstance3D_set_mesh(node, gd_to_object(&made));
    VisualInstance3D_set_layer_mask(node, VisualInstance3D_get_layer_mask(source->node));
    Node_add_child(parent, node, false, Node_INTERNAL_MODE_DISABLED);
    return node;
}

static gd_object *add_at(gd_object *parent, gd_object *node, const char *name, int number,
                         tsp_vec3 position) {
    char numbered[32];
    snprintf(numbered, sizeof numbered, "%s%d", name, number);
    Node_set_name(node, numbered);
    Node3D_set_position(node, position);
    Node_add_child(parent, node, true, Node_INTERNAL_MODE_DISABLED);
    return node;
}

/* A mesh with no part of a wheel is left alone. Any other is hidden, and drawn from its pieces. */
static void cut_out_wheels(const vehicle *self, gathered *all, const tsp_car_model *car,
                           const tsp_chassis_box *box) {
    gd_object *node = self->base.object;
    wheel *wheels[TSP_MAX_MODEL_WHEELS];
    for (int i = 0; i < car->wheel_count; i++) {
        wheels[i] = gd_create(&WHEEL_CLASS);
        wheels[i]->radius = car->wheels[i].radius;
        add_at(node, wheels[i]->base.object, "Wheel", i, car->wheels[i].position);
    }
    for (const tsp_car_piece *piece = car->pieces; piece < car->pieces + car->piece_count;
         piece++) {
        for (size_t i = 0; piece->wheel >= 0 && i < all->model.part_count; i++) {
            all->sources[i].has_wheel |=
                all->sources[i].node == all->sources[piece->source - all->meshes].node;
        }
    }
    tsp_mat4 from_car = tsp_mat4_identity();
    tsp_mat4_invert(&car->to_car, &from_car);
    for (const tsp_car_piece *piece = car->pieces; piece < car->pieces + car->piece_count;
         piece++) {
        const struct source *source = &all->sources[piece->source - all->meshes];
        wheel *holder = piece->wheel >= 0 ? wheels[piece->wheel] : NULL;
        if (holder && piece->mount == TSP_MOUNT_HUB && !holder->hub) {
            holder->hub = gd.id_of(add_at(node, gd_construct("Node3D"), "Hub", piece->wheel,
                                          car->wheels[piece->wheel].position));
        }
        if (holder) {
            add_piece(piece->mount == TSP_MOUNT_HUB ? gd.from_id(holder->hub) : holder->base.object,
                      &piece->mesh, source);
        } else if (source->has_wheel) {
            Node3D_set_transform(add_piece(node, &piece->mesh, source), gd_from_matrix(&from_car));
        }
    }
    for (size_t i = 0; i < all->model.part_count; i++) {
        if (all->sources[i].has_wheel) {
            VisualInstance3D_set_layer_mask(all->sources[i].node, 0);
        }
    }
    if (!vehicle_has_own_shapes(self)) {
        OWNED shape = gd_from_object(gd_construct("BoxShape3D"));
        BoxShape3D_set_size(gd_to_object(&shape), box->size);
        gd_object *collider = gd_construct("CollisionShape3D");
        CollisionShape3D_set_shape(collider, gd_to_object(&shape));
        add_at(node, collider, "Shape", 0, tsp_mat4_point(&from_car, box->centre));
    }
}

/* The model's scale and its up are taken as the editor shows them. `car` stays NULL if there are no
 * meshes. */
static void search(gathered *all, const vehicle *self, tsp_axis forward) {
    *all = (gathered){.kept = gd_new(GD_TYPE(ARRAY))};
    gather(all, self->base.object, -1, vehicle_scale(self));
    all->model.path = keep_text(all, Node_get_name(self->base.object).text);
    all->model.nodes = all->nodes;
    all->model.meshes = all->meshes;
    all->model.parts = all->parts;
    all->model.mesh_count = all->model.part_count;
    tsp_car_hints hints = tsp_default_car_hints();
    hints.forward = forward;
    hints.up = TSP_AXIS_PLUS_Y;
    hints.scale = 1;
    if (all->model.part_count > 0) {
        gd_check(NULL, tsp_car_model_create(&all->model, &hints, &all->car, NULL));
    }
}

static void end_search(gathered *all) {
    tsp_car_model_destroy(all->car);
    gd_release(&all->kept);
    free(all->nodes);
    free(all->meshes);
    free(all->parts);
    free(all->sources);
}

/* Turns each child of the vehicle that holds a mesh, so that the model faces +Z. */
static void turn_forward(const vehicle *self, const gathered *all) {
    tsp_mat4 turn = all->car->to_car;
    turn.m[12] = turn.m[13] = turn.m[14] = 0;
    gd_object *last = NULL;
    for (size_t i = 0; i < all->model.part_count; i++) {
        gd_object *child = all->sources[i].node;
        while (Node_get_parent(child) != self->base.object) {
            child = Node_get_parent(child);
        }
        if (child != last) {
            gd_transform_by(child, &turn);
        }
        last = child;
    }
}

/* A model that may face either way along Z is taken to face forward. */
bool vehicle_search_model(vehicle *self, bool cut, tsp_vehicle_def *derived) {
    tsp_host host = gd_host();
    gathered all;
    search(&all, self, TSP_AXIS_AUTO);
    if (all.car && !all.car->wheel_problem && all.car->found.forward != TSP_AXIS_PLUS_Z) {
        tsp_axis nose = all.car->found.forward;
        bool astray = nose != TSP_AXIS_MINUS_Z || !all.car->forward_in_doubt;
        if (astray && cut) {
            tsp_warn(&host, "turned-model",
                     "%s: its model seems to face %s, and was turned. Turn it to face +Z in the "
                     "editor",
                     all.model.path, tsp_axis_name(nose));
            turn_forward(self, &all);
        }
        end_search(&all);
        search(&all, self, astray && !cut ? nose : TSP_AXIS_PLUS_Z);
    }
    const tsp_car_model *car = all.car;
    if (car && car->wheel_problem) {
        tsp_warn(&host, "no-wheels",
                 "%s: in its model, %s. Stand it upright at its real size, or give the vehicle "
                 "TruespinWheel3D children",
                 all.model.path, car->wheel_problem);
    }
    bool found =
        car && !car->wheel_problem && gd_check(NULL, tsp_car_model_derive(car, derived, NULL));
    if (found && cut) {
        cut_out_wheels(self, &all, car, derived->chassis.boxes);
    }
    end_search(&all);
    return found;
}
