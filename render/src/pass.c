/* Renders one pass: sets up its camera, sky and lights, and draws each stage in order. */
#include "state.h"

#include "base/glm.h"
#include "base/scalar.h"

tsp_pass tsp_default_pass(void) {
    return (tsp_pass){.stamp = STAMP(tsp_pass),
                      .viewport = {0, 0, 1, 1},
                      .view = tsp_view_look_at(tsp_v3(0, 2, -5), tsp_v3(0, 0, 0)),
                      .sky = tsp_sky_at(TSP_DAYTIME_NOON),
                      .shadow_distance = 120,
                      .spin_blur = true};
}

static int edge_pixel(float fraction, int pixels) {
    return (int)lroundf(clamp(fraction, 0, 1) * (float)pixels);
}

/* Converts a viewport to pixels. Edges are rounded, not sizes, so that neighbours leave no gap. */
static pixel_box box_of(tsp_rect viewport, tsp_extent extent) {
    int left = edge_pixel(viewport.x, extent.width);
    int bottom = edge_pixel(viewport.y + viewport.height, extent.height);
    return (pixel_box){left, extent.height - bottom,
                       edge_pixel(viewport.x + viewport.width, extent.width) - left,
                       bottom - edge_pixel(viewport.y, extent.height)};
}

tsp_eye tsp_renderer_eye(const tsp_renderer *renderer, const tsp_pass *pass) {
    if (pass->eye) {
        return *pass->eye;
    }
    pixel_box box =
        box_of(pass->viewport, (pass->target ? pass->target : renderer->screen)->extent);
    float aspect = fmaxf((float)box.width, 1) / fmaxf((float)box.height, 1);
    return (tsp_eye){tsp_view_matrix(&pass->view), tsp_lens_matrix(&pass->view.lens, aspect)};
}

bool tsp_eye_project(const tsp_eye *eye, tsp_rect viewport, tsp_vec3 point, float *x, float *y) {
    vec3s seen = vec3_to_glm(tsp_mat4_point(&eye->view, point));
    vec4s clip = glms_mat4_mulv(mat4_to_glm(&eye->projection), glms_vec4(seen, 1));
    if (!(clip.raw[3] > 0 && seen.raw[2] < 0)) {
        return false;
    }
    *x = viewport.x + viewport.width * (1 + clip.raw[0] / clip.raw[3]) / 2;
    *y = viewport.y + viewport.height * (1 - clip.raw[1] / clip.raw[3]) / 2;
    return true;
}

/* Fills in the matrices and the frustum. Returns false if the camera is unusable. */
static bool set_camera(pass_state *state, const tsp_eye *previous) {
    pass_block *block = &state->block;
    if (!IS_FINITE(state->eye) || !tsp_mat4_invert(&state->eye.view, &state->eye_to_world) ||
        !tsp_mat4_invert(&state->eye.projection, &state->clip_to_eye) || !IS_FINITE(*previous)) {
        return false;
    }
    block->to_clip = tsp_mat4_mul(&state->eye.projection, &state->eye.view);
    block->previous_to_clip = tsp_mat4_mul(&previous->projection, &previous->view);
    vec4s planes[6];
    glms_frustum_planes(mat4_to_glm(&block->to_clip), planes);
    memcpy(state->frustum.planes, planes, sizeof planes);

    tsp_mat4 turn = state->eye_to_world;
    turn.m[12] = turn.m[13] = turn.m[14] = 0;
    block->clip_to_ray = tsp_mat4_mul(&turn, &state->clip_to_eye);
    block->eye = with_w(tsp_mat4_column(&state->eye_to_world, 3), 1);
    block->eye_right = with_w(tsp_vec3_normalize(tsp_mat4_column(&turn, 0)), 0);
    block->eye_up = with_w(tsp_vec3_normalize(tsp_mat4_column(&turn, 1)), 0);
    block->eye_forward = with_w(tsp_vec3_normalize(tsp_mat4_direction(&turn, tsp_v3(0, 0, -1))), 0);
    return true;
}

