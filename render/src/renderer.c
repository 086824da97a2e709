/* Creates and destroys a renderer, and begins and ends its frames. */
#include "state.h"

#include <string.h>

tsp_renderer_def tsp_default_renderer_def(void) {
    return (tsp_renderer_def){
        .stamp = STAMP(tsp_renderer_def),
        .host = tsp_default_host(),
        .samples = 4,
        .shadow_size = 2048,
        .blur_copies = 29,
        .soft_shadows = true,
        .instancing = true,
        .fonts = {"built-in DejaVuSans", "built-in DejaVuSans-Bold", "built-in DejaVuSansMono"}};
}

const GladGLContext *tspi_make_current(tsp_renderer *renderer) {
    tsp_window_make_current(renderer->window);
    return renderer->gl;
}

tsp_result tspi_check_gl(tsp_renderer *renderer, const char *doing, tsp_error *error) {
    GLenum code = renderer->gl->GetError();
    if (code == GL_OUT_OF_MEMORY) {
        return FAIL(error, TSP_NO_MEMORY, "the graphics device ran out of memory %s", doing);
    }
    return code ? FAIL(error, TSP_UNAVAILABLE, "OpenGL gave error 0x%x %s", code, doing) : TSP_OK;
}

bool tspi_grow_list(tsp_renderer *renderer, void *items_address, size_t *capacity, size_t count,
                    size_t more, size_t item_size) {
    if (more > TSP_MAX_QUEUED || count + more > TSP_MAX_QUEUED) {
        REFUSE_DRAW(renderer, TSP_LIMIT, "more than %d things of one kind are queued",
                    TSP_MAX_QUEUED);
        return false;
    }
    if (!tsp_grow(&renderer->def.host, items_address, capacity, count + more, item_size)) {
        REFUSE_DRAW(renderer, TSP_NO_MEMORY, "out of memory");
        return false;
    }
    /* RESERVE_MORE calls this only when a list is full, so the capacity must enforce the limit. */
    *capacity = *capacity < TSP_MAX_QUEUED ? *capacity : TSP_MAX_QUEUED;
    return true;
}

/* One byte of the sort key, whose bits are changed so that floats order as unsigned integers do. */
static unsigned key_byte(sort_item item, int shift) {
    uint32_t bits = 0;
    memcpy(&bits, &item.key, sizeof bits);
    return (bits >> 31 ? ~bits : bits | 0x80000000U) >> shift & 0xff;
}

/* A radix sort: unlike qsort(), it is stable and allocates nothing. */
void tspi_sort_order(tsp_renderer *renderer) {
    size_t count = renderer->order.count;
    if (count < 2 || !RESERVE_MORE(renderer, renderer->sort_scratch, count)) {
        return;
    }
    sort_item *arrays[] = {renderer->order.items, renderer->sort_scratch.items};
    for (int byte = 0; byte < 4; byte++) {
        const sort_item *from = arrays[byte % 2];
        uint32_t starts[257] = {0};
        for (size_t i = 0; i < count; i++) {
            starts[key_byte(from[i], 8 * byte) + 1]++;
        }
        for (int i = 1; i < 256; i++) {
            starts[i] += starts[i - 1];
        }
        for (size_t i = 0; i < count; i++) {
            arrays[1 - byte % 2][starts[key_byte(from[i], 8 * byte)]++] = from[i];
        }
    }
}

static void make_buffers(tsp_renderer *renderer) {
    const GladGLContext *gl = renderer->gl;
    gl->GenBuffers(1, &renderer->pass_buffer);
    gl->GenBuffers(1, &renderer->instance_buffer);
    gl->GenFramebuffers(1, &renderer->shadow_framebuffer);
    gl->GenTextures(1, &renderer->joint_texture);
    bind_texture(gl, UNIT_JOINTS, GL_TEXTURE_2D, renderer->joint_texture);
    set_unfiltered(gl);
    /* Every shader declares this block, so WebGL wants it even in a frame that has no pass. */
    gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, renderer->pass_buffer);
    gl->BufferData(GL_UNIFORM_BUFFER, sizeof(pass_block), NULL, GL_STREAM_DRAW);

    GLint limit = 0;
    gl->GetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    renderer->max_joints = (size_t)limit * JOINTS_PER_ROW;
    gl->GetIntegerv(is_webgl(gl) ? GL_MAX_SAMPLES : GL_MAX_DEPTH_TEXTURE_SAMPLES, &limit);
    renderer->def.samples = limit < renderer->def.samples ? limit : renderer->def.samples;
}

