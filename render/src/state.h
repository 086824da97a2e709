/* The renderer's private state, and the functions that its files share. */
#ifndef RENDER_STATE_H
#define RENDER_STATE_H

#include <truespin/draw.h>

#include "base/memory.h"
#include "base/report.h"
#include "colors.h"
#include "window_state.h"

/* The number of cascaded shadow maps. */
#define CASCADES 3
/* The size of the hash table of batches. */
#define BATCH_BUCKETS 16384

/* The joints in one row of the joint texture. mesh.glsl has the same number. */
#define JOINTS_PER_ROW 512

/* A growing array. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `more` items in a LIST. On failure it records the frame's error, and is false. */
#define RESERVE_MORE(renderer, list, more)                                                         \
    ((more) <= (list).capacity - (list).count ||                                                   \
     tspi_grow_list(renderer, &(list).items, &(list).capacity, (list).count, more,                 \
                    sizeof((list).items[0])))

/* Keeps the first failure of a frame for tsp_renderer_end_frame(). */
#define REFUSE_DRAW(renderer, result, ...)                                                         \
    tsp_error_write(first_error(renderer), result, __VA_ARGS__)

typedef struct float4 {
    float x, y, z, w;
} float4;

/* The first three rows of an affine matrix. */
typedef struct affine {
    float4 rows[3];
} affine;

typedef struct sphere {
    tsp_vec3 centre;
    float radius;
} sphere;

/* --- Resources --- */

/* The first field of each item in a slot_pool. Its generation is odd while the item exists. */
typedef struct slot {
    uint32_t generation, next_free;
} slot;

/* An array whose freed slots are reused. */
typedef struct slot_pool {
    char *items;
    size_t count, capacity, item_size;
    uint32_t first_free; /* an index plus 1, or 0 */
} slot_pool;

typedef struct gpu_mesh {
    slot slot;
    GLuint array, buffers[2]; /* the vertices, and the indices */
    size_t triangles;
    size_t joints; /* how many joints its vertices use; 0 if rigid */
    bool colored;
    sphere bound;
} gpu_mesh;

typedef struct gpu_texture {
    uint64_t hash;
    GLuint name;
    size_t users; /* the materials that share it */
} gpu_texture;

typedef struct gpu_material {
    slot slot;
    float4 surface[3]; /* the uniform `surface` of mesh.glsl */
    GLuint texture;
    tsp_alpha_mode alpha_mode;
    bool double_sided;
} gpu_material;

/* A framebuffer and its textures. */
typedef struct layer {
    GLuint framebuffer, color, depth;
    bool renderbuffers; /* instead of textures: WebGL has no multisampled ones */
} layer;

typedef enum picture_state {
    PICTURE_BEGUN, /* being drawn */
    PICTURE_SHOWN, /* complete, but only in the window's back buffer */
    PICTURE_KEPT   /* complete, in `finished` */
} picture_state;

struct tsp_target {
    tsp_renderer *renderer;
    tsp_target *next;
    tsp_extent extent;
    float resolution; /* the fraction of its width and height that passes draw into */
    layer scene;      /* multisampled */
    layer resolved;   /* a copy for shaders to read, if the scene is in renderbuffers */
    layer finished;   /* resolved, with the overlay */
    layer blur;       /* the sum of the spin blur's copies; made at first use */
    layer data;       /* motion, depth and id; made at first use */
    uint64_t scene_frame, data_frame; /* the frames in which those were last cleared */
    picture_state picture;
    bool has_data;
    tsp_eye eye; /* of the last pass */
    tsp_rect viewport;
};

/* The size that passes draw at. Under full resolution they use only the lower left part of the
 * scene's layer, which is then stretched over the picture. */
static inline tsp_extent drawn_extent(const tsp_target *target) {
    float share = target->resolution;
    return (tsp_extent){(int)ceilf(share * (float)target->extent.width),
                        (int)ceilf(share * (float)target->extent.height),
                        share * target->extent.scale};
}

/* --- Programs --- */

typedef enum shader {
    SHADER_MESH,
    SHADER_SKY,
    SHADER_SPRITE,
    SHADER_SKID,
    SHADER_LINE,
    SHADER_LAYER,
    SHADER_ENCODE,
    SHADER_OVERLAY
} shader;

/* Each is a #define in the shaders. llvmpipe runs both sides of a branch, so whatever a draw does
 * not need is compiled out. */