static void set_sky(pass_block *block, const tsp_sky *sky) {
    block->eye.w = sky->exposure;
    block->to_sun = with_w(tsp_vec3_normalize(sky->to_sun), 0);
    block->sun = rgb_with(sky->sun, 0);
    block->zenith = rgb_with(sky->zenith, sky->clouds);
    block->horizon = rgb_with(sky->horizon, fmaxf(sky->fog, 0));
    block->from_above = rgb_with(sky->from_above, sky->stars);
    block->from_below = rgb_with(sky->from_below, 0);
}

/* Of the lights that reach into the view, takes those nearest to the eye. Returns how many. */
static size_t choose_lights(tsp_renderer *renderer, pass_state *state) {
    renderer->order.count = 0;
    if (!RESERVE_MORE(renderer, renderer->order, renderer->lights.count)) {
        return 0;
    }
    for (uint32_t i = 0; i < renderer->lights.count; i++) {
        float4 place = renderer->lights.items[i].place;
        if (in_frustum(&state->frustum, (sphere){xyz(place), 1 / sqrtf(place.w)})) {
            renderer->order.items[renderer->order.count++] =
                (sort_item){tsp_vec3_distance(xyz(place), xyz(state->block.eye)), i};
        }
    }
    tspi_sort_order(renderer);
    size_t count = renderer->order.count < TSP_MAX_LIGHTS ? renderer->order.count : TSP_MAX_LIGHTS;
    for (size_t i = 0; i < count; i++) {
        state->block.lights[i] = renderer->lights.items[renderer->order.items[i].index];
    }
    return count;
}

/* Checks a pass and fills `state`. Returns false if it is refused, or covers no pixels. */
static bool prepare_pass(tsp_renderer *renderer, const tsp_pass *pass, pass_state *state) {
    if (REQUIRE_STAMP(first_error(renderer), pass, pass) != TSP_OK) {
        return false;
    }
    tsp_target *target = pass->target ? pass->target : renderer->screen;
    if (target->renderer != renderer) {
        REFUSE_DRAW(renderer, TSP_INVALID, "a pass names the target of another renderer");
        return false;
    }
    if (!IS_FINITE(pass->viewport) || !IS_FINITE(pass->sky) || !isfinite(pass->shadow_distance)) {
        REFUSE_DRAW(renderer, TSP_NOT_FINITE,
                    "a pass's viewport, sky or shadow distance is not finite");
        return false;
    }
    if (pass->data && target->resolution < 1) {
        REFUSE_DRAW(renderer, TSP_INVALID, "a pass with data needs a resolution of 1");
        return false;
    }
    tsp_extent drawn = drawn_extent(target);
    *state = (pass_state){.target = target,
                          .box = box_of(pass->viewport, drawn),
                          .eye = tsp_renderer_eye(renderer, pass),
                          .spin_blur = pass->spin_blur};
    if (!set_camera(state, pass->previous_eye ? pass->previous_eye : &state->eye)) {
        REFUSE_DRAW(renderer, TSP_INVALID,
                    "a pass's camera is not finite, or its lens shows nothing");
        return false;
    }
    set_sky(&state->block, &pass->sky);
    size_t lights = choose_lights(renderer, state);
    state->block.viewport =
        (float4){(float)state->box.width, (float)state->box.height, drawn.scale, (float)lights};
    state->lighting = WITH_LIT | (lights ? WITH_LIGHTS : 0);
    if (pass->shadow_distance > 0 && tsp_vec3_length(xyz(state->block.sun)) > 0) {
        state->lighting |= WITH_SHADOWS | (renderer->def.soft_shadows ? WITH_SOFT_SHADOWS : 0);
        tspi_fit_cascades(renderer, state, pass->shadow_distance);
    }
    return state->box.width > 0 && state->box.height > 0;
}

