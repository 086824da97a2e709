/* Culls the queued instances, and draws those that are left with one call for each batch. */
#include "state.h"

#include <string.h>

#include "base/scalar.h"

/* Pixels of blur under which an item is drawn sharp. */
#define MIN_BLUR_PIXELS 1.5F

/* Whether a sphere, swept along the sun's rays, meets a frustum. */
static bool casts_shadow_into(const frustum *slice, sphere bound, tsp_vec3 to_sun) {
    float enters = 0;
    float leaves = INFINITY;
    for (size_t i = 0; i < COUNT_OF(slice->planes); i++) {
        float inside = extent_inside(slice->planes[i], bound);
        float outwards = tsp_vec3_dot(xyz(slice->planes[i]), to_sun);
        if (outwards < 0) {
            enters = at_least(inside / outwards, enters);
        } else {
            leaves = at_most(inside / at_least(outwards, 1e-9F), leaves);
        }
    }
    return enters <= leaves;
}

/* Whether an instance survives culling. `slice` is as for tspi_cull(). */
static bool survives_culling(const pass_state *pass, const frustum *slice, const cull_info *item) {
    return (slice ? casts_shadow_into(slice, item->bound, xyz(pass->block.to_sun))
                  : in_frustum(&pass->frustum, item->bound)) &&
           (item->min_radius == 0 || radius_in_pixels(pass, item->bound) >= item->min_radius);
}

/* The batch's stage, except that an instance whose blur would not show is drawn solid. */
static stage stage_in_pass(const tsp_renderer *renderer, const pass_state *pass, const batch *group,
                           uint32_t index) {
    bool sharp = group->key.stage == STAGE_BLURRED &&
                 (!pass->spin_blur ||
                  tspi_blur_length(pass, &renderer->instances.items[index],
                                   renderer->cull_infos.items[index].bound) < MIN_BLUR_PIXELS);
    return sharp ? STAGE_SOLID : (stage)group->key.stage;
}

/* Makes a run of the batch's instances that survive culling and are in that stage. Glass is sorted
 * from far to near. */
static void gather_run(tsp_renderer *renderer, const pass_state *pass, const frustum *slice,
                       const batch *group, stage which) {
    renderer->order.count = 0;
    for (uint32_t at = group->first; at; at = renderer->cull_infos.items[at - 1].next) {
        const cull_info *item = &renderer->cull_infos.items[at - 1];
        if (survives_culling(pass, slice, item) &&
            stage_in_pass(renderer, pass, group, at - 1) == which) {
            renderer->order.items[renderer->order.count++] =
                (sort_item){-depth_of(pass, item->bound.centre), at - 1};
        }
    }
    if (!renderer->order.count) {
        return;
    }
    run made = {group->key, which, (uint32_t)renderer->visible.count,
                (uint32_t)renderer->order.count, -INFINITY};
    if (which == STAGE_GLASS) {
        tspi_sort_order(renderer);
        made.depth = -renderer->order.items[0].key;
    }
    /* A projection that flips the picture, as a mirror's does, reverses the winding. */
    if (pass->eye.projection.m[0] * pass->eye.projection.m[5] < 0) {
        made.key.mirrored = !made.key.mirrored;
    }
    renderer->runs.items[renderer->runs.count++] = made;
    for (size_t i = 0; i < renderer->order.count; i++) {
        uint32_t index = renderer->order.items[i].index;
        renderer->visible_indices.items[renderer->visible.count] = index;
        renderer->visible.items[renderer->visible.count++] = renderer->instances.items[index];
    }
}

/* Puts the runs of glass in order from far to near. The others keep their order. */
static void sort_runs(tsp_renderer *renderer) {
    size_t count = renderer->order.count = renderer->runs.count;
    if (!RESERVE_MORE(renderer, renderer->runs, count)) {
        return;
    }
    run *unsorted = memcpy(renderer->runs.items + count, renderer->runs.items, count * sizeof(run));
    for (uint32_t i = 0; i < count; i++) {
        renderer->order.items[i] = (sort_item){-unsorted[i].depth, i};
    }
    tspi_sort_order(renderer);
    for (size_t i = 0; i < count; i++) {
        renderer->runs.items[i] = unsorted[renderer->order.items[i].index];
    }
}

