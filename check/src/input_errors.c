/* Refuses traces that were swapped or lack their parents: their faults are not the engine's. */
#include "observation.h"

#define LONGEST_FRAME 0.045 /* s; a longer one is more likely a tick */
#define SWAPPED_RATIO 1.4   /* the frames' length over the ticks', if they are swapped */
#define SWAPPED_LEAD 1.25   /* and the frames by which they then lead, give or take one */
#define BETTER_FIT 10       /* times, by which a parent must lower the error */
#define FRAMES_READ 16
#define FAULTS_TESTED 8

tsp_result tspi_require_ticks_first(const tsp_verdict *verdict, tsp_error *error) {
    double frame = verdict->frame_seconds;
    if (frame > LONGEST_FRAME && frame > SWAPPED_RATIO * verdict->tick_seconds &&
        fabs(verdict->delay + SWAPPED_LEAD * frame) < frame) {
        return FAIL(error, TSP_INVALID,
                    "the traces look swapped, as the frames are fewer than the ticks and %.3g s "
                    "ahead of them; give the ticks first",
                    -verdict->delay);
    }
    return TSP_OK;
}

/* The metres plus radians from a drawn pose to where its ticks would put it under `parent`. A fast
 * spin may be drawn wrongly, so only its axle counts. */
static float error_under_parent(const observation *obs, tsp_pose parent) {
    const tsp_pose *drawn = &obs->row->pose;
    tsp_pose local = tspi_linear_blend(obs->segment, obs->to, obs->fraction);
    tsp_mat4 frame = tsp_pose_matrix(parent);
    tsp_quat rotation = tsp_quat_mul(tsp_quat_normalize(parent.rotation), local.rotation);
    tsp_quat shown = tsp_quat_normalize(drawn->rotation);
    float angle = obs->segment->turned == 0
                      ? tsp_quat_angle_between(rotation, shown)
                      : tsp_vec3_distance(tsp_quat_rotate(rotation, obs->segment->axle),
                                          tsp_quat_rotate(shown, obs->segment->axle));
    return tsp_vec3_distance(tsp_mat4_point(&frame, local.position), drawn->position) + angle;
}

/* The node that, as its parent, would put `child` where it is drawn in most frames; or NONE. */
static uint32_t find_unnamed_parent(const analysis *work, uint32_t child) {
    observation observations[FRAMES_READ];
    int count = 0;
    for (int i = 0; i < FRAMES_READ; i++) {
        size_t frame = sample_index(i, work->frame_count);
        const drawn_pose *row = tspi_drawn_pose(work, child, frame);
        count += row && tspi_observe(work, row, instant_of(work, row), &observations[count]);
    }
    uint32_t best = NONE;
    float least = INFINITY;
    for (uint32_t node = 0; node < work->node_count; node++) {
        int explained = 0;
        float sum = 0;
        for (const observation *obs = observations; obs < observations + count && node != child;
             obs++) {
            const drawn_pose *above = tspi_drawn_pose(work, node, obs->row->frame);
            float alone = error_under_parent(obs, tsp_pose_identity());
            float error = above ? error_under_parent(obs, above->pose) : alone;
            explained += alone > work->def->angle && BETTER_FIT * error < alone;
            sum += error;
        }
        if (explained > FRAMES_READ / 2 && sum < least) {
            best = node;
            least = sum;
        }
    }
    return best;
}

tsp_result tspi_require_parents(const analysis *work, tsp_error *error) {
    if (work->found_count == 0) {
        return TSP_OK;
    }
    for (const keyframe *at = work->keys; at < work->keys + work->key_count; at++) {
        if (at->parent != NONE) {
            return TSP_OK;
        }
    }
    for (size_t i = 0; i < work->found_count && i < FAULTS_TESTED; i++) {
        uint32_t child = work->found[i].worst.node;
        uint32_t parent = find_unnamed_parent(work, child);
        if (parent != NONE) {
            char *const *names = work->checker->names.texts;
            return FAIL(error, TSP_INVALID, "the ticks of %s are relative to %s, %s", names[child],
                        names[parent],
                        work->def->world_ticks
                            ? "not to the world; leave out --world-ticks"
                            : "but name no parent; log it, or name its column with --columns "
                              "parent=NAME");
        }
    }
    return TSP_OK;
}
