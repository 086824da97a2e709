/* The tree over all bodies. A moving body has a roomy box there, which is changed only when the
 * body leaves it; what is near the body is looked up then, and not in each step.
 *
 * All of this only rules out. No result depends on the boxes' slack or on the tree's order, so
 * neither is in a snapshot. */
#include "nearby.h"

/* A roomy box lasts about this many steps. */
static const double STEPS_OF_ROOM = 8;

void tspi_search_leaves(const tsp_world *world, const box3 *box, leaf_visitor *visit,
                        void *context) {
    uint32_t entry;
    for (bvh_walk all = bvh_begin(&world->tree, world->meets_box, box); bvh_next(&all, &entry);) {
        uint32_t ground = world->entries[entry].id;
        const mesh *triangles = world->bodies[ground].mesh;
        if (triangles) {
            bvh_walk walk = bvh_begin(&triangles->tree, world->meets_box, box);
            for (uint32_t i; bvh_next(&walk, &i);) {
                visit(context, ground, &triangles->leaves[i]);
            }
        }
    }
}

static void gather_blocks(tsp_world *world, body *self, uint32_t ground) {
    bvh_walk walk = bvh_begin(&world->bodies[ground].mesh->tree, world->meets_box, &self->roomy);
    for (uint32_t i; self->block_count <= NEAR_BLOCKS && bvh_next(&walk, &i); self->block_count++) {
        if (self->block_count < NEAR_BLOCKS) {
            self->blocks[self->block_count] = (near_block){ground, i / BLOCK};
        }
        walk.pending[0] = 0;
    }
}

static void look_around(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    self->crowded = false;
    self->block_count = 0;
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &self->roomy);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        if (other == index) {
            continue;
        }
        if (!world->bodies[other].mesh) {
            self->crowded = world->bodies[other].crowded = true;
        } else if (self->kind == TSP_BODY_DYNAMIC) {
            gather_blocks(world, self, other);
        }
    }
}

void tspi_refit(tsp_world *world, uint32_t index, dvec3 travel) {
    body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    if (self->mesh) {
        self->roomy = self->mesh->bounds;
    } else if (self->kind == TSP_BODY_STATIC) {
        self->roomy = box_swept(rigid_point(rigid, self->bounds_centre), dv3(0, 0, 0),
                                turned_half(&rigid->axes, self->bounds_half));
    } else {
        double room = 1.05 * self->reach + self->margin + 0.1;
        dvec3 half = dv_splat(room);
        dvec3 ahead = dv_scale(rigid->velocity, STEPS_OF_ROOM * world->longest_step);
        box3 now = box_swept(rigid->position, travel, half);
        self->roomy = box_union(box_swept(rigid->position, ahead, half), &now);
    }
    tspi_bvh_set(&world->tree, self->entry, &self->roomy);
    world->tree_wear++;
    if (!self->mesh) {
        look_around(world, index);
    }
}

/* Whether the box around a sleeping body meets one. Roomy boxes must not decide who wakes. */
static bool is_beside(const tsp_world *world, uint32_t sleeper, uint32_t index) {
    box3 boxes[2];
    for (int i = 0; i < 2; i++) {
        uint32_t which = i ? index : sleeper;
        const body *self = &world->bodies[which];
        double reach = self->reach + CONTACT_SLACK;
        boxes[i] = self->kind == TSP_BODY_STATIC
                       ? self->roomy
                       : box_swept(world->rigids[which].position, dv3(0, 0, 0), dv_splat(reach));
    }
    return box_meets(&boxes[0], &boxes[1]);
}

void tspi_disturb(tsp_world *world, uint32_t index) {
    const body *self = &world->bodies[index];
    if (is_plane(self)) {
        for (uint32_t i = 1; i < world->body_count; i++) {
            tspi_wake(world, i);
        }
        return;
    }
    bvh_walk walk = bvh_begin(&world->tree, world->meets_box, &self->roomy);
    for (uint32_t entry; bvh_next(&walk, &entry);) {
        uint32_t other = world->entries[entry].id;
        if (world->bodies[other].asleep && is_beside(world, other, index)) {
            tspi_wake(world, other);
        }
        if (self->mesh && world->bodies[other].kind == TSP_BODY_DYNAMIC) {
            look_around(world, other);
        }
    }
}

static bool is_in_tree(const tsp_world *world, uint32_t index) {
    return world->bodies[index].alive && !is_plane(&world->bodies[index]);
}

void tspi_reorder_tree(tsp_world *world) {
    uint32_t used = 0;
    uint32_t unused = world->body_capacity;
    for (uint32_t i = 0; i < world->body_capacity; i++) {
        const box3 *box = &world->bodies[i].roomy;
        bvh_item *item = &world->entries[is_in_tree(world, i) ? used++ : --unused];
        *item = (bvh_item){
            {box->low[0] + box->high[0], box->low[1] + box->high[1], box->low[2] + box->high[2]},
            i};
    }
    tspi_bvh_order(world->entries, world->entries + world->body_capacity, used);
    tspi_bvh_clear(&world->tree);
    for (uint32_t entry = 0; entry < world->body_capacity; entry++) {
        body *self = &world->bodies[world->entries[entry].id];
        self->entry = entry;
        if (entry < used) {
            tspi_bvh_set(&world->tree, entry, &self->roomy);
        }
    }
    world->tree_wear = 0;
}