enum {
    WITH_LIT = 1 << 0,
    WITH_DATA = 1 << 1,
    WITH_CASTER = 1 << 2,
    WITH_TEXTURED = 1 << 3,
    WITH_MASKED = 1 << 4,
    WITH_SKINNED = 1 << 5,
    WITH_BLURRED = 1 << 6,
    WITH_MULTISAMPLED = 1 << 7,
    WITH_SHADOWS = 1 << 8,
    WITH_SOFT_SHADOWS = 1 << 9,
    WITH_LIGHTS = 1 << 10,
    WITH_CLOUDS = 1 << 11,
    WITH_STARS = 1 << 12
};

/* Texture units, named as the shaders name their samplers. */
enum {
    UNIT_PICTURE,
    UNIT_SHADOW_MAPS,
    UNIT_JOINTS,
    UNIT_SCENE_DEPTH,
    UNIT_NOISE
};

/* Vertex attributes of mesh.glsl. */
enum {
    ATTRIBUTE_COLOR = 3,
    ATTRIBUTE_JOINTS,
    ATTRIBUTE_WEIGHTS,
    ATTRIBUTE_INSTANCE,
    ATTRIBUTE_TAGS = 15
};

/* A shader, compiled with a set of WITH_ features. */
typedef struct program {
    shader shader;
    unsigned features;
    GLuint name;                /* 0 if it did not compile */
    GLint surface, copy, index; /* the locations of those uniforms */
} program;

/* The struct `Light` of common.glsl. */
typedef struct gpu_light {
    float4 place, aim, color;
} gpu_light;

/* The uniform block `Pass` of common.glsl; the two must have the same layout. */
typedef struct pass_block {
    tsp_mat4 to_clip, previous_to_clip, clip_to_ray, to_sun_space;
    float4 cascades[CASCADES], cascade_ends;
    float4 eye, eye_right, eye_up, eye_forward;
    float4 to_sun, sun, zenith, horizon, from_above, from_below, viewport;
    gpu_light lights[TSP_MAX_LIGHTS];
} pass_block;

/* --- The queue --- */

/* The per-instance vertex attributes of mesh.glsl, from location 6 on. */
typedef struct instance {
    affine matrix;
    tsp_color tint;
    float4 axle, pivot;
    affine previous;
    uint32_t id, first_joint, previous_first_joint;
    uint32_t widened; /* whether its blur spans whole gaps between spokes; not read by the shader */
} instance;

/* The part of an instance that culling needs, kept apart so that it stays in the cache. */
typedef struct cull_info {
    sphere bound;
    float min_radius; /* pixels; it is culled if it would be smaller */
    uint32_t next;    /* the next instance of its batch, plus 1; or 0 */
} cull_info;

/* How an instance is drawn, in the order of drawing. */
typedef enum stage {
    STAGE_SOLID,   /* opaque or masked */
    STAGE_BLURRED, /* with spin blur */
    STAGE_GLASS,   /* a material with TSP_ALPHA_BLEND */
    STAGE_GHOST    /* made translucent by its tint */
} stage;

/* What instances must have in common to share a draw call. */
typedef struct batch_key {
    tsp_mesh_id mesh;
    tsp_material_id material;
    uint8_t stage, mirrored, skinned, casts_shadow;
} batch_key;

/* A linked list of the queued instances that have one key. */
typedef struct batch {
    batch_key key;
    uint32_t first, last;    /* instances, plus 1 */
    uint32_t next_in_bucket; /* a batch, plus 1 */
} batch;

/* The visible instances of a batch, contiguous in the instance buffer: one draw call. */
typedef struct run {
    batch_key key;
    stage stage; /* the key's, but solid where a blur would not show */
    uint32_t first, count;
    float depth; /* of its furthest instance if it is glass; otherwise −∞ */
} run;

/* The attributes of a sprite, a segment of skid mark, a line or an overlay shape. Each one's shader
 * says what they mean. */
typedef struct quad {
    float4 a, b, c, d;
} quad;

typedef LIST(quad) quad_list;

/* An index to be sorted by a key. */
typedef struct sort_item {
    float key;
    uint32_t index;
} sort_item;

/* --- A pass --- */

typedef struct frustum {
    float4 planes[6]; /* unit normals, inwards: four sides, near and far */
} frustum;

typedef struct pixel_box {
    int x, y, width, height; /* from the bottom left, as OpenGL has it */
} pixel_box;

/* What is worked out once at the start of a pass. */
typedef struct pass_state {
    tsp_target *target;
    pixel_box box;
    tsp_eye eye;
    tsp_mat4 eye_to_world, clip_to_eye;
    frustum frustum;
    unsigned lighting; /* WITH_LIT, and the features for this pass's shadows and lights */
    bool spin_blur;
    pass_block block;
} pass_state;

