/* Sleep. Bodies that touch or are joined form an island, which sleeps and wakes as one. */
#include "solver.h"

/* A body is at rest when no point of it has gone faster than STILL_SPEED (m/s) for STILL_SECONDS.
 */
static const double STILL_SPEED = 0.02;
static const float STILL_SECONDS = 0.5F;

/* In a pile that the solver's error sways, the speed (m/s) is this instead. */
static const double SWAYING_STILL_SPEED = 0.05;
/* In long steps it is this part of the speed that gravity adds in one, as the solver's noise is. */
static const double GRAVITY_NOISE = 0.05;
/* A body that nothing holds keeps its velocity, so it is at rest only below this speed (m/s). */
static const double FREE_STILL_SPEED = 1e-6;

void tspi_list_awake(tsp_world *world, uint32_t index) {
    world->bodies[index].awake_at = world->awake_count;
    world->awake[world->awake_count++] = index;
}

void tspi_unlist_awake(tsp_world *world, uint32_t index) {
    uint32_t at = world->bodies[index].awake_at;
    world->awake[at] = world->awake[--world->awake_count];
    world->bodies[world->awake[at]].awake_at = at;
}

void tspi_wake(tsp_world *world, uint32_t index) {
    world->bodies[index].still_seconds = 0;
    while (world->bodies[index].asleep && !world->chassis[index].frozen) {
        body *self = &world->bodies[index];
        uint32_t next = self->next_sleeper;
        self->asleep = false;
        self->still_seconds = 0;
        self->island = self->next_sleeper = index;
        world->stale_touches = true;
        tspi_list_awake(world, index);
        if (self->claimed) {
            world->chassis[index].group = 0;
            tspi_write_to_ode(world, index);
            world->owner.woke(world->owner.context, index);
        }
        index = next;
    }
}

static void link_into_island(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    if (self->island != index) {
        self->next_sleeper = world->bodies[self->island].next_sleeper;
        world->bodies[self->island].next_sleeper = index;
    }
}

/* Clears a body's predicted motion, and takes it out of ODE's step. */
static void deactivate(body *self) {
    self->next_velocity = self->next_spin = self->turned = dv3(0, 0, 0);
    self->margin = 0;
    self->island_slot = 0;
    self->jointed = false;
    if (self->proxy_order) {
        dBodyDisable(self->ode.id);
        self->ode.disabled = true;
    } else {
        tspi_remove_proxy(self);
    }
}

void tspi_suspend(tsp_world *world, uint32_t index) {
    world->bodies[index].asleep = true;
    deactivate(&world->bodies[index]);
    tspi_unlist_awake(world, index);
}

static void fall_asleep(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    tsp_rigid *rigid = &world->rigids[index];
    rigid->velocity = rigid->spin = dv3(0, 0, 0);
    drop_forces(world, index);
    tspi_suspend(world, index);
    link_into_island(world, index);
    tspi_write_to_ode(world, index);
    tspi_write_node(world, index, NODE_MOVES);
    if (self->claimed) {
        world->owner.fell_asleep(world->owner.context, index);
    }
}

bool tspi_update_sleep_timer(tsp_world *world, uint32_t index) {
    body *self = &world->bodies[index];
    const tsp_rigid *rigid = &world->rigids[index];
    if (self->claimed &&
        (dv_length2(rigid->velocity) > 1 || !world->owner.is_parked(world->owner.context, index))) {
        self->still_seconds = 0;
        return false;
    }
    double h = world->step.seconds;
    double limit = dmax(STILL_SPEED, GRAVITY_NOISE * dv_length(world->step.gravity) * h);
    limit = island_of(world, index)->sways ? dmax(limit, SWAYING_STILL_SPEED) : limit;
    limit = self->in_contact || self->jointed ? limit : FREE_STILL_SPEED;
    limit = self->claimed ? INFINITY : limit; /* its vehicle has said that it is parked */
    double speed = dv_length(rigid->velocity) + dv_length(rigid->spin) * self->radius;
    bool pushed =
        dv_length2(dv_from(self->applied_force)) + dv_length2(dv_from(self->applied_torque)) > 0;
    self->still_seconds =
        speed < limit && !pushed ? (float)dmin(self->still_seconds + h, STILL_SECONDS) : 0;
    return self->still_seconds >= STILL_SECONDS;
}

void tspi_update_sleep(tsp_world *world) {
    unsigned any = 0;
    for (uint32_t i = 0; i < world->awake_count; i++) {
        any |= world->needs[i] & NEEDS_SLEEP;
    }
    if (!any || world->skip_solve) {
        return;
    }
    tspi_merge_pushed_islands(world);
    /* An island with a kinematic body in it is being moved, however slowly. A trigger moves only
     * what is joined to it. */
    for (uint32_t i = 0; i < world->awake_count; i++) {
        const body *self = &world->bodies[world->awake[i]];
        island_of(world, world->awake[i])->restless |=
            !(world->needs[i] & NEEDS_SLEEP) && (!self->trigger || self->jointed);
    }
    for (uint32_t i = world->awake_count; i-- > 0;) {
        uint32_t index = world->awake[i];
        body *self = &world->bodies[index];
        const island *group = island_of(world, index);
        if (world->needs[i] & NEEDS_SLEEP && !(self->island_slot && group->restless)) {
            self->island = self->island_slot ? group->first_body : index;
            fall_asleep(world, index);
        }
    }
}

void tspi_relink_sleepers(tsp_world *world) {
    world->awake_count = 0;
    for (uint32_t i = 1; i < world->body_count; i++) {
        body *self = &world->bodies[i];
        self->next_sleeper = i;
        if (self->asleep) {
            deactivate(self);
            link_into_island(world, i);
        } else if (self->kind != TSP_BODY_STATIC) {
            tspi_list_awake(world, i);
        }
    }
}
