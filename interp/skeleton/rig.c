/* Rigs: checking and copying their bones and skins, and sorting the bones parents first. */
#include "skeleton_data.h"

#include "base/memory.h"
#include "base/report.h"

tsp_result tspi_require_bone(tsp_error *error, const char *field, const tsp_rig *rig,
                             int32_t bone) {
    if (!rig_has_bone(rig, bone)) {
        return FAIL(error, TSP_INVALID, "%s is %d%s; the rig has bones 0 to %zu", field, (int)bone,
                    bone == TSP_NO_BONE ? ", no bone: it was not set, or its name was not found"
                                        : "",
                    rig->def.bone_count - 1);
    }
    return TSP_OK;
}

tsp_result tspi_check_and_normalize(tsp_pose *pose) {
    tsp_sample sample = tsp_sample_at(*pose);
    TRY(tsp_sample_check(&sample));
    pose->rotation = tsp_quat_normalize(pose->rotation);
    return TSP_OK;
}

tsp_rig_def tsp_default_rig_def(void) {
    return (tsp_rig_def){.stamp = STAMP(tsp_rig_def), .host = tsp_default_host()};
}

static const char *name_of(const tsp_bone *bone) {
    return bone->name ? bone->name : "";
}

static tsp_result check_counts(const tsp_rig_def *def, tsp_error *error) {
    TRY(tsp_require_host(error, &def->host));
    if (!def->bones || def->bone_count == 0 || (!def->skins && def->skin_count > 0)) {
        return FAIL(error, TSP_INVALID, "a rig needs at least one bone, and an array of any skins");
    }
    if (def->bone_count > TSP_MAX_BONES || def->skin_count > TSP_MAX_SKINS) {
        return FAIL(error, TSP_LIMIT, "the rig has %zu bones and %zu skins; the most are %d and %d",
                    def->bone_count, def->skin_count, TSP_MAX_BONES, TSP_MAX_SKINS);
    }
    for (size_t i = 0; i < def->skin_count; i++) {
        const tsp_skin *skin = &def->skins[i];
        if (skin->joint_count > TSP_MAX_BONES) {
            return FAIL(error, TSP_LIMIT, "skin %zu has %zu joints; the most is %d", i,
                        skin->joint_count, TSP_MAX_BONES);
        }
        if (!skin->bones && skin->joint_count > 0) {
            return FAIL(error, TSP_INVALID, "skin %zu has joints, but no array of their bones", i);
        }
    }
    return TSP_OK;
}

static bool allocate_arrays(tsp_rig *rig, const tsp_rig_def *def) {
    size_t name_bytes = 0;
    for (size_t i = 0; i < def->bone_count; i++) {
        name_bytes += strlen(name_of(&def->bones[i])) + 1;
    }
    for (size_t i = 0; i < def->skin_count; i++) {
        rig->joint_count += def->skins[i].joint_count;
    }
    const tsp_host *host = &def->host;
    rig->def.bones = rig->bones = tsp_allocate(host, def->bone_count, sizeof(tsp_bone));
    rig->def.skins = rig->skins = tsp_allocate(host, def->skin_count, sizeof(tsp_skin));
    rig->order = tsp_allocate(host, def->bone_count, sizeof(int32_t));
    rig->ranks = tsp_allocate(host, def->bone_count, sizeof(int32_t));
    rig->rest = tsp_allocate(host, def->bone_count, sizeof(tsp_mat4));
    rig->joints = tsp_allocate(host, rig->joint_count, sizeof(int32_t));
    rig->binds = tsp_allocate(host, rig->joint_count, sizeof(tsp_mat4));
    rig->names = tsp_allocate(host, name_bytes, 1);
    return rig->bones && rig->skins && rig->order && rig->ranks && rig->rest && rig->joints &&
           rig->binds && rig->names;
}

static tsp_result copy_bones(tsp_rig *rig, const tsp_bone *bones) {
    char *name = rig->names;
    for (size_t i = 0; i < rig->def.bone_count; i++) {
        tsp_bone *bone = &rig->bones[i];
        size_t size = strlen(name_of(&bones[i])) + 1;
        *bone = bones[i];
        bone->name = memcpy(name, name_of(&bones[i]), size);
        name += size;
        if (bone->parent != TSP_NO_BONE && !rig_has_bone(rig, bone->parent)) {
            return REFUSE(TSP_INVALID, "bone %zu (\"%s\"): its parent, %d, is not in the rig", i,
                          bone->name, (int)bone->parent);
        }
        TRY_ABOUT(tspi_check_and_normalize(&bone->rest),
                  "bone %zu (\"%s\"): its rest pose cannot be used", i, bone->name);
    }
    return TSP_OK;
}

/* Sorts the bones parents first, and refuses a loop. For each bone it climbs through the ancestors
 * that are not sorted yet, and then appends them from the top down. */
