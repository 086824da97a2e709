/* Spin blur: the average of several copies of an item, each turned a little further.
 *
 * Each copy is depth-tested against itself and against the rest of the scene, as in a real
 * exposure. So a brake caliper shows through the spokes, and a wheel arch covers the tyre.
 *
 * A pitch is the angle between two spokes. The sweep is the angle turned in one frame. */
#include "state.h"

#include "base/scalar.h"

/* The counts are primes. Copies that are spread evenly over several pitches then also land at
 * evenly spaced offsets within a pitch, unless the number of pitches is a multiple of the count. */
static const int copy_counts[] = {3, 5, 7, 11, 17, 29};
#define MIN_WIDENED_COPIES 11
#define PIXELS_PER_COPY 2.5F

/* The sweeps, in pitches, at which the blur spans one whole pitch, and the whole turn. */
#define SWEEP_FOR_A_PITCH 0.4F
#define SWEEP_FOR_A_TURN 0.5F

/* Spokes seem to run backwards once they turn half a pitch a frame (the wagon-wheel effect). A blur
 * over just that sweep keeps 2/π of their contrast, but a blur over whole pitches keeps none. So
 * the blur widens to one pitch before that speed. It then grows a pitch at a time to the whole
 * turn, which also averages out any marks on the wheel. */
float tspi_blur_width(float sweep, int spokes, bool *widened) {
    float pitch = (float)TSP_TAU / (float)spokes;
    float ramp = sweep / pitch / SWEEP_FOR_A_PITCH;
    if (!(ramp >= 1)) {
        return sweep + pitch * (1 - SWEEP_FOR_A_PITCH) * ramp * ramp;
    }
    float growth = clamp(
        (sweep / pitch - SWEEP_FOR_A_PITCH) / (SWEEP_FOR_A_TURN - SWEEP_FOR_A_PITCH) + 1e-4F, 0, 1);
    int pitches = 1 + (int)(growth * (float)(spokes - 1));
    /* Avoid multiples of the counts that a widened blur may use. */
    while (pitches % 11 == 0 || pitches % 17 == 0 || pitches % 29 == 0) {
        pitches--;
    }
    *widened = true;
    return pitch * (float)pitches;
}

float tspi_blur_length(const pass_state *pass, const instance *item, sphere bound) {
    float radius = radius_in_pixels(pass, bound);
    /* However far it turns, a wheel of a pixel or two shows no spokes. */
    return radius * fminf(item->axle.w, radius / 4);
}

/* Grows the screen rectangle from `low` to `high`, in pixels, to cover a sphere. */
static void include_sphere(const pass_state *pass, sphere bound, float low[2], float high[2]) {
    tsp_rect view = {0, 0, (float)pass->box.width, (float)pass->box.height};
    for (int i = 0; i < 8; i++) {
        tsp_vec3 side = tsp_v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
        float at[2];
        if (!tsp_eye_project(&pass->eye, view,
                             tsp_vec3_add_scaled(bound.centre, side, bound.radius), &at[0],
                             &at[1])) {
            low[0] = low[1] = 0;
            high[0] = view.width;
            high[1] = view.height;
            return;
        }
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = fminf(low[axis], fmaxf(at[axis] - 1, 0));
            high[axis] = fmaxf(high[axis], fminf(at[axis] + 1, axis ? view.height : view.width));
        }
    }
}

/* Returns how many copies the longest blur needs, or 0 if nothing is blurred. Sets `box` to the
 * pixels that the blurred items cover. */
static int plan_blur(const tsp_renderer *renderer, const pass_state *pass, pixel_box *box) {
    float wanted = 0;
    float low[2] = {TSP_MAX_PICTURE_SIDE, TSP_MAX_PICTURE_SIDE};
    float high[2] = {0, 0};
    for (size_t r = 0; r < renderer->runs.count; r++) {
        const run *items = &renderer->runs.items[r];
        for (size_t i = items->first;
             items->stage == STAGE_BLURRED && i < items->first + items->count; i++) {
            const instance *item = &renderer->visible.items[i];
            sphere bound = renderer->cull_infos.items[renderer->visible_indices.items[i]].bound;
            wanted = fmaxf(wanted, tspi_blur_length(pass, item, bound) / PIXELS_PER_COPY);
            wanted = fmaxf(wanted, item->widened ? MIN_WIDENED_COPIES : 1);
            include_sphere(pass, bound, low, high);
        }
    }
    if (high[0] <= low[0] || high[1] <= low[1]) {
        return 0;
    }
    int bottom = (int)ceilf(high[1]);
    *box = (pixel_box){pass->box.x + (int)low[0], pass->box.y + pass->box.height - bottom,
                       (int)ceilf(high[0]) - (int)low[0], bottom - (int)low[1]};
    size_t at = 0;
    while (at + 1 < COUNT_OF(copy_counts) && (float)copy_counts[at] < wanted &&
           copy_counts[at + 1] <= renderer->def.blur_copies) {
        at++;
    }
    return copy_counts[at];
}

