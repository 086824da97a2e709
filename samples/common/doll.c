#include "doll.h"

#include "sample.h"
#include "sketch.h"

#include <truespin/node.h>

#include "base/scalar.h"

#include <stdlib.h>

enum {
    WHITE = 0xf2f0ea,
    BLACK = 0x1d1f24,
    RED = 0xd8362a,
    MOST_VERTICES = 16384
};

/* A mesh being modelled around a rig at rest. */
typedef struct tailor {
    sketch s;
    tsp_rig *rig;
    tsp_vertex_skin *skins;
    size_t sewn; /* the vertices that have their bones */
} tailor;

static tailor tailor_for(const tsp_bone *bones, size_t count) {
    int32_t joints[PERSON_BONES];
    for (size_t i = 0; i < count; i++) {
        joints[i] = (int32_t)i;
    }
    tailor t = {sketch_on(sketch_builder()), NULL, sample_allocate(MOST_VERTICES, sizeof *t.skins),
                0};
    tsp_error error;
    tsp_rig_def def = {app_host(), bones, count, &(tsp_skin){count, joints, NULL}, 1};
    app_require(tsp_rig_create(&def, &t.rig, &error), &error);
    return t;
}

static tsp_mesh mesh_so_far(const tailor *t) {
    tsp_mesh mesh;
    tsp_error error;
    app_require(tsp_builder_mesh(t->s.builder, &mesh, &error), &error);
    app_require(mesh.vertex_count <= MOST_VERTICES ? TSP_OK : TSP_LIMIT, NULL);
    return mesh;
}

/* Starts shapes in a bone's frame. */
static sketch on_bone(const tailor *t, int32_t bone) {
    return (sketch){t->s.builder, tsp_rig_rest_matrix(t->rig, bone)};
}

/* Gives the new vertices to a straight row of `count` bones of that length. Between the middles of
 * two bones a vertex follows both. */
static void sew(tailor *t, int32_t first, int count, float length) {
    tsp_mesh mesh = mesh_so_far(t);
    const tsp_mat4 *bind = &tsp_rig_contents(t->rig)->skins[0].binds[first];
    for (; t->sewn < mesh.vertex_count; t->sewn++) {
        float along = tsp_mat4_point(bind, mesh.positions[t->sewn]).y / length - 0.5F;
        along = clamp(along, 0, (float)count - 1);
        float part = along - floorf(along);
        t->skins[t->sewn] = (tsp_vertex_skin){
            {(uint16_t)(first + (int)along), (uint16_t)(first + (int)ceilf(along))},
            {1 - part, part}};
    }
}

static doll finish(tailor *t, tsp_renderer *renderer) {
    tsp_mesh mesh = mesh_so_far(t);
    mesh.skins = t->skins;
    doll made = {.rig = t->rig};
    tsp_error error;
    app_require(tsp_mesh_create(renderer, &mesh, &made.mesh, &error), &error);
    tsp_builder_destroy(t->s.builder);
    free(t->skins);
    return made;
}

static tsp_bone bone_at(const char *name, int32_t parent, tsp_vec3 position, double pitch) {
    return (tsp_bone){name, parent,
                      tsp_pose_make(position, tsp_quat_about(AT(1, 0, 0), (float)pitch))};
}

/* Fills in the bones that follow `first` in a straight row, down to `last`. */
static void extend(tsp_bone *bones, int32_t first, int32_t last, float length) {
    for (int32_t i = first + 1; i <= last; i++) {
        bones[i] = bone_at(bones[first].name, i - 1, AT(0, length, 0), 0);
    }
}

/* A strip along such a row, in enough pieces to bend. */
static void add_strip(tailor *t, int32_t first, int count, float length, unsigned rgb, double width,
                      double thickness) {
    for (int i = 0; i < 2 * count; i++) {
        sketch_box(on_bone(t, first), rgb, AT(0, (i + 0.5) * length / 2, 0),
                   AT(width, length / 2, thickness));
    }
    sew(t, first, count, length);
}

static void add_limb(tailor *t, int32_t bone, unsigned rgb, float length, float radius) {
    tsp_builder_capsule(sketch_pen(on_bone(t, bone), rgb, AT(0, length / 2, 0)), radius, length,
                        12);
    sew(t, bone, 1, 1);
}

static void add_pad(tailor *t, int32_t bone, unsigned rgb, tsp_vec3 middle, tsp_vec3 size) {
    sketch_pad(on_bone(t, bone), rgb, middle, size);
    sew(t, bone, 1, 1);
}

