/* Uploads and draws the town. Its static meshes are split into square tiles, so that those out of
 * view can be culled. */
#include "plan.h"

#include <truespin/body.h>
#include <truespin/model_look.h>

#include <stdlib.h>

#define TILES 10         /* along each side */
#define TILE_SIZE 64.0F  /* m */
#define NEAR_TILES 1     /* tiles this near to the camera's are drawn before the trees */
#define TEXTURE_METRES 5 /* the length of ground that the texture covers */
#define MIN_PIXELS 2     /* a plant or prop that looks smaller than this is not drawn */

struct town_look {
    const town *place;
    tsp_uploads grain;
    tsp_material_id materials[LAYER_COUNT];
    tsp_mesh_id tiles[LAYER_COUNT][TILES * TILES];
    tsp_mesh_id plants[TSP_PLANT_COUNT];
    tsp_mesh_id props[PROP_COUNT];
    tsp_mesh_id rotors[ROTOR_COUNT];
};

/* Returns the index of the tile that contains a point, or of the nearest tile. */
static int tile_of(tsp_vec3 point) {
    int column = (int)clamp(point.x / TILE_SIZE + TILES / 2.0F, 0, TILES - 1);
    int row = (int)clamp(point.z / TILE_SIZE + TILES / 2.0F, 0, TILES - 1);
    return row * TILES + column;
}

/* Splits a layer into one mesh for each tile, and uploads them. A triangle goes to the tile of its
 * first vertex. */
static void upload_layer(town_look *look, tsp_renderer *renderer, layer which) {
    tsp_mesh all;
    tsp_error error;
    app_require(tsp_builder_mesh(look->place->layers[which], &all, &error), &error);
    uint8_t *triangle_tiles = sample_allocate(all.triangle_count, 1);
    uint32_t *indices = sample_allocate(3 * all.triangle_count, sizeof *indices);
    struct {
        int tile;        /* the last tile that used this vertex, plus 1 */
        uint32_t number; /* the vertex's index in that tile's mesh */
    } *remap = sample_allocate(all.vertex_count, sizeof *remap);
    tsp_vec3 *positions = sample_allocate(all.vertex_count, sizeof *positions);
    tsp_vec3 *normals = sample_allocate(all.vertex_count, sizeof *normals);
    tsp_color *colors = sample_allocate(all.vertex_count, sizeof *colors);
    tsp_uv *uvs = sample_allocate(all.vertex_count, sizeof *uvs);
    for (size_t i = 0; i < all.triangle_count; i++) {
        triangle_tiles[i] = (uint8_t)tile_of(all.positions[all.indices[3 * i]]);
    }
    for (int tile = 0; tile < TILES * TILES; tile++) {
        uint32_t count = 0;
        size_t corners = 0;
        for (size_t i = 0; i < all.triangle_count; i++) {
            for (int corner = 0; corner < 3 && triangle_tiles[i] == tile; corner++) {
                uint32_t vertex = all.indices[3 * i + corner];
                if (remap[vertex].tile != tile + 1) {
                    tsp_vec3 at = positions[count] = all.positions[vertex];
                    normals[count] = all.normals[vertex];
                    colors[count] = all.colors[vertex];
                    uvs[count] = (tsp_uv){at.x / TEXTURE_METRES, at.z / TEXTURE_METRES};
                    remap[vertex].tile = tile + 1;
                    remap[vertex].number = count++;
                }
                indices[corners++] = remap[vertex].number;
            }
        }
        tsp_mesh mesh = {count, positions, normals, uvs, colors, NULL, corners / 3, indices};
        if (count > 0) {
            app_require(tsp_mesh_create(renderer, &mesh, &look->tiles[which][tile], &error),
                        &error);
        }
    }
    void *scratch[] = {triangle_tiles, indices, remap, positions, normals, colors, uvs};
    for (size_t i = 0; i < COUNT_OF(scratch); i++) {
        free(scratch[i]);
    }
}

