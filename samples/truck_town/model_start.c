#include "model_start.h"

#include "common/sample.h"

#include <truespin/ground.h>

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define GRID 12 /* candidates from the model's middle to each side */
/* More candidates, which find roads that are too narrow for the grid. */
#define SAMPLED_TRIANGLES 500
#define HEADINGS 16

/* A start is judged by the lane ahead of it, which is probed in strides. */
#define STRIDE 3.0F /* m */
#define STRIDES 25
#define STRIDES_BEHIND 2
#define LANE_HALF_WIDTH 2.0F /* m */
#define MAX_SLOPE 0.12F

/* What a stride is worth on each kind of surface. */
#define WATER 0
#define LAND 1
#define ROAD 2

typedef struct survey {
    const tsp_model *model;
    const tsp_world *world;
    struct {
        size_t end; /* how many triangles this part and those before it have */
        int worth;
    } * parts;
    tsp_placement best;
    float best_score;
} survey;

/* Returns whether a name has a word that begins with one of the prefixes, as "LakeWater_01" has. */
static bool has_word(const char *name, const char *const *prefixes) {
    for (const char *at = name; *at; at++) {
        bool follows_letter = at > name && at[-1] >= 'a' && at[-1] <= 'z';
        for (const char *const *prefix = prefixes; *prefix; prefix++) {
            if (!(follows_letter && *at >= 'a') && strncasecmp(at, *prefix, strlen(*prefix)) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* Goes by the name of a part's material, or else of its node. */
static int worth_of(const tsp_model *model, const tsp_model_part *part) {
    static const char *const roads[] = {"road", "street", "asphalt", "tarmac", "track", NULL};
    static const char *const waters[] = {"water", "river", "lake", "ocean", NULL};
    const char *names[] = {model->meshes[part->mesh].material_name, model->nodes[part->node].name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (has_word(names[i], roads) || has_word(names[i], waters)) {
            return has_word(names[i], roads) ? ROAD : WATER;
        }
    }
    return LAND;
}

/* Moves a point to the topmost surface at its X and Z, and returns that surface's worth. It is 0
 * if there is none. */
static int probe(const survey *land, tsp_vec3 *point) {
    tsp_bounds bounds = land->model->bounds;
    tsp_ray ray = tsp_ray_from((tsp_dvec3){point->x, bounds.high.y + 1, point->z}, AT(0, -1, 0),
                               tsp_bounds_size(bounds).y + 2);
    tsp_ray_hit hit;
    if (tsp_world_cast_ray(land->world, &ray, &hit) != TSP_OK) {
        return 0;
    }
    size_t low = 0;
    for (size_t high = land->model->part_count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        low = land->parts[middle].end <= hit.part ? middle + 1 : low;
        high = land->parts[middle].end <= hit.part ? high : middle;
    }
    point->y = (float)hit.point.y;
    return land->parts[low].worth;
}

/* Sums the worth of the strides from `from` until the lane meets a wall, a drop or water. Sloping
 * ones count for less. */
static float score_lane(const survey *land, tsp_vec3 from, tsp_vec3 way, int strides) {
    float score = 0;
    for (int stride = 0; stride < strides; stride++) {
        tsp_vec3 next = tsp_vec3_add_scaled(from, way, STRIDE);
        int worth = probe(land, &next);
        float slope = fabsf(next.y - from.y) / STRIDE;
        for (int side = -1; side <= 1 && worth > 0 && slope < MAX_SLOPE; side += 2) {
            tsp_vec3 edge =
                tsp_vec3_add_scaled(next, AT(way.z, 0, -way.x), LANE_HALF_WIDTH * (float)side);
            worth = probe(land, &edge) > 0 ? worth : 0;
            slope = fmaxf(slope, fabsf(edge.y - next.y) / LANE_HALF_WIDTH);
        }
        if (worth == 0 || slope >= MAX_SLOPE) {
            break;
        }
        score += (float)worth * (1 - slope);
        from = next;
    }
    return score;
}

/* Keeps a start at that X and Z if it is the best so far. Of equal ones, the nearer to the model's
 * middle is better. */
static void try_start(survey *land, tsp_vec3 point) {
    tsp_bounds bounds = land->model->bounds;
    if (probe(land, &point) == 0) {
        return;
    }
    float remoteness = tsp_vec3_distance(point, tsp_bounds_centre(bounds)) /
                       (tsp_vec3_length(tsp_bounds_size(bounds)) + 1);
    for (int i = 0; i < HEADINGS; i++) {
        float heading = (float)(i * TSP_TAU / HEADINGS);
        tsp_vec3 way = AT(sinf(heading), 0, cosf(heading));
        float score = score_lane(land, point, way, STRIDES) - remoteness +
                      score_lane(land, point, tsp_vec3_scale(way, -1), STRIDES_BEHIND);
        if (score > land->best_score) {
            land->best_score = score;
            land->best = (tsp_placement){{point.x, point.y, point.z}, heading, 0};
        }
    }
}

static void try_triangles(survey *land) {
    const tsp_model *model = land->model;
    size_t next = 0;
    for (size_t i = 0; i < model->part_count; i++) {
        const tsp_mesh *mesh = &model->meshes[model->parts[i].mesh].mesh;
        for (; next < land->parts[i].end; next += 1 + model->triangle_count / SAMPLED_TRIANGLES) {
            const uint32_t *corners = &mesh->indices[3 * (land->parts[i].end - 1 - next)];
            tsp_vec3 edge =
                tsp_vec3_lerp(mesh->positions[corners[0]], mesh->positions[corners[1]], 0.5F);
            tsp_vec3 middle = tsp_vec3_lerp(edge, mesh->positions[corners[2]], 1.0F / 3);
            try_start(land, tsp_mat4_point(&model->parts[i].transform, middle));
        }
    }
}

tsp_placement model_start(const tsp_model *model, const tsp_world *world) {
    static const char *const names[] = {"start", "spawn", "InstancePos"};
    for (size_t i = 0; i < model->node_count * COUNT_OF(names); i++) {
        const tsp_model_node *node = &model->nodes[i / COUNT_OF(names)];
        if (strcasecmp(node->name, names[i % COUNT_OF(names)]) == 0) {
            const float *m = node->world.m;
            return (tsp_placement){{m[12], m[13], m[14]}, atan2f(m[8], m[10]), 0};
        }
    }
    tsp_vec3 middle = tsp_bounds_centre(model->bounds);
    tsp_vec3 cell = tsp_vec3_scale(tsp_bounds_size(model->bounds), 0.5F / (GRID + 1));
    survey land = {model, world, .best.point = {middle.x, model->bounds.high.y, middle.z},
                   .best_score = -INFINITY};
    land.parts = sample_allocate(model->part_count, sizeof *land.parts);
    for (size_t i = 0, end = 0; i < model->part_count; i++) {
        end += model->meshes[model->parts[i].mesh].mesh.triangle_count;
        land.parts[i].end = end;
        land.parts[i].worth = worth_of(model, &model->parts[i]);
    }
    for (int x = -GRID; x <= GRID; x++) {
        for (int z = -GRID; z <= GRID; z++) {
            try_start(&land, AT(middle.x + cell.x * x, 0, middle.z + cell.z * z));
        }
    }
    try_triangles(&land);
    free(land.parts);
    return land.best;
}
