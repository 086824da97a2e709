#include "bvh.h"

#include "base/hash.h"
#include "base/memory.h"

bool tspi_bvh_create(const tsp_host *host, size_t entries, bvh *tree) {
    *tree = (bvh){0};
    size_t blocks = (entries + BLOCK - 1) / BLOCK;
    for (; blocks > 1; blocks = (blocks + BLOCK - 1) / BLOCK) {
        tree->first[tree->top + 1] = tree->first[tree->top] + (uint32_t)blocks;
        tree->top++;
    }
    tree->blocks = tsp_allocate_raw(host, tree->first[tree->top] + 1, sizeof(box_block));
    if (tree->blocks) {
        tspi_bvh_clear(tree);
    }
    return tree->blocks != NULL;
}

void tspi_bvh_clear(bvh *tree) {
    for (uint32_t block = 0; block <= tree->first[tree->top]; block++) {
        for (uint32_t lane = 0; lane < BLOCK; lane++) {
            block_set_box(&tree->blocks[block], lane, &EMPTY_BOX);
        }
    }
}

void tspi_bvh_set(bvh *tree, uint32_t entry, const box3 *box) {
    block_set_box(&tree->blocks[entry / BLOCK], entry % BLOCK, box);
    for (uint32_t level = 1; level <= tree->top; level++) {
        entry /= BLOCK;
        box_block *block = &tree->blocks[tree->first[level] + entry / BLOCK];
        box3 grown = box_union(block_box(block, entry % BLOCK), box);
        block_set_box(block, entry % BLOCK, &grown);
    }
}

/* Judged from a sample, which is enough to choose among three. */
static int widest_axis(const bvh_item *items, size_t count) {
    box3 bounds = EMPTY_BOX;
    for (size_t i = 0; i < count; i += count / 61 + 1) {
        const float *c = items[i].centre;
        bounds = box_union(bounds, &(box3){{c[0], c[1], c[2]}, {c[0], c[1], c[2]}});
    }
    int axis = 0;
    for (int i = 1; i < 3; i++) {
        axis = bounds.high[i] - bounds.low[i] > bounds.high[axis] - bounds.low[axis] ? i : axis;
    }
    return axis;
}

/* Moves the items under `limit` to the front, without a branch to mispredict, and counts them. */
static size_t partition(bvh_item *items, size_t count, int axis, float limit) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        bvh_item item = items[i];
        bool under = items[i].centre[axis] < limit;
        items[i] = items[front];
        items[front] = item;
        front += under;
    }
    return front;
}

/* Puts the `split` lowest items first. Each pivot is the median of three scattered items. */
static void select_lowest(bvh_item *items, size_t count, int axis, size_t split) {
    for (uint64_t seed = count; split > 0 && split < count;) {
        double a = items[random_below(&seed, (uint32_t)count)].centre[axis];
        double b = items[random_below(&seed, (uint32_t)count)].centre[axis];
        float pivot = (float)dclamp(items[split].centre[axis], dmin(a, b), dmax(a, b));
        size_t front = partition(items, count, axis, pivot);
        if (front > split) {
            count = front;
            continue;
        }
        if (front == 0) {
            front = partition(items, count, axis, nextafterf(pivot, INFINITY));
        }
        items += front;
        count -= front;
        split -= front < split ? front : split;
    }
}

void tspi_bvh_order(bvh_item *items, size_t count) {
    while (count > BLOCK) {
        size_t run = BLOCK;
        while (run * BLOCK < count) {
            run *= BLOCK;
        }
        size_t split = (count + run - 1) / run / 2 * run;
        select_lowest(items, count, widest_axis(items, count), split);
        tspi_bvh_order(items, split);
        items += split;
        count -= split;
    }
}