static void upload_joints(const tsp_renderer *renderer) {
    const GladGLContext *gl = renderer->gl;
    size_t count = renderer->joints.count;
    bind_texture(gl, UNIT_JOINTS, GL_TEXTURE_2D, renderer->joint_texture);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, 3 * JOINTS_PER_ROW,
                   (GLsizei)((count - 1) / JOINTS_PER_ROW + 1), 0, GL_RGBA, GL_FLOAT, NULL);
    for (size_t first = 0; first < count; first += JOINTS_PER_ROW) {
        size_t in_row = count - first < JOINTS_PER_ROW ? count - first : JOINTS_PER_ROW;
        gl->TexSubImage2D(GL_TEXTURE_2D, 0, 0, (GLint)(first / JOINTS_PER_ROW), 3 * (GLsizei)in_row,
                          1, GL_RGBA, GL_FLOAT, renderer->joints.items + first);
    }
}

/* Uploads the pass's uniforms and joints, and sets the OpenGL state that all its draws share. */
static void upload_shared(tsp_renderer *renderer, const pass_state *state) {
    const GladGLContext *gl = renderer->gl;
    gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, renderer->pass_buffer);
    gl->BufferData(GL_UNIFORM_BUFFER, sizeof state->block, &state->block, GL_STREAM_DRAW);
    bind_texture(gl, UNIT_NOISE, GL_TEXTURE_2D, renderer->noise);
    if (renderer->joints.count) {
        upload_joints(renderer);
    }
    gl->Disable(GL_SCISSOR_TEST);
    gl->Disable(GL_BLEND);
    gl->BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    convert_srgb(gl, true);
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthFunc(GL_LEQUAL);
    gl->DepthMask(GL_TRUE);
}

static void draw_stages(tsp_renderer *renderer, const pass_state *state) {
    const GladGLContext *gl = renderer->gl;
    tspi_draw_runs(renderer, STAGE_SOLID, state->lighting, NULL);
    gl->DepthMask(GL_FALSE);
    tspi_draw_quads(renderer, SHADER_SKY,
                    (state->block.zenith.w > 0 ? WITH_CLOUDS : 0) |
                        (state->block.from_above.w > 0 ? WITH_STARS : 0),
                    (float4){0}, 1);
    gl->Enable(GL_BLEND);
    tspi_draw_skids(renderer);
    tspi_draw_blurred(renderer, state);
    tspi_draw_runs(renderer, STAGE_GLASS, state->lighting, NULL);
    tspi_draw_sprites(renderer, state);
    tspi_draw_lines(renderer);
    /* A depth pre-pass keeps only the ghosts' nearest surface, so they need no sorting. */
    tspi_draw_depth(renderer, STAGE_GHOST, 0, NULL);
    gl->DepthFunc(GL_EQUAL);
    tspi_draw_runs(renderer, STAGE_GHOST, state->lighting, NULL);
    gl->DepthFunc(GL_LEQUAL);
    gl->Disable(GL_BLEND);
}

void tsp_renderer_render(tsp_renderer *renderer, const tsp_pass *pass) {
    const GladGLContext *gl = tspi_make_current(renderer);
    pass_state state;
    if (!prepare_pass(renderer, pass, &state)) {
        return;
    }
    upload_shared(renderer, &state);
    if (state.lighting & WITH_SHADOWS) {
        tspi_draw_shadows(renderer, &state);
    }
    tspi_cull(renderer, &state, NULL);
    renderer->stats.drawn += renderer->visible.count;
    renderer->stats.culled += renderer->instances.count - renderer->visible.count;

    tsp_target *target = state.target;
    pixel_box box = state.box;
    bool cleared = tspi_bind_scene(target);
    gl->Viewport(box.x, box.y, box.width, box.height);
    gl->Scissor(box.x, box.y, box.width, box.height);
    gl->Enable(GL_SCISSOR_TEST);
    if (!cleared) {
        gl->Clear(GL_DEPTH_BUFFER_BIT);
    }
    draw_stages(renderer, &state);
    if (pass->data && tspi_bind_data(target)) {
        tspi_draw_runs(renderer, STAGE_SOLID, WITH_DATA, NULL);
        tspi_draw_runs(renderer, STAGE_BLURRED, WITH_DATA, NULL);
    }
    target->picture = PICTURE_BEGUN;
    target->eye = state.eye;
    box = box_of(pass->viewport, target->extent);
    target->viewport = (tsp_rect){(float)box.x, (float)(target->extent.height - box.y - box.height),
                                  (float)box.width, (float)box.height};
}
