/* Finds nodes that keep their distance at every tick although neither is the other's parent, as a
 * car's parts do in a log that is all in world space.
 *
 * Each is paired with the nearest such node that turns less than it does, and with the one that
 * turns least. So a wheel is said to come off its car, and not the car off its wheel. */
#include "stages.h"

#define NEIGHBOURS 24      /* on each side of a node: in the rows' order, and along X */
#define LONGEST_PAIR 25.0F /* m; beyond, a steady distance is more likely a formation */
#define NEARER 0.99F       /* of the last partner's distance */
#define SAME_TURNING 1e-3F /* rad a tick */

typedef struct moving_node {
    uint32_t node;
    uint32_t parent;
    float x; /* 0 while they are sorted in the rows' order */
} moving_node;

/* Narrows a range of ticks to those between the node's first row and its last. */
static void clip_to_lifetime(const analysis *work, uint32_t node, size_t *first, size_t *last) {
    const track *of = &work->tracks[node];
    const keyframe *end = &work->keys[of->first + of->count - 1];
    *first = *first > work->keys[of->first].tick ? *first : work->keys[of->first].tick;
    *last = *last < end->tick - end->resting ? *last : end->tick - end->resting;
}

/* Whether two nodes keep their distance, tested at up to `most` of the ticks that both have. */
static bool keeps_distance(const analysis *work, uint32_t a, uint32_t b, size_t most,
                           rigid_pair *made) {
    size_t first = 0;
    size_t last = work->tick_count;
    clip_to_lifetime(work, a, &first, &last);
    clip_to_lifetime(work, b, &first, &last);
    float low = INFINITY;
    float high = 0;
    size_t count = 0;
    size_t stride = last > first ? (last - first) / most + 1 : 1;
    for (size_t tick = first; tick <= last; tick += stride) {
        const keyframe *one = tspi_key_at(work, a, tick);
        const keyframe *other = tspi_key_at(work, b, tick);
        if (segment_of(work, one)->kind == SEGMENT_SKIPPED ||
            segment_of(work, other)->kind == SEGMENT_SKIPPED) {
            continue;
        }
        tsp_vec3 at = one->sample.pose.position;
        float distance = tsp_vec3_distance(at, other->sample.pose.position);
        float noise = 4 * rounding_error(work->tick_rounding[POSITION], max_abs(at) + distance);
        low = fminf(low, distance);
        high = fmaxf(high, distance);
        if (one->parent != other->parent || distance > LONGEST_PAIR ||
            high - low > (float)work->def->distance / 2 + noise) {
            return false;
        }
        count++;
    }
    *made = (rigid_pair){b, (low + high) / 2, (high - low) / 2};
    return count >= FEWEST_TICKS;
}

/* Compares the mean turns in a tick, coarsely, and then the indices, so that no two are tied. */
static bool turns_less(const analysis *work, uint32_t a, uint32_t b) {
    float first =
        roundf(work->tracks[a].travel[ROTATION] / (float)work->tracks[a].count / SAME_TURNING);
    float second =
        roundf(work->tracks[b].travel[ROTATION] / (float)work->tracks[b].count / SAME_TURNING);
    return first != second ? first < second : a < b;
}

/* Pairs a node with one that turns less, if that beats the pairs that it has. */
static void try_pair(analysis *work, uint32_t node, uint32_t steady) {
    rigid_pair *pairs = work->tracks[node].pairs;
    rigid_pair made;
    if (!keeps_distance(work, node, steady, 2 * FEWEST_TICKS, &made)) {
        return;
    }
    bool nearer = pairs[0].other == NONE || made.distance < NEARER * pairs[0].distance;
    bool steadier = pairs[1].other == NONE || turns_less(work, steady, pairs[1].other);
    if ((nearer || steadier) && keeps_distance(work, node, steady, SIZE_MAX, &made)) {
        pairs[0] = nearer ? made : pairs[0];
        pairs[1] = steadier ? made : pairs[1];
    }
}

static int compare_nodes(const void *a, const void *b) {
    const moving_node *one = a;
    const moving_node *other = b;
    bool before = one->parent != other->parent ? one->parent < other->parent
                  : one->x != other->x         ? one->x < other->x
                                               : one->node < other->node;
    return one->node == other->node ? 0 : before ? -1 : 1;
}

/* Sorts the nodes that move, and tries to pair each with the siblings near it in that order. */
static size_t pair_neighbours(analysis *work, moving_node *order, bool along_x) {
    size_t count = 0;
    for (uint32_t node = 0; node < work->node_count; node++) {
        if (track_moves(&work->tracks[node])) {
            const keyframe *first = &work->keys[work->tracks[node].first];
            order[count++] =
                (moving_node){node, first->parent, along_x ? first->sample.pose.position.x : 0};
        }
    }
    qsort(order, count, sizeof *order, compare_nodes);
    for (size_t apart = 1; apart <= NEIGHBOURS; apart++) {
        for (size_t i = 0; i + apart < count; i++) {
            uint32_t nodes[] = {order[i].node, order[i + apart].node};
            if (order[i].parent == order[i + apart].parent) {
                bool second_turns_more = turns_less(work, nodes[0], nodes[1]);
                try_pair(work, nodes[second_turns_more], nodes[!second_turns_more]);
            }
        }
    }
    return count;
}

tsp_result tspi_find_rigid_pairs(analysis *work, tsp_error *error) {
    moving_node *order = tsp_allocate_raw(&work->def->host, work->node_count, sizeof *order);
    if (!order) {
        return FAIL_NO_MEMORY(error);
    }
    if (pair_neighbours(work, order, false) > NEIGHBOURS + 1) {
        pair_neighbours(work, order, true);
    }
    tsp_release(&work->def->host, order);
    return TSP_OK;
}
