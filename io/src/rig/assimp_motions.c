/* The animations that Assimp has read. */
#include "motion.h"

#include "base/report.h"

#include <string.h>

/* What Assimp means by a rate of 0. */
#define USUAL_TICKS_A_SECOND 25

static bool add_channel(motions *all, motion *into, const struct aiNodeAnim *from, int32_t node,
                        tsp_channel_part part, double rate) {
    bool turns = part == TSP_CHANNEL_ROTATION;
    bool scales = part == TSP_CHANNEL_SCALE;
    size_t count = turns    ? from->mNumRotationKeys
                   : scales ? from->mNumScalingKeys
                            : from->mNumPositionKeys;
    size_t width = turns ? 4 : 3;
    float *times;
    if (count == 0) {
        return true;
    }
    if (!TAKE(&all->memory, times, count * (1 + width))) {
        return false;
    }
    float *values = times + count;
    for (size_t i = 0; i < count; i++) {
        if (turns) {
            struct aiQuaternion q = from->mRotationKeys[i].mValue;
            times[i] = (float)(from->mRotationKeys[i].mTime / rate);
            memcpy(&values[4 * i], &(tsp_quat){q.x, q.y, q.z, q.w}, sizeof(tsp_quat));
        } else {
            const struct aiVectorKey *key =
                scales ? &from->mScalingKeys[i] : &from->mPositionKeys[i];
            times[i] = (float)(key->mTime / rate);
            memcpy(&values[3 * i], &key->mValue, sizeof(tsp_vec3));
        }
    }
    if (scales) {
        all->hints[node].scale = tsp_v3(values[0], values[1], values[2]);
    }
    into->channels[into->channel_count++] =
        (tsp_channel){node, part, TSP_KEYS_LINEAR, count, times, values};
    return true;
}

static bool read_animation(motions *all, const struct aiAnimation *from, motion *into) {
    double rate = from->mTicksPerSecond > 0 ? from->mTicksPerSecond : USUAL_TICKS_A_SECOND;
    into->name = from->mName.data;
    all->morphs |= from->mNumMorphMeshChannels > 0;
    bool whole = TAKE(&all->memory, into->channels, 3 * (size_t)from->mNumChannels);
    for (unsigned i = 0; whole && i < from->mNumChannels; i++) {
        const struct aiNodeAnim *channel = from->mChannels[i];
        int32_t node = tsp_model_find_node(&all->store->model, channel->mNodeName.data);
        for (int part = 0; whole && node >= 0 && part <= TSP_CHANNEL_SCALE; part++) {
            whole = add_channel(all, into, channel, node, (tsp_channel_part)part, rate);
        }
    }
    return whole;
}

tsp_result tspi_read_assimp_motions(motions *into, tsp_error *error) {
    const struct aiScene *scene = into->store->scene;
    into->count = scene->mNumAnimations;
    bool whole = TAKE(&into->memory, into->items, into->count);
    for (size_t i = 0; whole && i < into->count; i++) {
        whole = read_animation(into, scene->mAnimations[i], &into->items[i]);
    }
    return whole ? TSP_OK : FAIL_NO_MEMORY(error);
}
