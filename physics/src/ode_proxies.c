/* ODE proxy bodies: each moving body's counterpart in ODE.
 *
 * ODE visits all of its bodies in each step, so a body that can sleep has a proxy only while it is
 * awake. ODE's results depend on the order in which its enabled bodies were created. To keep them
 * deterministic whatever woke or touched when, temporary proxies are always the newest, in order of
 * index. */
#include "sort.h"
#include "stages.h"

bool tspi_ode_has_room(size_t objects) {
    /* More than any body or joint takes, and than the blocks that contacts come from. */
    size_t bytes = objects * 1024 + 32768;
    void *room = dAlloc(bytes);
    dFree(room, bytes);
    return room != NULL;
}

void tspi_remove_proxy(body *self) {
    if (self->ode.id) {
        dBodyDestroy(self->ode.id);
        self->ode = (ode_proxy){0};
    }
}

static void set_mass(dBodyID id, double kilograms, const dmat3 *i) {
    dMass mass;
    dMassSetParameters(&mass, kilograms, 0, 0, 0, i->x.x, i->y.y, i->z.z, i->y.x, i->z.x, i->z.y);
    dBodySetMass(id, &mass);
}

void tspi_change_proxy_mass(tsp_world *world, uint32_t index, double mass, const dmat3 *inertia) {
    set_mass(world->bodies[index].ode.id, mass, inertia);
    world->bodies[index].ode.reweighted = true;
}

void tspi_reset_proxy_mass(tsp_world *world, uint32_t index) {
    ode_proxy *ode = &world->bodies[index].ode;
    if (ode->id) {
        set_mass(ode->id, world->rigids[index].mass, &world->rigids[index].inertia);
        ode->reweighted = false;
    }
}

static void create_proxy(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    tspi_remove_proxy(self);
    dBodyID id = dBodyCreate(world->ode);
    self->ode = (ode_proxy){id,
                            (dReal *)dBodyGetPosition(id),
                            (dReal *)dBodyGetQuaternion(id),
                            (dReal *)dBodyGetRotation(id),
                            (dReal *)dBodyGetLinearVel(id),
                            (dReal *)dBodyGetAngularVel(id),
                            (dReal *)dBodyGetForce(id),
                            (dReal *)dBodyGetTorque(id),
                            false,
                            false};

    dBodySetGravityMode(id, 0);
    dBodySetGyroscopicMode(id, 0); /* see rotation.c */
    if (self->kind == TSP_BODY_KINEMATIC) {
        dBodySetKinematic(id);
    } else {
        set_mass(id, rigid->mass, &rigid->inertia);
    }
    tspi_write_to_ode(world, index);
}

void tspi_keep_proxy(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    if (self->kind != TSP_BODY_STATIC && !self->proxy_order) {
        self->proxy_order = ++world->last_order;
        create_proxy(world, index);
        world->stale_proxies = true;
    }
}

static bool is_earlier(const uint64_t *a, const uint64_t *b) {
    return *a < *b;
}

DEFINE_SORT(sort_orders, uint64_t, is_earlier)

void tspi_sort_by_order(tsp_world *world) {
    sort_orders(world->by_order.items, world->by_order.count);
}

/* A proxy whose handle the user has must stay, even out of its order. */
void tspi_remake_kept_proxies(tsp_world *world, uint32_t first_order) {
    world->by_order.count = 0;
    for (uint32_t i = 1; i < world->body_count; i++) {
        const body *self = &world->bodies[i];
        if (self->proxy_order >= first_order && !(self->exposed && self->ode.id)) {
            list_by_order(world, self->proxy_order, i);
        }
    }
    tspi_sort_by_order(world);
    for (size_t i = 0; i < world->by_order.count; i++) {
        create_proxy(world, (uint32_t)world->by_order.items[i]);
    }
    world->stale_proxies = true;
}

static bool is_lower(const uint32_t *a, const uint32_t *b) {
    return *a < *b;
}

DEFINE_SORT(sort_indices, uint32_t, is_lower)

/* A chassis seldom has a constraint, so it gets its proxy only with the first. */
static bool needs_temporary_proxy(const body *self) {
    return !self->proxy_order && (self->ode.id || self->island_slot || !self->claimed);
}

bool tspi_create_proxies(tsp_world *world) {
    uint32_t first_stale = world->stale_proxies ? 0 : UINT32_MAX;
    size_t missing = 0;
    for (uint32_t i = 0; i < world->awake_count; i++) {
        const body *self = &world->bodies[world->awake[i]];
        if (!self->ode.id && needs_temporary_proxy(self)) {
            first_stale = world->awake[i] < first_stale ? world->awake[i] : first_stale;
            missing++;
        }
    }
    if (first_stale == UINT32_MAX) {
        return true;
    }
    if (!tspi_ode_has_room(missing)) {
        return false;
    }
    sort_indices(world->awake, world->awake_count);
    for (uint32_t i = 0; i < world->awake_count; i++) {
        uint32_t index = world->awake[i];
        world->bodies[index].awake_at = i;
        if (index >= first_stale && needs_temporary_proxy(&world->bodies[index])) {
            create_proxy(world, index);
            tspi_predict_motion(world, index);
        }
    }
    world->stale_proxies = false;
    return true;
}

void tspi_write_to_ode(tsp_world *world, uint32_t index) {
    const ode_proxy *ode = &world->bodies[index].ode;
    const tsp_rigid *rigid = &world->rigids[index];
    if (!ode->id) {
        return;
    }
    store_vector(ode->position, rigid->position);
    store_vector(ode->velocity, rigid->velocity);
    store_vector(ode->spin, rigid->spin);
    ode->quaternion[0] = rigid->rotation.w;
    store_vector(ode->quaternion + 1, dv3(rigid->rotation.x, rigid->rotation.y, rigid->rotation.z));
    /* ODE's matrix is by rows, each padded to four numbers. */
    dmat3 rows = dm_transpose(&rigid->axes);
    store_vector(ode->matrix, rows.x);
    store_vector(ode->matrix + 4, rows.y);
    store_vector(ode->matrix + 8, rows.z);
}

void tspi_read_motion_from_ode(tsp_world *world, uint32_t index) {
    ode_proxy *ode = &world->bodies[index].ode;
    tsp_rigid *rigid = &world->rigids[index];
    if (!ode->id) {
        return;
    }
    if (ode->reweighted) {
        tspi_reset_proxy_mass(world, index);
    }
    rigid->position = load_vector(ode->position);
    set_limited_velocities(rigid, load_vector(ode->velocity), load_vector(ode->spin));
    store_vector(ode->velocity, rigid->velocity);
    store_vector(ode->spin, rigid->spin);
}

void tspi_read_from_ode(tsp_world *world, uint32_t index) {
    tspi_read_motion_from_ode(world, index);
    const dReal *q = world->bodies[index].ode.quaternion;
    tsp_rigid *rigid = &world->rigids[index];
    rigid->rotation = (dquat){q[1], q[2], q[3], q[0]};
    rigid->axes = dq_matrix(rigid->rotation);
}