void tspi_cull(tsp_renderer *renderer, const pass_state *pass, const frustum *slice) {
    size_t count = renderer->instances.count;
    renderer->runs.count = renderer->visible.count = renderer->order.count = 0;
    if (!count || !RESERVE_MORE(renderer, renderer->runs, 2 * renderer->batches.count) ||
        !RESERVE_MORE(renderer, renderer->visible, count) ||
        !RESERVE_MORE(renderer, renderer->visible_indices, count) ||
        !RESERVE_MORE(renderer, renderer->order, count)) {
        return;
    }
    for (size_t i = 0; i < renderer->batches.count; i++) {
        const batch *group = &renderer->batches.items[i];
        if (slice && (!group->key.casts_shadow || group->key.stage > STAGE_BLURRED)) {
            continue;
        }
        gather_run(renderer, pass, slice, group, (stage)group->key.stage);
        if (group->key.stage == STAGE_BLURRED) {
            gather_run(renderer, pass, slice, group, STAGE_SOLID);
        }
    }
    if (!slice) {
        sort_runs(renderer);
    }
    renderer->gl->BindBuffer(GL_ARRAY_BUFFER, renderer->instance_buffer);
    renderer->gl->BufferData(GL_ARRAY_BUFFER,
                             (GLsizeiptr)(renderer->visible.count * sizeof(instance)),
                             renderer->visible.items, GL_STREAM_DRAW);
}

/* OpenGL 3.3 cannot start a draw at a given instance, so the attribute pointers are offset instead.
 */
static void draw_instances(tsp_renderer *renderer, const gpu_mesh *mesh, size_t first,
                           size_t count) {
    const GladGLContext *gl = renderer->gl;
    size_t offset = first * sizeof(instance);
    for (GLuint i = ATTRIBUTE_INSTANCE; i < ATTRIBUTE_TAGS; i++, offset += sizeof(float4)) {
        gl->VertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, sizeof(instance), buffer_offset(offset));
    }
    gl->VertexAttribIPointer(ATTRIBUTE_TAGS, 4, GL_UNSIGNED_INT, sizeof(instance),
                             buffer_offset(offset));
    gl->DrawElementsInstanced(GL_TRIANGLES, (GLsizei)(3 * mesh->triangles), GL_UNSIGNED_INT, NULL,
                              (GLsizei)count);
    renderer->stats.draw_calls++;
    renderer->stats.triangles += mesh->triangles * count;
}

static void draw_run(tsp_renderer *renderer, const run *items, unsigned features,
                     const draw_uniforms *uniforms) {
    const GladGLContext *gl = renderer->gl;
    const gpu_mesh *mesh = tspi_find_mesh(renderer, items->key.mesh);
    const gpu_material *material = tspi_find_material(renderer, items->key.material);
    if (!mesh || !material) {
        return;
    }
    features |= material->alpha_mode == TSP_ALPHA_MASK ? WITH_MASKED : 0;
    features |= material->texture && features & (WITH_LIT | WITH_MASKED) ? WITH_TEXTURED : 0;
    features |= items->key.skinned ? WITH_SKINNED : 0;
    const program *used = tspi_use_program(renderer, SHADER_MESH, features);
    if (!used) {
        return;
    }
    gl->Uniform4fv(used->surface, 3, &material->surface[0].x);
    if (uniforms) {
        gl->Uniform4fv(used->copy, 1, &uniforms->values.x);
        gl->Uniform2iv(used->index, 1, uniforms->index);
    }
    if (features & WITH_TEXTURED) {
        bind_texture(gl, UNIT_PICTURE, GL_TEXTURE_2D, material->texture);
    }
    /* A one-sided surface casts a shadow even when the sun is behind it. */
    (material->double_sided || features & WITH_CASTER ? gl->Disable : gl->Enable)(GL_CULL_FACE);
    gl->FrontFace(items->key.mirrored ? GL_CW : GL_CCW);
    gl->BindVertexArray(mesh->array);
    if (!mesh->colored) {
        gl->VertexAttrib4f(ATTRIBUTE_COLOR, 1, 1, 1, 1);
    }
    size_t at_once = renderer->def.instancing ? items->count : 1;
    for (size_t done = 0; done < items->count; done += at_once) {
        draw_instances(renderer, mesh, items->first + done, at_once);
    }
}

void tspi_draw_runs(tsp_renderer *renderer, stage which, unsigned features,
                    const draw_uniforms *uniforms) {
    renderer->gl->BindBuffer(GL_ARRAY_BUFFER, renderer->instance_buffer);
    for (size_t i = 0; i < renderer->runs.count; i++) {
        if (renderer->runs.items[i].stage == which) {
            draw_run(renderer, &renderer->runs.items[i], features, uniforms);
        }
    }
}

void tspi_draw_depth(tsp_renderer *renderer, stage which, unsigned features,
                     const draw_uniforms *uniforms) {
    const GladGLContext *gl = renderer->gl;
    gl->ColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    gl->DepthMask(GL_TRUE);
    tspi_draw_runs(renderer, which, features, uniforms);
    gl->DepthMask(GL_FALSE);
    gl->ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}