doll doll_person(tsp_renderer *renderer, unsigned suit_rgb) {
    static const char *const names[2][RIGHT_SIDE] = {
        {"left-arm", "left-forearm", "left-hand", "left-thigh", "left-shin", "left-foot"},
        {"right-arm", "right-forearm", "right-hand", "right-thigh", "right-shin", "right-foot"}};
    const float upper_arm = 0.29F;
    const float forearm = 0.27F;
    const float leg = 0.43F;
    const float scarf = 0.13F;
    tsp_bone bones[PERSON_BONES] = {[HIPS] = bone_at("hips", TSP_NO_BONE, AT(0, HIP_HEIGHT, 0), 0),
                                    [SPINE] = bone_at("spine", HIPS, AT(0, 0.07, 0), 0),
                                    [HEAD] = bone_at("head", SPINE, AT(0, 0.48, 0), 0),
                                    [SCARF] = bone_at("scarf", SPINE, AT(0, 0.47, -0.08), -2.3)};
    extend(bones, SCARF, SCARF_END, scarf);
    for (int side = 0; side < 2; side++) {
        int32_t at = side * RIGHT_SIDE;
        const char *const *name = names[side];
        bones[at + UPPER_ARM] = bone_at(name[0], SPINE, AT(side ? -0.22 : 0.22, 0.39, 0), TSP_PI);
        bones[at + FOREARM] = bone_at(name[1], at + UPPER_ARM, AT(0, upper_arm, 0), 0);
        bones[at + HAND] = bone_at(name[2], at + FOREARM, AT(0, forearm, 0), 0);
        bones[at + THIGH] = bone_at(name[3], HIPS, AT(side ? -0.09 : 0.09, -0.02, 0), TSP_PI);
        bones[at + SHIN] = bone_at(name[4], at + THIGH, AT(0, leg, 0), 0);
        bones[at + FOOT] = bone_at(name[5], at + SHIN, AT(0, leg, 0), -TSP_PI / 2);
    }
    tailor t = tailor_for(bones, PERSON_BONES);
    add_pad(&t, HIPS, BLACK, AT(0, 0.02, 0), AT(0.33, 0.17, 0.21));
    add_pad(&t, SPINE, suit_rgb, AT(0, 0.22, 0), AT(0.36, 0.46, 0.22));
    add_pad(&t, SPINE, WHITE, AT(0, 0.3, 0), AT(0.365, 0.06, 0.225));
    add_pad(&t, SPINE, RED, AT(0, 0.47, 0), AT(0.17, 0.06, 0.17));
    tsp_builder_sphere(sketch_pen(on_bone(&t, HEAD), WHITE, AT(0, 0.13, 0)), 0.135F, 16);
    add_pad(&t, HEAD, BLACK, AT(0, 0.145, 0.075), AT(0.19, 0.075, 0.13));
    add_strip(&t, SCARF, SCARF_END - SCARF, scarf, RED, 0.09, 0.012);
    for (int32_t at = 0; at <= RIGHT_SIDE; at += RIGHT_SIDE) {
        add_limb(&t, at + UPPER_ARM, suit_rgb, upper_arm, 0.052F);
        add_limb(&t, at + FOREARM, suit_rgb, forearm - 0.03F, 0.044F);
        add_pad(&t, at + HAND, WHITE, AT(0, 0.05, 0), AT(0.06, 0.11, 0.09));
        add_limb(&t, at + THIGH, suit_rgb, leg, 0.075F);
        add_limb(&t, at + SHIN, suit_rgb, leg - 0.04F, 0.058F);
        add_pad(&t, at + FOOT, BLACK, AT(0, 0.06, -0.025), AT(0.1, 0.26, 0.09));
    }
    return finish(&t, renderer);
}

doll doll_antenna(tsp_renderer *renderer) {
    const float length = 1.0F / ANTENNA_END;
    tsp_bone bones[ANTENNA_END + 1] = {bone_at("antenna", TSP_NO_BONE, AT(0, 0, 0), 0)};
    extend(bones, 0, ANTENNA_END, length);
    tailor t = tailor_for(bones, COUNT_OF(bones));
    sketch_rod(t.s, BLACK, AT(0, -0.02, 0), AT(0, 0.05, 0), 0.022);
    sketch_slab(t.s, RED, AT(0.004, 0, 0), POINTS(AT(0, 1, 0), AT(0, 0.88, 0), AT(0, 0.94, -0.2)));
    add_strip(&t, 0, ANTENNA_END, length, BLACK, 0.014, 0.014);
    return finish(&t, renderer);
}

doll doll_flap(tsp_renderer *renderer) {
    const float length = 1.0F / FLAP_END;
    tsp_bone bones[FLAP_END + 1] = {bone_at("flap", TSP_NO_BONE, AT(0, 0, 0), TSP_PI)};
    extend(bones, 0, FLAP_END, length);
    tailor t = tailor_for(bones, COUNT_OF(bones));
    sketch_box(t.s, WHITE, AT(0, -0.9, 0), AT(0.8, 0.1, 0.06));
    add_strip(&t, 0, FLAP_END, length, BLACK, 1, 0.04);
    return finish(&t, renderer);
}

void doll_destroy(doll *d, tsp_renderer *renderer) {
    if (d->rig) {
        tsp_mesh_destroy(renderer, d->mesh);
        tsp_rig_destroy(d->rig);
    }
}

tsp_skeleton *doll_skeleton(tsp_scene *scene, const tsp_rig *rig, tsp_node_id parent,
                            tsp_pose pose) {
    tsp_skeleton_def def = tsp_default_skeleton_def();
    def.rig = rig;
    app_require(tsp_node_create(scene, parent, pose, &def.node), NULL);
    tsp_skeleton *skeleton = NULL;
    tsp_error error;
    app_require(tsp_skeleton_create(scene, &def, &skeleton, &error), &error);
    return skeleton;
}

void doll_draw(tsp_renderer *renderer, tsp_item item, const tsp_skeleton *skeleton, size_t skin,
               const tsp_scene *scene, const tsp_frame *frame) {
    item.joints = tsp_skeleton_skin_matrices(skeleton, skin);
    item.joint_count = tsp_rig_contents(tsp_skeleton_rig(skeleton))->skins[skin].joint_count;
    if (tsp_item_follow(&item, scene, frame, tsp_skeleton_node(skeleton))) {
        tsp_draw(renderer, &item);
    }
}