/* The uniforms that change between draws of one mesh: `copy` and `index` of mesh.glsl. */
typedef struct draw_uniforms {
    float4 values;
    GLint index[2];
} draw_uniforms;

struct tsp_renderer {
    tsp_renderer_def def; /* the font paths are our own copies */
    tsp_window *window;
    const GladGLContext *gl;
    tsp_error error;
    tsp_render_stats stats;
    uint64_t frame;

    slot_pool meshes, materials;
    gpu_material plain;
    LIST(gpu_texture) textures;
    LIST(program) programs;
    tsp_target *screen, *targets;
    struct glyph_cache *glyphs;

    /* What has been queued. `instances` and `cull_infos` are parallel arrays. */
    LIST(instance) instances;
    LIST(cull_info) cull_infos;
    LIST(batch) batches;
    uint32_t buckets[BATCH_BUCKETS];
    LIST(affine) joints;
    LIST(gpu_light) lights;
    quad_list sprites, skids, lines, overlay;

    /* Scratch arrays, refilled by each pass. */
    LIST(run) runs;
    LIST(instance) visible;
    LIST(uint32_t) visible_indices;
    LIST(sort_item) order, sort_scratch;
    quad_list sorted;

    GLuint pass_buffer, instance_buffer, joint_texture, quad_buffer, quad_array;
    GLuint noise, shadow_maps, shadow_framebuffer;
    size_t max_joints;
};

/* Where to write a failure: the frame's error if this is its first, and otherwise NULL. */
static inline tsp_error *first_error(tsp_renderer *renderer) {
    return renderer->error.result == TSP_OK ? &renderer->error : NULL;
}

static inline float4 with_w(tsp_vec3 v, float w) {
    return (float4){v.x, v.y, v.z, w};
}

static inline tsp_vec3 xyz(float4 v) {
    return tsp_v3(v.x, v.y, v.z);
}

static inline float4 rgb_with(tsp_color color, float w) {
    return (float4){color.r, color.g, color.b, w};
}

/* OpenGL takes an offset into a buffer as a pointer. */
static inline const void *buffer_offset(size_t bytes) {
    return (const void *)bytes; /* NOLINT(performance-no-int-to-ptr) */
}

static inline void bind_texture(const GladGLContext *gl, int unit, GLenum kind, GLuint name) {
    gl->ActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    gl->BindTexture(kind, name);
}

/* Turns the conversion of sRGB framebuffers to and from linear light on or off. In WebGL it is
 * always on. */
static inline void convert_srgb(const GladGLContext *gl, bool on) {
    if (!is_webgl(gl)) {
        (on ? gl->Enable : gl->Disable)(GL_FRAMEBUFFER_SRGB);
    }
}

