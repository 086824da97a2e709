/* Finding the built-in world's ground under the wheels, and pushing back on it. */
#include "world_fleet.h"

#include <truespin/ground.h>

#include "physics/wheel_cast.h"
#include "vehicle_model/changes.h"
#include "vehicle_model/ground.h"

/* How many vehicles a probe passes through before it looks only for static ground. */
#define MOST_VEHICLES_PASSED 4

/* The cosine of the least angle at which a wheel can squeeze a prop out, which is 3°. */
#define SLANT_COSINE 0.9986

/* The factor on the inverse mass of a standing vehicle under a wheel. */
#define STANDING_VEHICLE_YIELD 8

_Static_assert(TSP_MAX_WHEELS <= MOST_WHEEL_COLLIDERS, "every wheel must be able to collide");

/* Where a wheel's hub is now, in the chassis' frame. */
static dvec3 hub_of_wheel(const vehicle_data *car, int i) {
    dvec3 hub = dv_add(WHEEL3(i, settings.hub), dv3(0, WHEEL(i, state.travel), 0));
    return car->block->pieces[PIECE_LINKAGE]
               ? dv_add(hub, column_get(linkage_of(car->block, i)->state.shift, car->lane))
               : hub;
}

size_t tspi_get_wheel_colliders(void *context, uint32_t body_index, tsp_wheel_collider *wheels) {
    const vehicle_data *car = ((const world_fleet *)context)->by_body[body_index];
    size_t count = 0;
    for (int i = 0; i < wheel_count_of(car); i++) {
        if (!car->changes || !car->changes->wheels[i].torn_off) {
            wheels[count++] =
                (tsp_wheel_collider){hub_of_wheel(car, i), axle_of_wheel(car, i),
                                     WHEEL(i, settings.radius), WHEEL(i, settings.half_width)};
        }
    }
    return count;
}

/* The bounds go no lower than the collider does at rest, so that they stay clear of the road. What
 * a drooping wheel meets under them is low enough for its cast. */
static void add_wheel_bounds(const vehicle_data *car, int i, dvec3 *low, dvec3 *high) {
    double radius = WHEEL(i, settings.radius);
    double half_width = WHEEL(i, settings.half_width);
    double travel = WHEEL(i, settings.travel);
    double resting = dmin(WHEEL(i, settings.rest_load) / WHEEL(i, settings.stiffness), travel);
    if (car->block->pieces[PIECE_LINKAGE]) {
        resting = dmin(linkage_of(car->block, i)->settings.design_travel[car->lane], travel);
    }
    double corner = det_hypot(radius, half_width);
    double tilt = fabsf(WHEEL(i, settings.camber_sine)) + fabsf(WHEEL(i, settings.toe_tangent));
    double side = WHEEL(i, settings.steer) != 0 ? corner : half_width + tilt * radius;
    dvec3 hub = WHEEL3(i, settings.hub);
    *low = dv_min(*low, dv_add(hub, dv3(-side, resting - WHEEL_SKIRT * radius, -corner)));
    *high = dv_max(*high, dv_add(hub, dv3(side, travel + corner, corner)));
}

void tspi_set_wheel_reach(const vehicle_data *car) {
    double reach = 0;
    dvec3 hubs = dv_splat(-INFINITY);
    dvec3 low = dv_splat(INFINITY);
    dvec3 high = dv_neg(low);
    for (int i = 0; i < wheel_count_of(car); i++) {
        add_wheel_bounds(car, i, &low, &high);
        dvec3 hub = WHEEL3(i, settings.hub);
        double size = dmax(WHEEL(i, settings.radius), WHEEL(i, settings.half_width));
        double level = det_hypot(hub.x, hub.z);
        reach = dmax(reach, det_hypot(level, fabs(hub.y) + WHEEL(i, settings.travel)) + size);
        hubs = dv_max(hubs, dv3(fabs(hub.x), hub.y + WHEEL(i, settings.travel), fabs(hub.z)));
    }
    tsp_world_set_wheel_bounds(world_of(car->fleet)->world, car->body.index, low, high);
    tsp_world_set_wheel_reach(world_of(car->fleet)->world, car->body, reach, hubs);
}

static inline tsp_wheel_contact contact_on(tsp_body_id body, bool moves, dvec3 point, dvec3 normal,
                                           const tsp_surface *surface) {
    return (tsp_wheel_contact){.found = true,
                               .moves = moves,
                               .body = body,
                               .point = point,
                               .normal = normal,
                               .grip = surface->grip,
                               .rolling_resistance = surface->rolling_resistance,
                               .tag = surface->tag};
}

