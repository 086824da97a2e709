#include "subject.h"

#include "common/sample.h"

#include <truespin/node.h>

enum {
    KEY_COUNT = 25
};

/* Creates a walk cycle: one stride of 1.3 m in 1.1 s along a circle. Root motion carries the person
 * on from one stride to the next. */
static tsp_clip *make_walk(const tsp_rig *rig) {
    /* Each bone swings about its X by mean + amplitude · sin(2π(t + phase)). The same bone on the
     * right side is half a cycle later. */
    static const struct {
        int32_t bone;
        float mean, amplitude, phase;
    } swings[] = {{TSP_DOLL_THIGH, -0.12F, 0.42F, 0},
                  {TSP_DOLL_SHIN, 0.45F, 0.42F, -0.2F},
                  {TSP_DOLL_UPPER_ARM, 0, 0.4F, 0.5F},
                  {TSP_DOLL_FOREARM, -0.5F, 0.25F, 0.45F}};
    const float radius = 2.5F;
    float times[KEY_COUNT];
    tsp_vec3 path[KEY_COUNT];
    tsp_quat turns[1 + 2 * COUNT_OF(swings)][KEY_COUNT];
    tsp_channel channels[1 + COUNT_OF(turns)] = {
        {TSP_DOLL_HIPS, TSP_CHANNEL_POSITION, TSP_KEYS_LINEAR, KEY_COUNT, times, (float *)path}};
    for (int key = 0; key < KEY_COUNT; key++) {
        float t = (float)key / (KEY_COUNT - 1);
        float heading = t * 1.3F / radius;
        times[key] = 1.1F * t;
        path[key] =
            AT(radius * (1 - cosf(heading)),
               TSP_DOLL_HIP_HEIGHT - 0.02 + 0.02 * cos(2 * TSP_TAU * t), radius * sinf(heading));
        turns[0][key] = tsp_quat_about(AT(0, 1, 0), heading);
    }
    channels[1] = (tsp_channel){TSP_DOLL_HIPS, TSP_CHANNEL_ROTATION, TSP_KEYS_LINEAR, KEY_COUNT,
                                times,         (float *)turns[0]};
    for (size_t i = 0; i < 2 * COUNT_OF(swings); i++) {
        int right = (int)(i % 2);
        int32_t bone = swings[i / 2].bone + right * TSP_DOLL_RIGHT_SIDE;
        for (int key = 0; key < KEY_COUNT; key++) {
            float t = (float)key / (KEY_COUNT - 1) + swings[i / 2].phase + 0.5F * (float)right;
            float angle = swings[i / 2].mean + swings[i / 2].amplitude * sinf((float)TSP_TAU * t);
            turns[1 + i][key] = tsp_quat_mul(tsp_rig_contents(rig)->bones[bone].rest.rotation,
                                             tsp_quat_about(AT(1, 0, 0), angle));
        }
        channels[2 + i] = channels[1];
        channels[2 + i].bone = bone;
        channels[2 + i].values = (float *)turns[1 + i];
    }
    tsp_clip *clip = NULL;
    tsp_error error;
    app_require(
        tsp_clip_create(rig, &(tsp_clip_def){"walk", channels, COUNT_OF(channels)}, &clip, &error),
        &error);
    return clip;
}

static void make_person(subject *s, tsp_node_id parent) {
    app_require(tsp_doll_person(s->renderer, NULL, 0xe8a020, &s->person), NULL);
    s->walk = make_walk(s->person.rig);
    s->clips = (const tsp_clip *const *)&s->walk;
    s->clip_count = 1;
    app_require(tsp_doll_skeleton(s->scene, s->person.rig, TSP_DOLL_HIPS, parent,
                                  tsp_pose_identity(), &s->skeleton),
                NULL);
}

/* Loads a rigged model, uploads its meshes, and creates its skeleton, scaled to stand on
 * `parent`. */
static void load_file(subject *s, const char *path, tsp_node_id parent) {
    tsp_model_def def = app_model_def(true);
    tsp_error error;
    app_require(tsp_rigged_model_load(path, &def, &s->file, &error), &error);
    const tsp_model *model = s->file->model;
    s->clips = s->file->clips;
    s->clip_count = s->file->clip_count;
    app_require(tsp_model_look_create(s->renderer, NULL, model, &s->look, &error), &error);
    tsp_bounds bounds = model->bounds;
    for (size_t i = 0; model->part_count == 0 && i < model->node_count; i++) {
        bounds = tsp_bounds_include(bounds, tsp_mat4_column(&model->nodes[i].world, 3));
    }
    float scale = 2.2F / fmaxf(tsp_vec3_length(tsp_bounds_size(bounds)), 1e-6F);
    tsp_vec3 foot = tsp_bounds_centre(bounds);
    foot.y = bounds.low.y;
    tsp_pose fitted = {tsp_vec3_scale(foot, -scale), tsp_quat_identity(), {scale, scale, scale}};
    app_require(
        tsp_doll_skeleton(s->scene, s->file->rig, TSP_NO_BONE, parent, fitted, &s->skeleton), NULL);
}

void subject_load(subject *s, const char *path, tsp_renderer *renderer, tsp_scene *scene,
                  tsp_node_id parent) {
    *s = (subject){.renderer = renderer, .scene = scene};
    if (path) {
        load_file(s, path, parent);
    } else {
        make_person(s, parent);
    }
}

void subject_destroy(subject *s) {
    tsp_skeleton_destroy(s->skeleton);
    tsp_rigged_model_destroy(s->file);
    tsp_model_look_destroy(&s->look);
    tsp_clip_destroy(s->walk);
    tsp_doll_destroy(&s->person, s->renderer);
}

void subject_draw(const subject *s, const tsp_frame *frame) {
    if (!s->file) {
        tsp_item item = tsp_item_of(s->person.mesh, TSP_PLAIN_MATERIAL);
        tsp_doll_draw(s->renderer, item, s->skeleton, 0, s->scene, frame);
        return;
    }
    for (size_t i = 0; i < s->file->model->part_count; i++) {
        const tsp_part_binding *binding = &s->file->bindings[i];
        tsp_item item = s->look.items[i];
        if (item.mesh.generation == 0) {
            continue;
        }
        if (binding->skin >= 0) {
            tsp_doll_draw(s->renderer, item, s->skeleton, (size_t)binding->skin, s->scene, frame);
        } else {
            item.matrix = tsp_skeleton_drawn_matrix(s->skeleton, binding->bone);
            item.offset = &binding->offset;
            tsp_draw(s->renderer, &item);
        }
    }
}
