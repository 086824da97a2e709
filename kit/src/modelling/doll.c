#include "doll_parts.h"

#include "kit.h"

#include <truespin/node.h>

enum {
    WHITE = 0xf2f0ea,
    BLACK = 0x1d1f24,
    RED = 0xd8362a,
    MAX_VERTICES = 16384
};

/* A mesh that is being modelled around a rig in its rest pose. */
typedef struct doll_builder {
    tsp_host host;
    tsp_sketch s;
    tsp_rig *rig;
    tsp_vertex_skin *skins;
    size_t skinned_count; /* vertices that have been given their bone weights */
} doll_builder;

/* Creates a rig from the bones, and an empty mesh to be skinned to all of them. */
static tsp_result begin_doll(doll_builder *model, const tsp_host *host, const tsp_bone *bones,
                             size_t count) {
    int32_t joints[TSP_DOLL_BONES];
    for (size_t i = 0; i < count; i++) {
        joints[i] = (int32_t)i;
    }
    *model = (doll_builder){.host = host ? *host : tsp_default_host(), .s = tsp_sketch_on(NULL)};
    tsp_rig_def def = tsp_default_rig_def();
    def.host = model->host;
    def.bones = bones;
    def.bone_count = count;
    def.skins = &(tsp_skin){count, joints, NULL};
    def.skin_count = 1;
    TRY(tsp_rig_create(&def, &model->rig, NULL));
    model->skins = tsp_allocate(&def.host, MAX_VERTICES, sizeof *model->skins);
    if (!model->skins || tsp_builder_create(&def.host, &model->s.builder, NULL) != TSP_OK) {
        tsp_release(&def.host, model->skins);
        tsp_rig_destroy(model->rig);
        return FAIL_NO_MEMORY(NULL);
    }
    return TSP_OK;
}

/* Returns a sketch in the frame of a bone at rest. */
static tsp_sketch on_bone(const doll_builder *model, int32_t bone) {
    return (tsp_sketch){model->s.builder, tsp_rig_rest_matrix(model->rig, bone)};
}

/* Binds the vertices added since the last call to a straight chain of `count` bones, each `length`
 * long. Between the middles of two bones, a vertex is weighted to both. */
static void skin_new_vertices(doll_builder *model, int32_t first, int count, float length) {
    tsp_mesh mesh = {0};
    tsp_builder_mesh(model->s.builder, &mesh, NULL); /* finish_doll() reports a failure */
    const tsp_mat4 *bind = &tsp_rig_contents(model->rig)->skins[0].binds[first];
    for (; model->skinned_count < mesh.vertex_count && model->skinned_count < MAX_VERTICES;
         model->skinned_count++) {
        float along = tsp_mat4_point(bind, mesh.positions[model->skinned_count]).y / length - 0.5F;
        along = clamp(along, 0, (float)count - 1);
        float weight = along - floorf(along);
        model->skins[model->skinned_count] = (tsp_vertex_skin){
            {(uint16_t)(first + (int)along), (uint16_t)(first + (int)ceilf(along))},
            {1 - weight, weight}};
    }
}

/* Uploads the skinned mesh, and frees the builder. */
static tsp_result finish_doll(doll_builder *model, tsp_renderer *renderer, tsp_doll *doll) {
    tsp_mesh mesh = {0};
    tsp_doll made = {.rig = model->rig};
    tsp_result result = tsp_builder_mesh(model->s.builder, &mesh, NULL);
    mesh.skins = model->skins;
    result = result ? result
                    : tsp_require_count(NULL, "a doll's vertices", (double)mesh.vertex_count, 1,
                                        MAX_VERTICES);
    result = result ? result : tsp_mesh_create(renderer, &mesh, &made.mesh, NULL);
    tsp_builder_destroy(model->s.builder);
    tsp_release(&model->host, model->skins);
    if (result == TSP_OK) {
        *doll = made;
    } else {
        tsp_rig_destroy(made.rig);
    }
    return result;
}

/* Returns a bone whose rest pose is rotated by `pitch` radians about X. */
static tsp_bone bone_at(const char *name, int32_t parent, tsp_vec3 position, double pitch) {
    return (tsp_bone){name, parent,
                      tsp_pose_make(position, tsp_quat_about(AT(1, 0, 0), (float)pitch))};
}

/* Fills in the bones after `first`, up to `last`, as a straight chain. */
static void extend_chain(tsp_bone *bones, int32_t first, int32_t last, float length) {
    for (int32_t i = first + 1; i <= last; i++) {
        bones[i] = bone_at(bones[first].name, i - 1, AT(0, length, 0), 0);
    }
}

