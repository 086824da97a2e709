/* Animation clips: checking and copying their keys, and sampling them. */
#include "skeleton_data.h"

#include "base/glm.h"
#include "base/memory.h"
#include "base/report.h"

/* The keys, a spare float for key_value() to read, and the name follow the channels in the same
 * allocation. */
struct tsp_clip {
    tsp_host host;
    tsp_clip_def def;
    size_t bone_count;
    double seconds;
    tsp_channel channels[];
};

/* The number of floats in one value of a channel. */
static size_t width_of(const tsp_channel *channel) {
    return channel->part == TSP_CHANNEL_ROTATION ? 4 : 3;
}

static size_t floats_per_key(const tsp_channel *channel) {
    return width_of(channel) * (channel->mode == TSP_KEYS_CUBIC ? 3 : 1);
}

/* Where a key's value is in the channel's floats. `side` is 0 for the value itself, and −1 or 1 for
 * a cubic key's incoming or outgoing tangent. */
static size_t value_index(const tsp_channel *channel, size_t key, int side) {
    size_t item = channel->mode == TSP_KEYS_CUBIC ? 3 * key + (size_t)(1 + side) : key;
    return item * width_of(channel);
}

/* Reads four floats. For a position or a scale, the fourth is meaningless. */
static inline vec4s key_value(const tsp_channel *channel, size_t key, int side) {
    vec4s value;
    memcpy(value.raw, &channel->values[value_index(channel, key, side)], sizeof value.raw);
    return value;
}

static tsp_result check_key(const tsp_channel *channel, size_t key) {
    float earliest = key > 0 ? channel->times[key - 1] : -TSP_MAX_VALUE;
    TRY(tsp_require_range(NULL, "its time", channel->times[key], earliest, TSP_MAX_VALUE));
    const float *values = &channel->values[key * floats_per_key(channel)];
    for (size_t i = 0; i < floats_per_key(channel); i++) {
        TRY(tsp_require_range(NULL, "its value", values[i], -TSP_MAX_VALUE, TSP_MAX_VALUE));
    }
    if (width_of(channel) == 4 && glms_vec4_norm2(key_value(channel, key, 0)) == 0) {
        return REFUSE(TSP_INVALID, "its rotation has no length");
    }
    return TSP_OK;
}

static tsp_result check_channel(const tsp_rig *rig, const tsp_channel *channel) {
    TRY(tspi_require_bone(NULL, "bone", rig, channel->bone));
    TRY(tsp_require_range(NULL, "part", channel->part, TSP_CHANNEL_POSITION, TSP_CHANNEL_SCALE));
    TRY(tsp_require_range(NULL, "mode", channel->mode, TSP_KEYS_LINEAR, TSP_KEYS_CUBIC));
    if (channel->key_count == 0 || !channel->times || !channel->values) {
        return REFUSE(TSP_INVALID, "it has no keys");
    }
    for (size_t key = 0; key < channel->key_count; key++) {
        TRY_ABOUT(check_key(channel, key), "key %zu", key);
    }
    return TSP_OK;
}

static float *copy_floats(float **cursor, const float *from, size_t count) {
    float *copy = memcpy(*cursor, from, count * sizeof(float));
    *cursor += count;
    return copy;
}

tsp_result tsp_clip_create(const tsp_rig *rig, const tsp_clip_def *def, tsp_clip **clip,
                           tsp_error *error) {
    const char *name = def->name ? def->name : "";
    if (!def->channels && def->channel_count > 0) {
        return FAIL(error, TSP_INVALID, "clip \"%s\" has no array of its channels", name);
    }
    double keys = 0;
    for (size_t i = 0; i < def->channel_count; i++) {
        keys += (double)def->channels[i].key_count;
    }
    if (keys > TSP_MAX_CLIP_KEYS) {
        return FAIL(error, TSP_LIMIT, "clip \"%s\" has %.0f keys; the most is %d", name, keys,
                    TSP_MAX_CLIP_KEYS);
    }
    size_t size = sizeof(tsp_clip) + sizeof(float) + strlen(name) + 1;
    for (size_t i = 0; i < def->channel_count; i++) {
        const tsp_channel *channel = &def->channels[i];
        tsp_result result = check_channel(rig, channel);
        if (result != TSP_OK) {
            return FAIL(error, result, "clip \"%s\", channel %zu: %s", name, i,
                        tsp_last_error()->message);
        }
        size +=
            sizeof *channel + channel->key_count * (1 + floats_per_key(channel)) * sizeof(float);
    }
    tsp_clip *made = tsp_allocate(&rig->def.host, 1, size);
    if (!made) {
        return FAIL_NO_MEMORY(error);
    }
    made->host = rig->def.host;
    made->bone_count = rig->def.bone_count;
    float *cursor = (float *)&made->channels[def->channel_count];
    for (size_t i = 0; i < def->channel_count; i++) {
        tsp_channel *channel = &made->channels[i];
        *channel = def->channels[i];
        size_t count = channel->key_count;
        channel->times = copy_floats(&cursor, channel->times, count);
        float *values = copy_floats(&cursor, channel->values, count * floats_per_key(channel));
        channel->values = values;
        for (size_t key = 0; width_of(channel) == 4 && key < count; key++) {
            vec4s unit = glms_vec4_normalize(key_value(channel, key, 0));
            memcpy(&values[value_index(channel, key, 0)], unit.raw, sizeof unit.raw);
        }
        made->seconds = fmax(made->seconds, channel->times[count - 1]);
    }
    made->def = (tsp_clip_def){memcpy(cursor + 1, name, strlen(name) + 1), made->channels,
                               def->channel_count};
    *clip = made;
    return TSP_OK;
}