/* Makes the bound 2D texture one that is read texel by texel. */
static inline void set_unfiltered(const GladGLContext *gl) {
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

/* How far a sphere extends past a plane on its inner side; negative if it is wholly outside. */
static inline float extent_inside(float4 plane, sphere bound) {
    return tsp_vec3_dot(xyz(plane), bound.centre) + plane.w + bound.radius;
}

static inline bool in_frustum(const frustum *view, sphere bound) {
    for (size_t i = 0; i < COUNT_OF(view->planes); i++) {
        if (extent_inside(view->planes[i], bound) < 0) {
            return false;
        }
    }
    return true;
}

/* A point's distance along the camera's axis. */
static inline float depth_of(const pass_state *pass, tsp_vec3 point) {
    return tsp_vec3_dot(tsp_vec3_sub(point, xyz(pass->block.eye)), xyz(pass->block.eye_forward));
}

/* A sphere's projected radius, in pixels. */
static inline float radius_in_pixels(const pass_state *pass, sphere bound) {
    const float *lens = pass->eye.projection.m;
    /* The W of clip space: the depth, or 1 for an orthographic lens. */
    float w = lens[15] - lens[11] * fabsf(depth_of(pass, bound.centre));
    return bound.radius * fabsf(lens[5]) / fmaxf(w, 1e-3F) * (float)pass->box.height / 2;
}

/* renderer.c */
/* Grows a LIST; call it through RESERVE_MORE. */
bool tspi_grow_list(tsp_renderer *renderer, void *items_address, size_t *capacity, size_t count,
                    size_t more, size_t item_size);
/* Makes the context current, and returns its functions. */
const GladGLContext *tspi_make_current(tsp_renderer *renderer);
/* Fails if OpenGL has recorded an error since the last call. */
tsp_result tspi_check_gl(tsp_renderer *renderer, const char *doing, tsp_error *error);
/* Sorts the renderer's `order` by ascending key. */
void tspi_sort_order(tsp_renderer *renderer);

/* resources.c. The first two return NULL for a stale id. */
const gpu_mesh *tspi_find_mesh(const tsp_renderer *renderer, tsp_mesh_id id);
const gpu_material *tspi_find_material(const tsp_renderer *renderer, tsp_material_id id);
void tspi_resources_init(tsp_renderer *renderer);
void tspi_resources_free(tsp_renderer *renderer);

/* target.c */
void tspi_target_resize(tsp_target *target, tsp_extent extent);
/* Binds the scene layer. The first call in a frame also clears it, and returns true. */
bool tspi_bind_scene(tsp_target *target);
/* These return false if the layer cannot be made. The second clears the scissor box. */
bool tspi_bind_blur(tsp_target *target);
bool tspi_bind_data(tsp_target *target);
/* Returns a layer whose textures hold these buffers of the scene layer, which must be bound. */
const layer *tspi_readable_scene(const tsp_target *target, GLbitfield buffers);
/* Lets shaders read the depth of the scene layer, which must be bound, instead of testing against
 * it. Returns the shader features that reading it needs. */
unsigned tspi_begin_reading_depth(const tsp_target *target);
/* Undoes that. The scene layer must be bound. */
void tspi_end_reading_depth(const tsp_target *target);

/* compose.c */
/* Completes the window's picture, and hands it to the display if there is one. */
void tspi_show(tsp_target *screen);
/* Makes sure that `finished` holds the picture, or returns false if it is not complete. */
bool tspi_finish_picture(tsp_target *target);

/* programs.c: makes a program current, compiling it at first use. NULL if that fails. */
const program *tspi_use_program(tsp_renderer *renderer, shader kind, unsigned features);

/* runs.c */
/* Culls the queue, and fills `runs` and the instance buffer. If `slice` is NULL it keeps what the
 * camera sees; otherwise it keeps what casts a shadow into that slice of the view. */
void tspi_cull(tsp_renderer *renderer, const pass_state *pass, const frustum *slice);
void tspi_draw_runs(tsp_renderer *renderer, stage which, unsigned features,
                    const draw_uniforms *uniforms);
/* The same, into the depth buffer alone. */
void tspi_draw_depth(tsp_renderer *renderer, stage which, unsigned features,
                     const draw_uniforms *uniforms);

/* shadows.c */
void tspi_fit_cascades(const tsp_renderer *renderer, pass_state *pass, float distance);
void tspi_draw_shadows(tsp_renderer *renderer, const pass_state *pass);

/* blur.c */
/* The angle that the blur spans, for an item that turned by `sweep` in this frame. */
float tspi_blur_width(float sweep, int spokes, bool *widened);
/* The length of the blur at an instance's edge, in pixels. */
float tspi_blur_length(const pass_state *pass, const instance *item, sphere bound);
void tspi_draw_blurred(tsp_renderer *renderer, const pass_state *pass);

/* quads.c */
void tspi_quads_init(tsp_renderer *renderer);
/* Appends a quad to a list. `what` names it in the error if it is not finite. */
void tspi_queue_quad(tsp_renderer *renderer, quad_list *quads, quad shape, const char *what);
void tspi_upload_quads(tsp_renderer *renderer, const quad_list *quads);
/* Draws `count` of the uploaded quads. Give 1 for a shader that covers the whole viewport. */
void tspi_draw_quads(tsp_renderer *renderer, shader kind, unsigned features, float4 values,
                     size_t count);
void tspi_draw_sprites(tsp_renderer *renderer, const pass_state *pass);
void tspi_draw_skids(tsp_renderer *renderer);
void tspi_draw_lines(tsp_renderer *renderer);

/* overlay.c and text.c */
typedef enum overlay_kind {
    OVERLAY_ROUNDED,
    OVERLAY_GLYPH,
    OVERLAY_ARC,
    OVERLAY_TRIANGLE,
    OVERLAY_IMAGE
} overlay_kind;
/* Stores `color` in the shape's `d`, and queues the shape. Its lengths are pixels. */
void tspi_overlay_add(tsp_renderer *renderer, quad shape, tsp_color color);
void tspi_draw_overlay(tsp_renderer *renderer);
GLuint tspi_glyph_atlas(const tsp_renderer *renderer);
void tspi_glyphs_begin_frame(tsp_renderer *renderer);
void tspi_glyphs_free(tsp_renderer *renderer);

#endif
