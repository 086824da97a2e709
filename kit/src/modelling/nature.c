/* Plants, and the texture of bare ground. */
#include <truespin/model_look.h>

#include "kit.h"

#define BARK 0x6e4f38
#define GRAIN_PIXELS 128 /* along each side */

static void sketch_crown(tsp_sketch s, unsigned rgb, double height, tsp_vec3 radii, bool distant) {
    if (distant) {
        const tsp_profile_point outline[] = {{0.55F, -1.4F}, {1.05F, -0.3F}, {0.7F, 0.65F}, {0, 1}};
        s = tsp_sketch_scaled(tsp_sketch_moved(s, AT(0, height, 0), 0), radii);
        tsp_builder_lathe(tsp_sketch_prepare(s, rgb, AT(0, 0, 0)), outline, COUNT_OF(outline), 5);
    } else {
        tsp_sketch_cone(s, BARK, AT(0, -0.5, 0), 0.32, 0.2, height - 0.9, 5);
        tsp_sketch_blob(s, rgb, AT(0, height, 0), radii, 1);
    }
}

static void sketch_broadleaf(tsp_sketch s, unsigned leaves, unsigned highlight, bool distant) {
    sketch_crown(s, leaves, 4.7 - 0.8 * distant, AT(2.5, 2.2 + 0.6 * distant, 2.5), distant);
    if (!distant) {
        tsp_sketch_blob(s, highlight, AT(1.4, 3.7, 0.7), AT(1.6, 1.3, 1.6), 2);
    }
}

static void sketch_pine(tsp_sketch s, bool distant) {
    if (distant) {
        const tsp_profile_point outline[] = {{2.7F, -0.3F}, {0, 9.5F}};
        tsp_builder_lathe(tsp_sketch_prepare(s, 0x37744a, AT(0, 0, 0)), outline, COUNT_OF(outline),
                          5);
        return;
    }
    tsp_sketch_cone(s, BARK, AT(0, -0.8, 0), 0.3, 0.22, 2.8, 4);
    for (int tier = 0; tier < 3; tier++) {
        tsp_sketch_cone(tsp_sketch_moved(s, AT(0, 0, 0), tier),
                        tsp_mix_colors(0x2c6644, 0x468550, tier / 2.0), AT(0, 1.6 + 2 * tier, 0),
                        2.5 - 0.6 * tier, 0, 3.9, 6);
    }
}

void tsp_sketch_plant(tsp_sketch s, tsp_plant kind, bool distant) {
    switch (kind) {
    case TSP_PLANT_PINE:
        sketch_pine(s, distant);
        break;
    case TSP_PLANT_OAK:
        sketch_broadleaf(s, 0x58993f, 0x77ad45, distant);
        break;
    case TSP_PLANT_MAPLE:
        sketch_broadleaf(s, 0xdd7f32, 0xe8a83a, distant);
        break;
    case TSP_PLANT_POPLAR:
        sketch_crown(s, 0x7ba83c, 5.6, AT(1.4, 4.3, 1.4), distant);
        break;
    case TSP_PLANT_BUSH:
        tsp_sketch_blob(s, 0x4d8f42, AT(0, 0.45, 0), AT(1.1, 0.85, 1.1), 4);
        break;
    default:
        tsp_sketch_blob(s, 0x99978f, AT(0, 0.1, 0), AT(1.1, 0.7, 0.85), 5);
    }
}

tsp_material_id tsp_uploads_grain(tsp_uploads *owned, float contrast, float roughness) {
    uint8_t(*pixels)[GRAIN_PIXELS][4] =
        tsp_allocate_raw(&owned->host, GRAIN_PIXELS, sizeof *pixels);
    if (!pixels) {
        tsp_error_write(&owned->error, TSP_NO_MEMORY, "out of memory");
        return (tsp_material_id){0};
    }
    for (int y = 0; y < GRAIN_PIXELS; y++) {
        for (int x = 0; x < GRAIN_PIXELS; x++) {
            float shade = -15;
            for (int waves = 4; waves < GRAIN_PIXELS; waves *= 4) {
                double scale = (double)waves / GRAIN_PIXELS;
                shade += (waves > 16 ? 14.0F : 6.0F) *
                         tsp_noise(AT(x * scale, y * scale, 0.5), waves, 0);
            }
            memset(pixels[y][x], (int)clamp(255 + contrast * shade, 0, 255), 3);
            pixels[y][x][3] = 255;
        }
    }
    tsp_material material = tsp_default_material();
    material.roughness = roughness;
    material.texture = &(tsp_image){GRAIN_PIXELS, GRAIN_PIXELS, &pixels[0][0][0]};
    tsp_material_id id = tsp_uploads_material(owned, material);
    tsp_release(&owned->host, pixels);
    return id;
}