void tsp_clip_destroy(tsp_clip *clip) {
    if (clip) {
        tsp_release(&clip->host, clip);
    }
}

const tsp_clip_def *tsp_clip_contents(const tsp_clip *clip) {
    return &clip->def;
}

double tsp_clip_seconds(const tsp_clip *clip) {
    return clip->seconds;
}

size_t tspi_clip_bone_count(const tsp_clip *clip) {
    return clip->bone_count;
}

/* Neighbouring keys are mostly within 5°, where a normalised lerp is within 0.0002° of slerp. Using
 * it there also avoids cglm's slerp, which is wrong for nearly parallel quaternions. */
static inline vec4s slerp(vec4s from, vec4s to, float fraction) {
    float cosine = glms_vec4_dot(from, to);
    to = glms_vec4_scale(to, copysignf(1, cosine));
    if (fabsf(cosine) > 0.999F) {
        to = glms_vec4_lerp(from, to, fraction);
    } else {
        glm_quat_slerp(from.raw, to.raw, fraction, to.raw);
    }
    return glms_vec4_normalize(to);
}

tsp_quat tspi_slerp(tsp_quat from, tsp_quat to, float fraction) {
    vec4s q = slerp((vec4s){{from.x, from.y, from.z, from.w}}, (vec4s){{to.x, to.y, to.z, to.w}},
                    fraction);
    return (tsp_quat){q.raw[0], q.raw[1], q.raw[2], q.raw[3]};
}

/* The last key at or before `time`, or else the first key, by binary search. */
static size_t key_before(const tsp_channel *channel, float time) {
    size_t key = 0;
    for (size_t span = channel->key_count; span > 1; span -= span / 2) {
        key += channel->times[key + span / 2] <= time ? span / 2 : 0;
    }
    return key;
}

/* Evaluates a channel. A rotation comes out normalised. */
static vec4s value_at(const tsp_channel *channel, float time) {
    size_t key = key_before(channel, time);
    vec4s from = key_value(channel, key, 0);
    bool between = key + 1 < channel->key_count && time > channel->times[key];
    if (!between || channel->mode == TSP_KEYS_STEP) {
        return from;
    }
    vec4s to = key_value(channel, key + 1, 0);
    float span = channel->times[key + 1] - channel->times[key];
    float s = (time - channel->times[key]) / span;
    bool is_rotation = channel->part == TSP_CHANNEL_ROTATION;
    if (channel->mode == TSP_KEYS_LINEAR) {
        return is_rotation ? slerp(from, to, s) : glms_vec4_lerp(from, to, s);
    }
    vec4s leaving = key_value(channel, key, 1);
    vec4s arriving = key_value(channel, key + 1, -1);
    for (int i = 0; i < 4; i++) {
        to.raw[i] =
            glm_hermite(s, from.raw[i], leaving.raw[i] * span, arriving.raw[i] * span, to.raw[i]);
    }
    if (is_rotation) {
        glm_quat_normalize(to.raw);
    }
    return to;
}

static void sample_channel(const tsp_channel *channel, double time, tsp_pose *pose) {
    vec4s value = value_at(channel, (float)time);
    if (channel->part == TSP_CHANNEL_ROTATION) {
        memcpy(&pose->rotation, value.raw, sizeof pose->rotation);
    } else {
        memcpy(channel->part == TSP_CHANNEL_SCALE ? &pose->scale : &pose->position, value.raw,
               sizeof(tsp_vec3));
    }
}

void tsp_clip_sample(const tsp_clip *clip, double time, tsp_pose *poses) {
    for (size_t i = 0; i < clip->def.channel_count; i++) {
        sample_channel(&clip->channels[i], time, &poses[clip->channels[i].bone]);
    }
}

void tspi_clip_sample_bone(const tsp_clip *clip, double time, int32_t bone, tsp_pose *pose) {
    for (size_t i = 0; i < clip->def.channel_count; i++) {
        if (clip->channels[i].bone == bone) {
            sample_channel(&clip->channels[i], time, pose);
        }
    }
}