/* The places of the scene's MSAA samples in a pixel. */
typedef struct sample_pattern {
    int count;
    float positions[16][2];
} sample_pattern;

static sample_pattern read_sample_pattern(const tsp_renderer *renderer) {
    sample_pattern pattern = {renderer->def.samples, {{0.5F, 0.5F}}};
    if (pattern.count > 1 && is_webgl(renderer->gl)) {
        /* WebGL does not tell, so this is the standard pattern of four. */
        return (sample_pattern){
            4, {{0.375F, 0.125F}, {0.875F, 0.375F}, {0.125F, 0.625F}, {0.625F, 0.875F}}};
    }
    for (int i = 0; pattern.count > 1 && i < pattern.count; i++) {
        renderer->gl->GetMultisamplefv(GL_SAMPLE_POSITION, (GLuint)i, pattern.positions[i]);
    }
    return pattern;
}

static void set_depth_range(const GladGLContext *gl, double from, double to) {
    if (is_webgl(gl)) {
        gl->DepthRangef((float)from, (float)to);
    } else {
        gl->DepthRange(from, to);
    }
}

/* Adds the copies into the blur layer. */
static void sum_copies(tsp_renderer *renderer, unsigned features, int copies,
                       const sample_pattern *pattern) {
    const GladGLContext *gl = renderer->gl;
    gl->DepthMask(GL_TRUE);
    gl->ClearColor(0, 0, 0, 0);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    gl->BlendFunc(GL_ONE, GL_ONE);
    for (int k = 0; k < copies; k++) {
        /* Each copy is shifted to one MSAA sample's position, which antialiases the sum. */
        int sample = k % pattern->count;
        const float *position = pattern->positions[sample];
        float weight = 1 / (float)copies;
        draw_uniforms uniforms = {
            {((float)k + 0.5F) * weight - 0.5F, weight, 0.5F - position[0], 0.5F - position[1]},
            {features & WITH_MULTISAMPLED ? sample : 0, k}};
        /* Each copy gets a nearer depth range than the last, so the depth buffer needs no clearing.
         */
        set_depth_range(gl, 1 - (k + 1.0) / copies, 1 - (double)k / copies);
        tspi_draw_depth(renderer, STAGE_BLURRED, WITH_BLURRED, &uniforms);
        gl->DepthFunc(GL_EQUAL);
        tspi_draw_runs(renderer, STAGE_BLURRED, features, &uniforms);
        gl->DepthFunc(GL_LEQUAL);
    }
    set_depth_range(gl, 0, 1);
    gl->BlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

void tspi_draw_blurred(tsp_renderer *renderer, const pass_state *pass) {
    const GladGLContext *gl = renderer->gl;
    pixel_box box;
    int copies = plan_blur(renderer, pass, &box);
    if (!copies) {
        return;
    }
    sample_pattern pattern = read_sample_pattern(renderer);
    gl->Scissor(box.x, box.y, box.width, box.height);
    unsigned features = pass->lighting | WITH_BLURRED | tspi_begin_reading_depth(pass->target);
    if (tspi_bind_blur(pass->target)) {
        sum_copies(renderer, features, copies, &pattern);
    }
    tspi_bind_scene(pass->target);
    tspi_end_reading_depth(pass->target);
    gl->Disable(GL_DEPTH_TEST);
    bind_texture(gl, UNIT_PICTURE, GL_TEXTURE_2D, pass->target->blur.color);
    tspi_draw_quads(renderer, SHADER_LAYER, 0, (float4){0}, 1);
    bind_texture(gl, UNIT_PICTURE, GL_TEXTURE_2D, 0);
    gl->Enable(GL_DEPTH_TEST);
    gl->Scissor(pass->box.x, pass->box.y, pass->box.width, pass->box.height);
    /* Write their depth too, so that they hide the smoke behind them. */
    tspi_draw_depth(renderer, STAGE_BLURRED, 0, NULL);
}
