#include "model_start.h"

#include "common/sketch.h"

#include <truespin/ground.h>

#include <strings.h>

static tsp_vec3 nearest_level_triangle(const tsp_model *model, tsp_vec3 wanted) {
    tsp_vec3 nearest = wanted;
    float least = INFINITY;
    for (size_t i = 0; i < model->part_count; i++) {
        const tsp_mat4 *transform = &model->parts[i].transform;
        const tsp_mesh *mesh = &model->meshes[model->parts[i].mesh].mesh;
        for (size_t k = 0; k < 3 * mesh->triangle_count; k += 3) {
            tsp_vec3 a = tsp_mat4_point(transform, mesh->positions[mesh->indices[k]]);
            tsp_vec3 b = tsp_mat4_point(transform, mesh->positions[mesh->indices[k + 1]]);
            tsp_vec3 c = tsp_mat4_point(transform, mesh->positions[mesh->indices[k + 2]]);
            tsp_vec3 middle = tsp_vec3_lerp(tsp_vec3_lerp(a, b, 0.5F), c, 1.0F / 3);
            tsp_vec3 normal =
                tsp_vec3_normalize(tsp_vec3_cross(tsp_vec3_sub(b, a), tsp_vec3_sub(c, a)));
            if (fabsf(normal.y) > 0.9F && tsp_vec3_distance(middle, wanted) < least) {
                least = tsp_vec3_distance(middle, wanted);
                nearest = middle;
            }
        }
    }
    return nearest;
}

tsp_placement model_start(const tsp_model *model, const tsp_world *world) {
    static const char *const names[] = {"start", "spawn", "InstancePos"};
    for (size_t i = 0; i < model->node_count * LENGTH_OF(names); i++) {
        const tsp_model_node *node = &model->nodes[i / LENGTH_OF(names)];
        if (strcasecmp(node->name, names[i % LENGTH_OF(names)]) == 0) {
            const float *m = node->world.m;
            return (tsp_placement){{m[12], m[13], m[14]}, atan2f(m[8], m[10]), 0};
        }
    }
    tsp_vec3 at = tsp_bounds_center(model->bounds);
    at.y = model->bounds.high.y + 1;
    tsp_ray ray = tsp_ray_from((tsp_dvec3){at.x, at.y, at.z}, AT(0, -1, 0),
                               tsp_bounds_size(model->bounds).y + 2);
    if (tsp_world_cast_ray(world, &ray, &(tsp_ray_hit){0}) != TSP_OK) {
        at = nearest_level_triangle(model, at); /* the middle of a circuit may be a hole */
    }
    return (tsp_placement){{at.x, at.y, at.z}, 0, 0};
}