static inline tsp_wheel_contact contact_of(const tsp_world *world, const tsp_wheel_hit *hit) {
    return contact_on(tsp_world_body_at(world, hit->body), hit->moves, hit->point, hit->normal,
                      hit->surface);
}

/* A wheel that is cast from ahead may find the top of a kerb that is too high for it, and would be
 * thrown by that. If a steep face is in its way there, it is cast again from where it is. */
__attribute__((noinline, cold)) static void recast_if_blocked(const vehicle_data *car, int i,
                                                              const tsp_rigid *chassis,
                                                              tsp_wheel_cast cast,
                                                              tsp_wheel_hit *hit) {
    tsp_world *world = world_of(car->fleet)->world;
    dvec3 up = chassis->axes.y;
    dvec3 hub = dv_add(chassis->position, dm_apply(&chassis->axes, hub_of_wheel(car, i)));
    dvec3 way = dv_reject(dv_sub(hit->point, hub), up);
    tsp_ray ray = tsp_ray_from(dv_add_scaled(hub, up, -WHEEL_SKIRT * cast.radius),
                               dv_to_float(dv_unit_or(way, up)), (float)(1.01 * dv_length(way)));
    ray.ignore = car->body;
    tsp_ray_hit face;
    if (tsp_world_cast_ray(world, &ray, &face) == TSP_OK &&
        fabs(dv_dot(dv_from(face.normal), up)) < WHEEL_LEAST_SLOPE) {
        cast.origin = dv_add_scaled(hub, up, dv_dot(dv_sub(cast.origin, hub), up));
        tsp_world_cast_wheels(world, car->body.index, &cast, 1, hit);
    }
}

/* Whether a wheel's hit is above the bottom of its collider. */
static inline bool is_high(const vehicle_data *car, int i, const tsp_wheel_cast *cast,
                           const tsp_wheel_hit *hit) {
    return dv_dot(dv_sub(hit->point, cast->origin), cast->direction) <
           WHEEL(i, settings.travel) - WHEEL(i, state.travel) + WHEEL_SKIRT * cast->radius;
}

/* The held force of a chassis does not show what its springs bear, so the wheel's last load stands
 * for that. A standing vehicle's tyres answer each push a step late, which would keep the two
 * shaking. So the wheel takes it to be lighter, and changes its force more slowly. Its damper
 * feels the mean of this step's velocity and the one `before`, in which such shaking cancels. */
static void stand_on_vehicle(vehicle_data *car, int i, const tsp_rigid *under, tsp_vec3 before,
                             block_io *io) {
    dvec3 normal = WHEEL3(i, ground.normal);
    double gained = dv_dot(dv_sub(dv_from(car->supports[i].velocity), dv_from(before)), normal);
    column_put(car->block->wheels[i].ground.velocity, car->lane,
               dv_add_scaled(WHEEL3(i, ground.velocity), normal, -gained / 2));
    io->most_load[i][car->lane] += WHEEL(i, state.load);
    if (dv_length2(under->velocity) < WRECK_SPEED * WRECK_SPEED) {
        WHEEL(i, ground.inverse_mass) *= STANDING_VEHICLE_YIELD;
    }
}

/* Kept apart from its caller, whose common case then needs no large stack frame. */
__attribute__((noinline)) static void cast_wheels(vehicle_data *car, const world_fleet *all,
                                                  const tsp_rigid *chassis, block_io *io) {
    int count = wheel_count_of(car);
    tsp_wheel_cast casts[TSP_MAX_WHEELS];
    tsp_wheel_hit hits[TSP_MAX_WHEELS];
    tsp_wheel_contact contacts[TSP_MAX_WHEELS];
    const tsp_rigid *under[TSP_MAX_WHEELS];
    tsp_vec3 before[TSP_MAX_WHEELS];
    unsigned on_vehicles = 0; /* a bit for each wheel that stays on the vehicle that it was on */
    double ahead = aim_casts(car, chassis, casts);
    tsp_world_cast_wheels(all->world, car->body.index, casts, (size_t)count, hits);
    for (int i = 0; i < count; i++) {
        if (hits[i].surface && is_high(car, i, &casts[i], &hits[i])) {
            recast_if_blocked(car, i, chassis, casts[i], &hits[i]);
        }
        if (hits[i].surface) {
            contacts[i] = contact_of(all->world, &hits[i]);
            if (hits[i].moves && tsp_body_same(contacts[i].body, car->supports[i].body) &&
                vehicle_with_body(all, contacts[i].body)) {
                on_vehicles |= 1U << i;
            }
        } else {
            contacts[i].found = false;
        }
        before[i] = car->supports[i].velocity;
        under[i] = &all->step->rigids[hits[i].body];
    }
    take_contacts(car, chassis, ahead, contacts, under, count, io);
    for (int i = 0; on_vehicles >> i; i++) {
        if (on_vehicles >> i & 1U) {
            stand_on_vehicle(car, i, under[i], before[i], io);
        }
    }
}