town_look *town_look_create(const town *place, tsp_renderer *renderer) {
    town_look *look = sample_allocate(1, sizeof *look);
    look->place = place;
    look->grain = tsp_uploads_of(renderer, NULL);
    look->materials[LAYER_GRASS] = look->materials[LAYER_PAVING] =
        tsp_uploads_grain(&look->grain, 1, 0.95F);
    app_require(tsp_uploads_check(&look->grain, NULL), NULL);
    look->materials[LAYER_WATER] = look->materials[LAYER_WINDOWS] =
        look->materials[LAYER_LIT_WINDOWS] = sample_material(renderer, 0.15, 0, 1);
    for (layer which = 0; which < LAYER_COUNT; which++) {
        if (which != LAYER_INVISIBLE) {
            upload_layer(look, renderer, which);
        }
    }
    tsp_sketch s = tsp_sketch_on(sample_builder());
    for (tsp_plant kind = 0; kind < TSP_PLANT_COUNT; kind++) {
        tsp_sketch_plant(s, kind, false);
        look->plants[kind] = sample_upload(s.builder, renderer);
    }
    for (prop_kind kind = 0; kind < PROP_COUNT; kind++) {
        sketch_prop(s, kind);
        look->props[kind] = sample_upload(s.builder, renderer);
    }
    for (rotor_kind kind = 0; kind < ROTOR_COUNT; kind++) {
        sketch_rotor(s, kind);
        look->rotors[kind] = sample_upload(s.builder, renderer);
    }
    tsp_builder_destroy(s.builder);
    return look;
}

void town_look_destroy(town_look *look) {
    if (look) {
        tsp_uploads_release(&look->grain);
        free(look);
    }
}

/* Returns a draw item, still without a mesh, that has the layer's material, shadow and glow. */
static tsp_item layer_item(const town_look *look, layer which, float darkness) {
    tsp_item item = tsp_item_of((tsp_mesh_id){0}, look->materials[which]);
    item.casts_shadow = which == LAYER_SOLID || which == LAYER_TRIM;
    if (which == LAYER_WINDOWS || which == LAYER_LIT_WINDOWS) {
        float lit = which == LAYER_LIT_WINDOWS ? darkness : 0;
        item.tint = tsp_rgb(tsp_mix_colors(0x46637f, 0xffc873, 2 * lit));
        item.glow = 1.3F * lit;
    } else if (which == LAYER_LAMPS) {
        item.glow = 0.25F + 1.5F * darkness;
    }
    return item;
}

/* Draws the tiles whose Manhattan distance from `eye_tile` is from `first` to `last`. To reduce
 * overdraw, nearer tiles come first, and buildings come before the ground. */
static void draw_tiles(const town_look *look, tsp_renderer *renderer, int eye_tile, int first,
                       int last, float darkness) {
    for (int steps = first; steps <= last; steps++) {
        for (int which = LAYER_COUNT - 1; which >= 0; which--) {
            tsp_item item = layer_item(look, (layer)which, darkness);
            for (int tile = 0; tile < TILES * TILES; tile++) {
                item.mesh = look->tiles[which][tile];
                if (item.mesh.generation != 0 &&
                    abs(tile % TILES - eye_tile % TILES) + abs(tile / TILES - eye_tile / TILES) ==
                        steps) {
                    tsp_draw(renderer, &item);
                }
            }
        }
    }
}

void town_draw(const town_look *look, tsp_renderer *renderer, const tsp_frame *frame, tsp_vec3 eye,
               float darkness) {
    const town *place = look->place;
    draw_tiles(look, renderer, tile_of(eye), 0, NEAR_TILES, darkness);
    for (int kind = 0; kind < TSP_PLANT_COUNT; kind++) {
        const plant_instances *instances = &place->plants[kind];
        tsp_item item = tsp_item_of(look->plants[kind], TSP_PLAIN_MATERIAL);
        item.least_pixels = MIN_PIXELS;
        tsp_draw_many(renderer, &item, instances->matrices, instances->tints, instances->count);
    }
    draw_tiles(look, renderer, tile_of(eye), NEAR_TILES + 1, 2 * TILES, darkness);
    for (size_t i = 0; i < place->prop_count; i++) {
        tsp_item item = tsp_item_of(look->props[place->props[i].kind], TSP_PLAIN_MATERIAL);
        item.least_pixels = MIN_PIXELS;
        if (tsp_item_follow(&item, place->scene, frame,
                            tsp_body_node(place->world, place->props[i].body))) {
            tsp_draw(renderer, &item);
        }
    }
    for (rotor_kind kind = 0; kind < ROTOR_COUNT; kind++) {
        tsp_item item = tsp_item_of(look->rotors[kind], TSP_PLAIN_MATERIAL);
        item.spokes = rotor_blades(kind);
        if (tsp_item_follow(&item, place->scene, frame, place->rotors[kind])) {
            tsp_draw(renderer, &item);
        }
    }
    tsp_beam beam = {tsp_rgb(0xffd9a0), 2.2F * darkness, 19, 1.25F};
    for (size_t i = 0; darkness > 0.5F && i < place->lamp_count; i++) {
        tsp_mat4 down = tsp_pose_matrix(
            tsp_pose_make(place->lamps[i], tsp_quat_about(AT(1, 0, 0), (float)QUARTER_TURN)));
        tsp_draw_light(renderer, &beam, &down);
    }
}