/* Adds a flat strip along a chain of bones, with two segments to each bone so that it can bend. */
static void add_strip(doll_builder *model, int32_t first, int count, float length, unsigned rgb,
                      double width, double thickness) {
    for (int i = 0; i < 2 * count; i++) {
        tsp_sketch_box(on_bone(model, first), rgb, AT(0, (i + 0.5) * length / 2, 0),
                       AT(width, length / 2, thickness));
    }
    skin_new_vertices(model, first, count, length);
}

/* Adds a capsule that follows one bone. */
static void add_limb(doll_builder *model, int32_t bone, unsigned rgb, float length, float radius) {
    tsp_builder_capsule(tsp_sketch_prepare(on_bone(model, bone), rgb, AT(0, length / 2, 0)), radius,
                        length, 12);
    skin_new_vertices(model, bone, 1, 1);
}

/* Adds a rounded box that follows one bone. */
static void add_rounded_box(doll_builder *model, int32_t bone, unsigned rgb, tsp_vec3 middle,
                            tsp_vec3 size) {
    tsp_sketch_rounded_box(on_bone(model, bone), rgb, middle, size);
    skin_new_vertices(model, bone, 1, 1);
}

tsp_result tsp_doll_person(tsp_renderer *renderer, const tsp_host *host, unsigned suit_rgb,
                           tsp_doll *doll) {
    static const char *const names[2][TSP_DOLL_RIGHT_SIDE] = {
        {"left-arm", "left-forearm", "left-hand", "left-thigh", "left-shin", "left-foot"},
        {"right-arm", "right-forearm", "right-hand", "right-thigh", "right-shin", "right-foot"}};
    const float upper_arm = 0.29F;
    const float forearm = 0.27F;
    const float leg = 0.43F;
    const float scarf = 0.13F;
    tsp_bone bones[TSP_DOLL_BONES] = {
        [TSP_DOLL_HIPS] = bone_at("hips", TSP_NO_BONE, AT(0, TSP_DOLL_HIP_HEIGHT, 0), 0),
        [TSP_DOLL_SPINE] = bone_at("spine", TSP_DOLL_HIPS, AT(0, 0.07, 0), 0),
        [TSP_DOLL_HEAD] = bone_at("head", TSP_DOLL_SPINE, AT(0, 0.48, 0), 0),
        [TSP_DOLL_SCARF] = bone_at("scarf", TSP_DOLL_SPINE, AT(0, 0.47, -0.08), -2.3)};
    extend_chain(bones, TSP_DOLL_SCARF, TSP_DOLL_SCARF_END, scarf);
    for (int side = 0; side < 2; side++) {
        int32_t at = side * TSP_DOLL_RIGHT_SIDE;
        const char *const *name = names[side];
        bones[at + TSP_DOLL_UPPER_ARM] =
            bone_at(name[0], TSP_DOLL_SPINE, AT(side ? -0.22 : 0.22, 0.39, 0), TSP_PI);
        bones[at + TSP_DOLL_FOREARM] =
            bone_at(name[1], at + TSP_DOLL_UPPER_ARM, AT(0, upper_arm, 0), 0);
        bones[at + TSP_DOLL_HAND] = bone_at(name[2], at + TSP_DOLL_FOREARM, AT(0, forearm, 0), 0);
        bones[at + TSP_DOLL_THIGH] =
            bone_at(name[3], TSP_DOLL_HIPS, AT(side ? -0.09 : 0.09, -0.02, 0), TSP_PI);
        bones[at + TSP_DOLL_SHIN] = bone_at(name[4], at + TSP_DOLL_THIGH, AT(0, leg, 0), 0);
        bones[at + TSP_DOLL_FOOT] =
            bone_at(name[5], at + TSP_DOLL_SHIN, AT(0, leg, 0), -TSP_PI / 2);
    }
    doll_builder model;
    TRY(begin_doll(&model, host, bones, TSP_DOLL_BONES));
    add_rounded_box(&model, TSP_DOLL_HIPS, BLACK, AT(0, 0.02, 0), AT(0.33, 0.17, 0.21));
    add_rounded_box(&model, TSP_DOLL_SPINE, suit_rgb, AT(0, 0.22, 0), AT(0.36, 0.46, 0.22));
    add_rounded_box(&model, TSP_DOLL_SPINE, WHITE, AT(0, 0.3, 0), AT(0.365, 0.06, 0.225));
    add_rounded_box(&model, TSP_DOLL_SPINE, RED, AT(0, 0.47, 0), AT(0.17, 0.06, 0.17));
    tsp_builder_sphere(tsp_sketch_prepare(on_bone(&model, TSP_DOLL_HEAD), WHITE, AT(0, 0.13, 0)),
                       0.135F, 16);
    add_rounded_box(&model, TSP_DOLL_HEAD, BLACK, AT(0, 0.145, 0.075), AT(0.19, 0.075, 0.13));
    add_strip(&model, TSP_DOLL_SCARF, TSP_DOLL_SCARF_END - TSP_DOLL_SCARF, scarf, RED, 0.09, 0.012);
    for (int32_t at = 0; at <= TSP_DOLL_RIGHT_SIDE; at += TSP_DOLL_RIGHT_SIDE) {
        add_limb(&model, at + TSP_DOLL_UPPER_ARM, suit_rgb, upper_arm, 0.052F);
        add_limb(&model, at + TSP_DOLL_FOREARM, suit_rgb, forearm - 0.03F, 0.044F);
        add_rounded_box(&model, at + TSP_DOLL_HAND, WHITE, AT(0, 0.05, 0), AT(0.06, 0.11, 0.09));
        add_limb(&model, at + TSP_DOLL_THIGH, suit_rgb, leg, 0.075F);
        add_limb(&model, at + TSP_DOLL_SHIN, suit_rgb, leg - 0.04F, 0.058F);
        add_rounded_box(&model, at + TSP_DOLL_FOOT, BLACK, AT(0, 0.06, -0.025),
                        AT(0.1, 0.26, 0.09));
    }
    return finish_doll(&model, renderer, doll);
}