tsp_rigid *tspi_find_ground(vehicle_data *car, block_io *io) {
    const world_fleet *all = world_of(car->fleet);
    tsp_rigid *chassis = &all->step->rigids[car->body.index];
    tsp_wheel_hit plane;
    if (tsp_world_lone_plane(all->world, car->body.index, &plane)) {
        tsp_wheel_contact contact = contact_of(all->world, &plane);
        set_plane(car, 0, wheel_count_of(car), &contact, chassis);
    } else {
        cast_wheels(car, all, chassis, io);
    }
    return chassis;
}

/* No push may drive a body faster than it or the wheel already goes, plus PUSH_SPEED and a fall. */
static void push_under_wheels(const vehicle_data *car, const world_fleet *all) {
    const tsp_step *step = all->step;
    const tsp_rigid *chassis = &step->rigids[car->body.index];
    for (int i = 0; i < wheel_count_of(car); i++) {
        dvec3 force;
        if (ground_push(car, i, chassis, &force)) {
            uint32_t under = car->supports[i].body.index;
            dvec3 point = contact_point(car, i, chassis);
            dvec3 way = dv_unit_or(force, force);
            double speed = dmax(dv_dot(rigid_velocity_at(&step->rigids[under], point), way),
                                dv_dot(rigid_velocity_at(chassis, point), way));
            double fall = dmax(dv_dot(step->gravity, way), 0) * step->seconds;
            tsp_world_push(all->world, car->body.index, under, force, point,
                           speed + fall + PUSH_SPEED);
            double kick = dv_length(force) * step->rigids[under].inverse_mass * step->seconds;
            if (kick > PUSH_SPEED &&
                dv_dot(WHEEL3(i, ground.normal), chassis->axes.y) < SLANT_COSINE) {
                tsp_world_mark_squeezed(all->world, under,
                                        dv_length(chassis->velocity) + PUSH_SPEED);
            }
        }
    }
}

tsp_result tspi_push_ground(tsp_fleet *fleet) {
    bool any = false;
    world_of(fleet)->wheels_are_solved = fleet->group == FULL_RATE_GROUP;
    for (size_t b = 0; b < fleet->block_count; b++) {
        any |= fleet->blocks[b]->pushes;
    }
    for (size_t i = 0; any && i < fleet->entry_count; i++) {
        const fleet_entry *entry = &fleet->entries[i];
        if (entry->group == fleet->group && entry->car->block->pushes) {
            push_under_wheels(entry->car, world_of(fleet));
        }
    }
    return TSP_OK;
}

static tsp_wheel_contact contact_of_ray(const tsp_world *world, const tsp_ray_hit *hit) {
    const tsp_rigid *body = tsp_world_rigid(world, hit->body);
    bool moves = body->inverse_mass > 0 || dv_length2(body->velocity) + dv_length2(body->spin) > 0;
    return contact_on(hit->body, moves, hit->point, dv_from(hit->normal), &hit->surface);
}

tsp_wheel_contact tspi_probe_ground(const vehicle_data *car, ground_probe probe) {
    const world_fleet *all = world_of(car->fleet);
    tsp_ray ray = tsp_ray_from(probe.origin, dv_to_float(probe.direction), (float)probe.length);
    ray.radius = (float)probe.radius;
    ray.ignore = car->body;
    tsp_ray onward = ray;
    tsp_ray_hit hit;
    for (int passed = 0; passed < MOST_VEHICLES_PASSED && onward.length > 0 &&
                         tsp_world_cast_ray(all->world, &onward, &hit) == TSP_OK;
         passed++) {
        if (!vehicle_with_body(all, hit.body)) {
            return contact_of_ray(all->world, &hit);
        }
        double gone = hit.distance + ray.radius / 2;
        onward.ignore = hit.body;
        onward.origin = dv_add_scaled(onward.origin, probe.direction, gone);
        onward.length -= (float)gone;
    }
    ray.static_only = true;
    return tsp_world_cast_ray(all->world, &ray, &hit) == TSP_OK ? contact_of_ray(all->world, &hit)
                                                                : (tsp_wheel_contact){0};
}