static tsp_result sort_bones(tsp_rig *rig) {
    enum {
        WAITING = -1,
        CLIMBED = -2
    };
    int32_t count = (int32_t)rig->def.bone_count;
    for (int32_t i = 0; i < count; i++) {
        rig->ranks[i] = WAITING;
    }
    int32_t sorted = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t top = i;
        int32_t end = sorted;
        for (; top != TSP_NO_BONE && rig->ranks[top] == WAITING; top = rig->bones[top].parent) {
            rig->ranks[top] = CLIMBED;
            end++;
        }
        if (top != TSP_NO_BONE && rig->ranks[top] == CLIMBED) {
            return REFUSE(TSP_INVALID, "bone %d (\"%s\") is in a loop: it is its own ancestor",
                          (int)top, rig->bones[top].name);
        }
        for (int32_t bone = i, rank = end; rank > sorted; bone = rig->bones[bone].parent) {
            rig->ranks[bone] = --rank;
            rig->order[rank] = bone;
        }
        sorted = end;
    }
    return TSP_OK;
}

/* Computes each bone's rest matrix in the skeleton's frame. */
static void compute_rest_matrices(tsp_rig *rig) {
    for (size_t rank = 0; rank < rig->def.bone_count; rank++) {
        int32_t bone = rig->order[rank];
        tsp_mat4 above = tsp_rig_rest_matrix(rig, rig->bones[bone].parent);
        tsp_mat4 local = tsp_pose_matrix(rig->bones[bone].rest);
        rig->rest[bone] = tsp_mat4_mul(&above, &local);
    }
}

/* Copies one joint of a skin to index `index` of the rig's arrays. Without a bind matrix it takes
 * the inverse of the bone's rest matrix. */
static tsp_result copy_joint(tsp_rig *rig, const tsp_skin *skin, size_t joint, size_t index) {
    int32_t bone = rig->joints[index] = skin->bones[joint];
    TRY(tspi_require_bone(NULL, "its bone", rig, bone));
    if (skin->binds) {
        rig->binds[index] = skin->binds[joint];
    } else if (!tsp_mat4_invert(&rig->rest[bone], &rig->binds[index])) {
        return REFUSE(TSP_INVALID, "its bone is flat at rest, so it needs a bind matrix");
    }
    for (int column = 0; column < 4; column++) {
        TRY(tspi_require_vector(NULL, "its bind", tsp_mat4_column(&rig->binds[index], column)));
    }
    return TSP_OK;
}

static tsp_result copy_skins(tsp_rig *rig, const tsp_skin *skins) {
    size_t index = 0;
    for (size_t i = 0; i < rig->def.skin_count; i++) {
        rig->skins[i] = (tsp_skin){skins[i].joint_count, &rig->joints[index], &rig->binds[index]};
        for (size_t joint = 0; joint < skins[i].joint_count; joint++) {
            TRY_ABOUT(copy_joint(rig, &skins[i], joint, index++), "skin %zu, joint %zu", i, joint);
        }
    }
    return TSP_OK;
}

static tsp_result fill_rig(tsp_rig *rig, const tsp_rig_def *def) {
    if (!allocate_arrays(rig, def)) {
        return FAIL_NO_MEMORY(NULL);
    }
    TRY(copy_bones(rig, def->bones));
    TRY(sort_bones(rig));
    compute_rest_matrices(rig);
    return copy_skins(rig, def->skins);
}

tsp_result tsp_rig_create(const tsp_rig_def *def, tsp_rig **rig, tsp_error *error) {
    TRY(REQUIRE_STAMP(error, def, rig_def));
    TRY(check_counts(def, error));
    tsp_rig *made = tsp_allocate(&def->host, 1, sizeof *made);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->def = *def;
    made->simd = tsp_simd_resolve(def->host.simd);
    tsp_result result = pass_on(fill_rig(made, def), error);
    if (result != TSP_OK) {
        tsp_rig_destroy(made);
        return result;
    }
    *rig = made;
    return TSP_OK;
}

void tsp_rig_destroy(tsp_rig *rig) {
    if (!rig) {
        return;
    }
    tsp_host host = rig->def.host;
    void *parts[] = {rig->bones,  rig->skins, rig->order, rig->ranks, rig->rest,
                     rig->joints, rig->binds, rig->names, rig};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        tsp_release(&host, parts[i]);
    }
}

const tsp_rig_def *tsp_rig_contents(const tsp_rig *rig) {
    return &rig->def;
}

int32_t tsp_rig_find_bone(const tsp_rig *rig, const char *name) {
    for (size_t i = 0; i < rig->def.bone_count; i++) {
        if (strcmp(rig->bones[i].name, name) == 0) {
            return (int32_t)i;
        }
    }
    return TSP_NO_BONE;
}

tsp_mat4 tsp_rig_rest_matrix(const tsp_rig *rig, int32_t bone) {
    return rig_has_bone(rig, bone) ? rig->rest[bone] : tsp_mat4_identity();
}
