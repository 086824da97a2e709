/* Draws sprites, skid marks and debug lines, all as instanced quads. */
#include "state.h"

#include "base/hash.h"
#include "base/scalar.h"

#define NOISE_SIDE 256
/* The opacity of a debug line where something is in front of it. */
#define HIDDEN_LINE_OPACITY 0.25F

/* The random value at a point of a grid that repeats every `cells` points. */
static float lattice_value(int x, int y, int cells) {
    uint64_t seed = (uint64_t)(x % cells) << 40 | (uint64_t)(y % cells) << 20 | (uint64_t)cells;
    return random_between(&seed, 0, 1);
}

static float eased(int offset, int span) {
    return smoothstep((float)offset / (float)span);
}

/* Five octaves of value noise that tiles, for clouds and smoke. */
static uint8_t noise_at(int x, int y) {
    float sum = 0;
    float weight = 0.5F;
    for (int cells = 8; cells <= NOISE_SIDE / 2; cells *= 2) {
        int span = NOISE_SIDE / cells;
        float across = eased(x % span, span);
        float down = eased(y % span, span);
        for (int corner = 0; corner < 4; corner++) {
            sum += lattice_value(x / span + corner % 2, y / span + corner / 2, cells) * weight *
                   (corner % 2 ? across : 1 - across) * (corner / 2 ? down : 1 - down);
        }
        weight /= 2;
    }
    return (uint8_t)(sum * 255);
}

static void make_noise(tsp_renderer *renderer) {
    const GladGLContext *gl = renderer->gl;
    uint8_t texels[NOISE_SIDE * NOISE_SIDE];
    for (int i = 0; i < NOISE_SIDE * NOISE_SIDE; i++) {
        texels[i] = noise_at(i % NOISE_SIDE, i / NOISE_SIDE);
    }
    gl->GenTextures(1, &renderer->noise);
    bind_texture(gl, UNIT_NOISE, GL_TEXTURE_2D, renderer->noise);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_R8, NOISE_SIDE, NOISE_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE,
                   texels);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
}

void tspi_quads_init(tsp_renderer *renderer) {
    const GladGLContext *gl = renderer->gl;
    gl->GenBuffers(1, &renderer->quad_buffer);
    gl->GenVertexArrays(1, &renderer->quad_array);
    gl->BindVertexArray(renderer->quad_array);
    tspi_upload_quads(renderer, &(quad_list){.items = &(quad){.a.x = 0}, .count = 1});
    for (GLuint i = 0; i < 4; i++) {
        gl->EnableVertexAttribArray(i);
        gl->VertexAttribDivisor(i, 1);
        gl->VertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, sizeof(quad),
                                buffer_offset(i * sizeof(float4)));
    }
}

void tspi_upload_quads(tsp_renderer *renderer, const quad_list *quads) {
    if (quads->count) {
        renderer->gl->BindBuffer(GL_ARRAY_BUFFER, renderer->quad_buffer);
        renderer->gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(quads->count * sizeof(quad)),
                                 quads->items, GL_STREAM_DRAW);
    }
}

void tspi_draw_quads(tsp_renderer *renderer, shader kind, unsigned features, float4 values,
                     size_t count) {
    const GladGLContext *gl = renderer->gl;
    const program *used = count ? tspi_use_program(renderer, kind, features) : NULL;
    if (!used) {
        return;
    }
    if (!renderer->noise && (kind == SHADER_SPRITE || features & WITH_CLOUDS)) {
        make_noise(renderer);
    }
    gl->Uniform4fv(used->copy, 1, &values.x);
    gl->Disable(GL_CULL_FACE);
    gl->BindVertexArray(renderer->quad_array);
    gl->DrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)count);
    renderer->stats.draw_calls++;
}

void tspi_queue_quad(tsp_renderer *renderer, quad_list *quads, quad shape, const char *what) {
    if (!IS_FINITE(shape)) {
        REFUSE_DRAW(renderer, TSP_NOT_FINITE, "%s holds a number that is not finite", what);
    } else if (RESERVE_MORE(renderer, *quads, 1)) {
        quads->items[quads->count++] = shape;
    }
}

void tsp_draw_sprites(tsp_renderer *renderer, const tsp_sprite *sprites, size_t count) {
    if (!RESERVE_MORE(renderer, renderer->sprites, count)) {
        return;
    }
    for (const tsp_sprite *sprite = sprites; sprite < sprites + count; sprite++) {
        quad shape = {.a = with_w(sprite->position, fabsf(sprite->radius)),
                      .b = {sprite->angle, clamp(sprite->glow, 0, 1), 0, 0},
                      .d = rgb_with(sprite->color, clamp(sprite->color.a, 0, 1))};
        tspi_queue_quad(renderer, &renderer->sprites, shape, "a sprite");
    }
}

