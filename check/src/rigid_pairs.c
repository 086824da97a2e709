/* Finds nodes that keep their distance at every tick although neither is the other's parent, as a
 * car's parts do in a log that is all in world space.
 *
 * Each is paired with the nearest such node that turns less than it does, and with the one that
 * turns least. So a wheel is said to come off its car, and not the car off its wheel. */
#include "stages.h"

/* A node is compared with this many on each side of it: in the rows' order, and along X. */
#define NEIGHBOURS 24
/* Beyond this many metres, a steady distance is more likely a formation than a joint. */
#define LONGEST_PAIR 25.0F
#define NEARER 0.99F       /* of the last partner's distance */
#define SAME_TURNING 1e-3F /* rad a tick */

typedef struct moving_node {
    uint32_t node;
    uint32_t parent;
    float x;
    float turning; /* its mean, in SAME_TURNING */
} moving_node;

typedef struct pairing {
    analysis *work;
    moving_node *moving_nodes; /* by node */
} pairing;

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

static bool turns_less(const moving_node *a, const moving_node *b) {
    return a->turning != b->turning ? a->turning < b->turning : a->node < b->node;
}

/* Pairs the node that turns more with the other one, if that beats the pairs that it has. */
static void try_pair(const pairing *all, const moving_node *a, const moving_node *b) {
    if (turns_less(a, b)) {
        const moving_node *steady = a;
        a = b;
        b = steady;
    }
    rigid_pair *pairs = all->work->tracks[a->node].pairs;
    rigid_pair made;
    if (!keeps_distance(all->work, a->node, b->node, 2 * FEWEST_TICKS, &made)) {
        return;
    }
    bool nearer = pairs[0].other == NONE || made.distance < NEARER * pairs[0].distance;
    bool steadier = pairs[1].other == NONE || turns_less(b, &all->moving_nodes[pairs[1].other]);
    if ((nearer || steadier) && keeps_distance(all->work, a->node, b->node, SIZE_MAX, &made)) {
        pairs[0] = nearer ? made : pairs[0];
        pairs[1] = steadier ? made : pairs[1];
    }
}

static int compare_by_parent_and_row(const void *a, const void *b) {
    const moving_node *one = a;
    const moving_node *other = b;
    if (one->parent != other->parent) {
        return one->parent < other->parent ? -1 : 1;
    }
    return (one->node > other->node) - (one->node < other->node);
}

static int compare_by_parent_and_x(const void *a, const void *b) {
    const moving_node *one = a;
    const moving_node *other = b;
    if (one->parent == other->parent && one->x != other->x) {
        return one->x < other->x ? -1 : 1;
    }
    return compare_by_parent_and_row(a, b);
}

/* Sorts the nodes, and tries to pair each with the siblings near it in that order. */
static void pair_neighbours(const pairing *all, moving_node *order, size_t count,
                            int (*compare)(const void *, const void *)) {
    qsort(order, count, sizeof *order, compare);
    for (size_t apart = 1; apart <= NEIGHBOURS; apart++) {
        for (size_t i = 0; i + apart < count; i++) {
            if (order[i].parent == order[i + apart].parent) {
                try_pair(all, &order[i], &order[i + apart]);
            }
        }
    }
}

tsp_result tspi_find_rigid_pairs(analysis *work, tsp_error *error) {
    pairing all = {work,
                   tsp_allocate_raw(&work->def->host, 2 * work->node_count, sizeof(moving_node))};
    if (!all.moving_nodes) {
        return FAIL_NO_MEMORY(error);
    }
    moving_node *order = all.moving_nodes + work->node_count;
    size_t count = 0;
    for (uint32_t node = 0; node < work->node_count; node++) {
        const track *of = &work->tracks[node];
        if (track_moves(of)) {
            const keyframe *first = &work->keys[of->first];
            float turning = of->travel[ROTATION] / (float)of->count;
            all.moving_nodes[node] = (moving_node){
                node, first->parent, first->sample.pose.position.x, roundf(turning / SAME_TURNING)};
            order[count++] = all.moving_nodes[node];
        }
    }
    pair_neighbours(&all, order, count, compare_by_parent_and_row);
    if (count > NEIGHBOURS + 1) {
        pair_neighbours(&all, order, count, compare_by_parent_and_x);
    }
    tsp_release(&work->def->host, all.moving_nodes);
    return TSP_OK;
}
