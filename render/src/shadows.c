/* The sun's shadows, as cascaded shadow maps: each of three maps covers a slice of the view. */
#include "state.h"

#include "base/glm.h"

/* mesh.glsl dithers this many copies of a blurred item across a map's texels. */
#define BLURRED_COPIES 7
/* How far from a point mesh.glsl may sample a map, given its normal offset and its filter. */
#define SAMPLE_MARGIN_TEXELS 4

/* Where each cascade ends, as a fraction of the shadow distance. */
static const float slice_ends[CASCADES] = {0.09F, 0.3F, 1};

static tsp_vec3 unproject(const tsp_mat4 *clip_to_eye, float x, float y, float z) {
    vec4s point = glms_mat4_mulv(mat4_to_glm(clip_to_eye), (vec4s){{x, y, z, 1}});
    return tsp_vec3_scale(tsp_v3(point.raw[0], point.raw[1], point.raw[2]), 1 / point.raw[3]);
}

/* The bounding sphere of the view between two depths. It is computed in eye space, so that its size
 * stays the same as the camera turns. */
static sphere slice_bound(const pass_state *pass, float from, float to) {
    tsp_vec3 corners[8];
    tsp_vec3 centre = {0};
    for (int i = 0; i < 8; i++) {
        float x = i & 1 ? 1 : -1;
        float y = i & 2 ? 1 : -1;
        tsp_vec3 close = unproject(&pass->clip_to_eye, x, y, -1);
        tsp_vec3 further = unproject(&pass->clip_to_eye, x, y, 0.9F);
        float depth = i & 4 ? to : from;
        corners[i] = tsp_vec3_lerp(close, further, (-depth - close.z) / (further.z - close.z));
        /* The far end is wider, so weighting it more gives a smaller sphere. */
        centre = tsp_vec3_add_scaled(centre, corners[i], i & 4 ? 0.2F : 0.05F);
    }
    sphere bound = {.centre = centre};
    for (int i = 0; i < 8; i++) {
        bound.radius = fmaxf(bound.radius, tsp_vec3_distance(centre, corners[i]));
    }
    return bound;
}

void tspi_fit_cascades(const tsp_renderer *renderer, pass_state *pass, float distance) {
    pass_block *block = &pass->block;
    float size = (float)renderer->def.shadow_size;
    tsp_quat away = tsp_quat_look(tsp_vec3_scale(xyz(block->to_sun), -1), tsp_v3(0, 1, 0));
    block->to_sun_space = tsp_pose_matrix(tsp_pose_make(tsp_v3(0, 0, 0), tsp_quat_inverse(away)));
    block->cascade_ends =
        (float4){slice_ends[0] * distance, slice_ends[1] * distance, distance, size};
    for (int i = 0; i < CASCADES; i++) {
        sphere bound =
            slice_bound(pass, i ? slice_ends[i - 1] * distance : 0, slice_ends[i] * distance);
        tsp_vec3 centre =
            tsp_mat4_point(&block->to_sun_space, tsp_mat4_point(&pass->eye_to_world, bound.centre));
        /* Snapping to whole texels keeps shadow edges from shimmering. The margin leaves room for
         * the snapping and for the filter.
         */
        float width = 2 * bound.radius * (1 + 2 * SAMPLE_MARGIN_TEXELS / size);
        float texel = width / size;
        block->cascades[i] = (float4){roundf(centre.x / texel) * texel,
                                      roundf(centre.y / texel) * texel, centre.z, 1 / width};
    }
}

static void make_maps(tsp_renderer *renderer) {
    const GladGLContext *gl = renderer->gl;
    GLenum kind = GL_TEXTURE_2D_ARRAY;
    int size = renderer->def.shadow_size;
    gl->GenTextures(1, &renderer->shadow_maps);
    bind_texture(gl, UNIT_SHADOW_MAPS, kind, renderer->shadow_maps);
    gl->TexImage3D(kind, 0, GL_DEPTH_COMPONENT16, size, size, CASCADES, 0, GL_DEPTH_COMPONENT,
                   GL_UNSIGNED_SHORT, NULL);
    gl->TexParameteri(kind, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl->TexParameteri(kind, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(kind, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(kind, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    gl->BindFramebuffer(GL_FRAMEBUFFER, renderer->shadow_framebuffer);
    gl->DrawBuffers(1, &(GLenum){GL_NONE});
    gl->ReadBuffer(GL_NONE);
}

/* The part of the view that uses one map, grown by the distance that sampling may reach. */
static frustum view_slice(const pass_state *pass, int index) {
    const pass_block *block = &pass->block;
    const float ends[] = {0, block->cascade_ends.x, block->cascade_ends.y, block->cascade_ends.z};
    tsp_vec3 forward = xyz(block->eye_forward);
    float at_eye = tsp_vec3_dot(forward, xyz(block->eye));
    frustum slice = pass->frustum;
    slice.planes[GLM_NEAR] = with_w(forward, -at_eye - ends[index]);
    slice.planes[GLM_FAR] = with_w(tsp_vec3_scale(forward, -1), at_eye + ends[index + 1]);
    for (size_t i = 0; i < COUNT_OF(slice.planes); i++) {
        slice.planes[i].w +=
            SAMPLE_MARGIN_TEXELS / (block->cascades[index].w * block->cascade_ends.w);
    }
    return slice;
}

void tspi_draw_shadows(tsp_renderer *renderer, const pass_state *pass) {
    const GladGLContext *gl = renderer->gl;
    if (!renderer->shadow_maps) {
        make_maps(renderer);
    }
    gl->BindFramebuffer(GL_FRAMEBUFFER, renderer->shadow_framebuffer);
    gl->Viewport(0, 0, renderer->def.shadow_size, renderer->def.shadow_size);
    /* Depth clamping keeps casters that are between the sun and a map's near plane. */
    if (!is_webgl(gl)) {
        gl->Enable(GL_DEPTH_CLAMP);
    }
    for (int i = 0; i < CASCADES; i++) {
        frustum slice = view_slice(pass, i);
        gl->FramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, renderer->shadow_maps, 0,
                                    i);
        gl->Clear(GL_DEPTH_BUFFER_BIT);
        tspi_cull(renderer, pass, &slice);
        tspi_draw_runs(renderer, STAGE_SOLID, WITH_CASTER, &(draw_uniforms){.index = {i, 0}});
        /* The last map is too coarse to show a spoke, and only soft shadows average the copies. */
        bool coarse = i == CASCADES - 1 || !renderer->def.soft_shadows;
        for (int k = 0; k < (coarse ? 1 : BLURRED_COPIES); k++) {
            draw_uniforms uniforms = {.values.x = ((float)k + 0.5F) / BLURRED_COPIES - 0.5F,
                                      .index = {i, k}};
            tspi_draw_runs(renderer, STAGE_BLURRED, WITH_CASTER | (coarse ? 0 : WITH_BLURRED),
                           &uniforms);
        }
    }
    if (!is_webgl(gl)) {
        gl->Disable(GL_DEPTH_CLAMP);
    }
    bind_texture(gl, UNIT_SHADOW_MAPS, GL_TEXTURE_2D_ARRAY, renderer->shadow_maps);
}