static tsp_result init_renderer(tsp_renderer *renderer, const tsp_renderer_def *def,
                                tsp_error *error) {
    tspi_make_current(renderer);
    tspi_resources_init(renderer);
    make_buffers(renderer);
    tspi_quads_init(renderer);
    for (int font = 0; font < TSP_FONT_COUNT; font++) {
        renderer->def.fonts[font] =
            tsp_copy_text(&def->host, def->fonts[font] ? def->fonts[font] : "");
        if (!renderer->def.fonts[font]) {
            return FAIL_NO_MEMORY(error);
        }
    }
    return tsp_target_create(renderer, renderer->window->extent, &renderer->screen, error);
}

tsp_result tsp_renderer_create(tsp_window *window, const tsp_renderer_def *def,
                               tsp_renderer **renderer, tsp_error *error) {
    tsp_renderer_def settings = def ? *def : tsp_default_renderer_def();
    TRY(REQUIRE_STAMP(error, &settings, renderer_def));
    TRY(tsp_require_host(error, &settings.host));
    TRY(tsp_require_range(error, "samples", settings.samples, 1, 16));
    TRY(tsp_require_count(error, "shadow_size", settings.shadow_size, 64, TSP_MAX_PICTURE_SIDE));
    TRY(tsp_require_range(error, "blur_copies", settings.blur_copies, 11, 29));
    tsp_renderer *made = tsp_allocate(&settings.host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->def = settings;
    memset(made->def.fonts, 0, sizeof made->def.fonts);
    made->window = window;
    made->gl = &window->gl;
    made->frame = 1;
    tsp_result result = init_renderer(made, &settings, error);
    if (result != TSP_OK) {
        tsp_renderer_destroy(made);
        return result;
    }
    *renderer = made;
    return TSP_OK;
}

void tsp_renderer_destroy(tsp_renderer *renderer) {
    if (!renderer) {
        return;
    }
    const GladGLContext *gl = tspi_make_current(renderer);
    while (renderer->targets) {
        tsp_target_destroy(renderer->targets);
    }
    tspi_resources_free(renderer);
    tspi_glyphs_free(renderer);
    gl->UseProgram(0);
    for (size_t i = 0; i < renderer->programs.count; i++) {
        gl->DeleteProgram(renderer->programs.items[i].name);
    }
    GLuint buffers[] = {renderer->pass_buffer, renderer->instance_buffer, renderer->quad_buffer};
    GLuint textures[] = {renderer->joint_texture, renderer->noise, renderer->shadow_maps};
    gl->DeleteBuffers(COUNT_OF(buffers), buffers);
    gl->DeleteTextures(COUNT_OF(textures), textures);
    gl->DeleteVertexArrays(1, &renderer->quad_array);
    gl->DeleteFramebuffers(1, &renderer->shadow_framebuffer);

    tsp_host host = renderer->def.host;
    void *arrays[] = {
        renderer->programs.items,        renderer->instances.items, renderer->cull_infos.items,
        renderer->batches.items,         renderer->joints.items,    renderer->lights.items,
        renderer->sprites.items,         renderer->skids.items,     renderer->lines.items,
        renderer->overlay.items,         renderer->runs.items,      renderer->visible.items,
        renderer->visible_indices.items, renderer->order.items,     renderer->sort_scratch.items,
        renderer->sorted.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        tsp_release(&host, arrays[i]);
    }
    for (int font = 0; font < TSP_FONT_COUNT; font++) {
        tsp_release(&host, (char *)renderer->def.fonts[font]);
    }
    tsp_release(&host, renderer);
}

void tsp_renderer_clear_queue(tsp_renderer *renderer) {
    renderer->instances.count = renderer->cull_infos.count = renderer->batches.count = 0;
    renderer->joints.count = renderer->lights.count = 0;
    renderer->sprites.count = renderer->skids.count = renderer->lines.count = 0;
    memset(renderer->buckets, 0, sizeof renderer->buckets);
}

void tsp_renderer_begin_frame(tsp_renderer *renderer) {
    tspi_make_current(renderer);
    renderer->frame++;
    renderer->error.result = TSP_OK;
    renderer->stats = (tsp_render_stats){0};
    renderer->overlay.count = 0;
    renderer->screen->picture = PICTURE_BEGUN;
    tsp_renderer_clear_queue(renderer);
    tspi_glyphs_begin_frame(renderer);
    tspi_target_resize(renderer->screen, renderer->window->extent);
}

tsp_result tsp_renderer_end_frame(tsp_renderer *renderer, tsp_error *error) {
    tspi_show(renderer->screen);
    /* In a browser this would wait for the GPU's process, and the console shows errors anyway. */
    if (!is_webgl(renderer->gl)) {
        tspi_check_gl(renderer, "in this frame", first_error(renderer));
    }
    const tsp_error *first = &renderer->error;
    return first->result == TSP_OK ? TSP_OK : FAIL(error, first->result, "%s", first->message);
}

tsp_render_stats tsp_renderer_stats(const tsp_renderer *renderer) {
    return renderer->stats;
}