tsp_result tspi_doll_antenna(tsp_renderer *renderer, const tsp_host *host, tsp_doll *doll) {
    const float length = 1.0F / ANTENNA_END;
    tsp_bone bones[ANTENNA_END + 1] = {bone_at("antenna", TSP_NO_BONE, AT(0, 0, 0), 0)};
    extend_chain(bones, 0, ANTENNA_END, length);
    doll_builder model;
    TRY(begin_doll(&model, host, bones, COUNT_OF(bones)));
    tsp_sketch_rod(model.s, BLACK, AT(0, -0.02, 0), AT(0, 0.05, 0), 0.022);
    tsp_sketch_prism(model.s, RED, AT(0.004, 0, 0),
                     POINTS(AT(0, 1, 0), AT(0, 0.88, 0), AT(0, 0.94, -0.2)));
    add_strip(&model, 0, ANTENNA_END, length, BLACK, 0.014, 0.014);
    return finish_doll(&model, renderer, doll);
}

tsp_result tspi_doll_flap(tsp_renderer *renderer, const tsp_host *host, tsp_doll *doll) {
    const float length = 1.0F / FLAP_END;
    tsp_bone bones[FLAP_END + 1] = {bone_at("flap", TSP_NO_BONE, AT(0, 0, 0), TSP_PI)};
    extend_chain(bones, 0, FLAP_END, length);
    doll_builder model;
    TRY(begin_doll(&model, host, bones, COUNT_OF(bones)));
    tsp_sketch_box(model.s, WHITE, AT(0, -0.9, 0), AT(0.8, 0.1, 0.06));
    add_strip(&model, 0, FLAP_END, length, BLACK, 1, 0.04);
    return finish_doll(&model, renderer, doll);
}

void tsp_doll_destroy(tsp_doll *doll, tsp_renderer *renderer) {
    if (doll->rig) {
        tsp_mesh_destroy(renderer, doll->mesh);
        tsp_rig_destroy(doll->rig);
    }
}

tsp_result tsp_doll_skeleton(tsp_scene *scene, const tsp_rig *rig, int32_t root_bone,
                             tsp_node_id parent, tsp_pose pose, tsp_skeleton **skeleton) {
    tsp_skeleton_def def = tsp_default_skeleton_def();
    def.rig = rig;
    def.root_bone = root_bone;
    TRY(tsp_node_create(scene, parent, pose, &def.node));
    tsp_result result = tsp_skeleton_create(scene, &def, skeleton, NULL);
    if (result != TSP_OK) {
        tsp_node_destroy(scene, def.node);
    }
    return result;
}

void tsp_doll_draw(tsp_renderer *renderer, tsp_item item, const tsp_skeleton *skeleton, size_t skin,
                   const tsp_scene *scene, const tsp_frame *frame) {
    item.joints = tsp_skeleton_skin_matrices(skeleton, skin);
    item.joint_count = tsp_rig_contents(tsp_skeleton_rig(skeleton))->skins[skin].joint_count;
    if (tsp_item_follow(&item, scene, frame, tsp_skeleton_node(skeleton))) {
        tsp_draw(renderer, &item);
    }
}