void tspi_draw_sprites(tsp_renderer *renderer, const pass_state *pass) {
    size_t count = renderer->sprites.count;
    renderer->order.count = renderer->sorted.count = 0;
    if (!RESERVE_MORE(renderer, renderer->order, count) ||
        !RESERVE_MORE(renderer, renderer->sorted, count)) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        float4 place = renderer->sprites.items[i].a;
        if (in_frustum(&pass->frustum, (sphere){xyz(place), place.w})) {
            renderer->order.items[renderer->order.count++] =
                (sort_item){-depth_of(pass, xyz(place)), i};
        }
    }
    tspi_sort_order(renderer);
    for (size_t i = 0; i < renderer->order.count; i++) {
        renderer->sorted.items[renderer->sorted.count++] =
            renderer->sprites.items[renderer->order.items[i].index];
    }
    if (!renderer->sorted.count) {
        return;
    }
    const float *lens = pass->eye.projection.m;
    unsigned features = tspi_begin_reading_depth(pass->target);
    tspi_upload_quads(renderer, &renderer->sorted);
    tspi_draw_quads(renderer, SHADER_SPRITE, features,
                    (float4){lens[10], lens[14], lens[11], lens[15]}, renderer->sorted.count);
    tspi_end_reading_depth(pass->target);
}

void tspi_draw_skids(tsp_renderer *renderer) {
    const GladGLContext *gl = renderer->gl;
    gl->Enable(GL_POLYGON_OFFSET_FILL);
    gl->PolygonOffset(-2, -4);
    tspi_upload_quads(renderer, &renderer->skids);
    tspi_draw_quads(renderer, SHADER_SKID, 0, (float4){0}, renderer->skids.count);
    gl->Disable(GL_POLYGON_OFFSET_FILL);
}

void tsp_draw_line(tsp_renderer *renderer, tsp_vec3 from, tsp_vec3 to, tsp_color color) {
    quad shape = {
        .a = with_w(from, 0), .b = with_w(to, 0), .d = rgb_with(color, clamp(color.a, 0, 1))};
    tspi_queue_quad(renderer, &renderer->lines, shape, "a line");
}

void tsp_draw_arrow(tsp_renderer *renderer, tsp_vec3 from, tsp_vec3 to, tsp_color color) {
    tsp_vec3 along = tsp_vec3_sub(to, from);
    tsp_quat aim = tsp_quat_look(along, tsp_v3(0, 1, 0));
    float head = fminf(tsp_vec3_length(along) / 4, 0.25F);
    tsp_draw_line(renderer, from, to, color);
    static const tsp_vec3 barbs[] = {{0.4F, 0, -1}, {-0.4F, 0, -1}, {0, 0.4F, -1}, {0, -0.4F, -1}};
    for (size_t i = 0; i < COUNT_OF(barbs); i++) {
        tsp_draw_line(renderer, to, tsp_vec3_add_scaled(to, tsp_quat_rotate(aim, barbs[i]), head),
                      color);
    }
}

static tsp_vec3 box_corner(tsp_bounds bounds, const tsp_mat4 *matrix, int corner) {
    return tsp_mat4_point(matrix, tsp_v3(corner & 1 ? bounds.high.x : bounds.low.x,
                                         corner & 2 ? bounds.high.y : bounds.low.y,
                                         corner & 4 ? bounds.high.z : bounds.low.z));
}

void tsp_draw_bounds(tsp_renderer *renderer, tsp_bounds bounds, const tsp_mat4 *matrix,
                     tsp_color color) {
    for (int corner = 0; corner < 8; corner++) {
        for (int axis = 1; axis < 8; axis *= 2) {
            if (!(corner & axis)) {
                tsp_draw_line(renderer, box_corner(bounds, matrix, corner),
                              box_corner(bounds, matrix, corner | axis), color);
            }
        }
    }
}

void tspi_draw_lines(tsp_renderer *renderer) {
    tspi_upload_quads(renderer, &renderer->lines);
    renderer->gl->DepthFunc(GL_GREATER);
    tspi_draw_quads(renderer, SHADER_LINE, 0, (float4){.y = HIDDEN_LINE_OPACITY},
                    renderer->lines.count);
    renderer->gl->DepthFunc(GL_LEQUAL);
    tspi_draw_quads(renderer, SHADER_LINE, 0, (float4){.y = 1}, renderer->lines.count);
}
