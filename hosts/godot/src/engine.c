/* The callbacks through which a fleet reaches Godot's physics server. */
#include "branches.h"
#include "classes.h"
#include "vehicle.h"

/* A vehicle's id holds its slot. Any other body's holds its RID, whose upper half is never this. */
#define VEHICLE_GENERATION UINT32_MAX

tsp_body_id engine_body_id(const vehicle *self) {
    return (tsp_body_id){self->slot, VEHICLE_GENERATION};
}

static vehicle *vehicle_of(const engine_link *link, tsp_body_id id) {
    return id.generation == VEHICLE_GENERATION ? link->vehicles[id.index] : NULL;
}

static gd_rid rid_of(const engine_link *link, tsp_body_id id) {
    const vehicle *car = vehicle_of(link, id);
    return car ? car->body : (gd_rid)id.generation << 32 | id.index;
}

static tsp_vec3 to_float(tsp_dvec3 v) {
    return tsp_v3((float)v.x, (float)v.y, (float)v.z);
}

static tsp_dvec3 to_double(tsp_vec3 v) {
    return (tsp_dvec3){v.x, v.y, v.z};
}

static tsp_pose pose_of(gd_object *state) {
    return gd_to_pose(PhysicsDirectBodyState3D_get_transform(state));
}

static tsp_vec3 centre_of_mass(const vehicle *car, tsp_quat rotation) {
    return tsp_quat_rotate(rotation, tsp_vec3_add(car->origin, car->def.chassis.centre_of_mass));
}

/* The server learns of a chassis' new mass only in its next step, so that comes from the
 * definition. */
static void get_chassis(const vehicle *car, gd_object *state, tsp_body_motion *motion) {
    tsp_pose pose = pose_of(state);
    tsp_vec3 centre = centre_of_mass(car, pose.rotation);
    motion->position =
        (tsp_dvec3){(double)pose.position.x + centre.x, (double)pose.position.y + centre.y,
                    (double)pose.position.z + centre.z};
    motion->rotation = pose.rotation;
    motion->velocity = PhysicsDirectBodyState3D_get_linear_velocity(state);
    motion->inverse_mass = 1 / car->def.chassis.mass;
}

static void read_body(const vehicle *car, gd_rid body, tsp_body_motion *motion) {
    gd_object *state = PhysicsServer3D_body_get_direct_state(body);
    if (!state) {
        return;
    }
    motion->angular_velocity = PhysicsDirectBodyState3D_get_angular_velocity(state);
    if (car) {
        get_chassis(car, state, motion);
    } else {
        tsp_vec3 centre = PhysicsDirectBodyState3D_get_center_of_mass(state);
        motion->position = to_double(tsp_vec3_add(pose_of(state).position, centre));
        /* Unlike the body's own velocity, this includes that of a conveyor belt. */
        motion->velocity = PhysicsDirectBodyState3D_get_velocity_at_local_position(state, centre);
        if (PhysicsServer3D_body_get_mode(body) < PhysicsServer3D_BODY_MODE_RIGID) {
            return;
        }
        motion->inverse_mass = (float)PhysicsDirectBodyState3D_get_inverse_mass(state);
    }
    gd_basis tensor = PhysicsDirectBodyState3D_get_inverse_inertia_tensor(state);
    for (int i = 0; i < 3; i++) {
        motion->inverse_inertia[i] = tensor.rows[i];
    }
}

/* In a frame, the server is a step ahead of the nodes, and may be busy on a thread of its own. */
static void get_body(void *user, tsp_body_id id, tsp_body_motion *motion) {
    vehicle *car = vehicle_of(user, id);
    if (!car) {
        read_body(NULL, rid_of(user, id), motion);
        return;
    }
    if (Engine_is_in_physics_frame()) {
        read_body(car, car->body, &car->motion);
    }
    *motion = car->motion;
}

static void move_body(void *user, tsp_body_id id, const tsp_body_motion *motion) {
    vehicle *car = vehicle_of(user, id);
    gd_object *node = car->base.object;
    tsp_vec3 at = tsp_vec3_sub(to_float(motion->position), centre_of_mass(car, motion->rotation));
    gd_transform transform = gd_from_pose(tsp_pose_make(at, motion->rotation));
    /* If physics has its own thread, what the node tells the server arrives only with the step. */
    gd_object *state = PhysicsServer3D_body_get_direct_state(car->body);
    PhysicsDirectBodyState3D_set_transform(state, transform);
    PhysicsDirectBodyState3D_set_linear_velocity(state, motion->velocity);
    PhysicsDirectBodyState3D_set_angular_velocity(state, motion->angular_velocity);
    Node3D_set_global_transform(node, transform);
    Node3D_force_update_transform(node);
    RigidBody3D_set_linear_velocity(node, motion->velocity);
    RigidBody3D_set_angular_velocity(node, motion->angular_velocity);
    car->synced = at;
    Node_reset_physics_interpolation(node);
    car->teleported = false;
    car->blocks_own_rays = false; /* the search for the ground to place it on does not count */
}

static bool is_moving(gd_rid body) {
    if (PhysicsServer3D_body_get_mode(body) != PhysicsServer3D_BODY_MODE_STATIC) {
        return true;
    }
    gd_object *state = PhysicsServer3D_body_get_direct_state(body);
    return state && tsp_vec3_length(PhysicsDirectBodyState3D_get_velocity_at_local_position(
                        state, tsp_v3(0, 0, 0))) > 0;
}

/* A rough material has a negative friction. */
static struct surface describe_surface(gd_object *collider, gd_rid body) {
    const vehicle *car = gd_instance_of(collider, &VEHICLE_CLASS);
    OWNED friction = PhysicsServer3D_body_get_param(body, PhysicsServer3D_BODY_PARAM_FRICTION);
    return (struct surface){.body = body,
                            .object = collider ? gd.id_of(collider) : 0,
                            .contact = {.found = true,
                                        .moves = is_moving(body),
                                        .body = car && car->handle
                                                    ? engine_body_id(car)
                                                    : (tsp_body_id){(uint32_t)body, body >> 32},
                                        .grip = (float)fabs(gd_to_number(&friction))}};
}

/* A RayCast3D is much faster than intersect_ray(), which makes a dictionary of each hit. It must be
 * in the world, so it is a hidden child of one of the vehicles. */
static gd_object *make_ray(vehicle *car) {
    gd_object *ray = gd_construct("RayCast3D");
    RayCast3D_set_enabled(ray, false);
    RayCast3D_set_exclude_parent_body(ray, false);
    Node3D_set_visible(ray, false);
    Node3D_set_as_top_level(ray, true);
    branches_set_role(ray, BRANCH_OFF);
    Node_add_child(car->base.object, ray, false, Node_INTERNAL_MODE_BACK);
    return ray;
}

/* Returns the first body that a cast meets, or 0. Godot copies a ray's exceptions to the heap for
 * each cast, so a vehicle is made one only after a ray of its own has hit it. */
static gd_rid cast_ray(gd_object *ray, vehicle *car, const tsp_wheel_cast *cast) {
    /* The ray goes from its origin to its own −Y. */
    tsp_vec3 y =
        tsp_vec3_scale(to_float(cast->direction), -(float)(cast->length + 2 * cast->radius));
    Node3D_set_transform(
        ray, (gd_transform){{{{1, y.x, 0}, {0, y.y, 0}, {0, y.z, 1}}}, to_float(cast->origin)});
    if (!car->blocks_own_rays) {
        RayCast3D_force_raycast_update(ray);
        gd_rid body = RayCast3D_get_collider_rid(ray);
        if (body != car->body) {
            return body;
        }
        car->blocks_own_rays = true;
    }
    RayCast3D_add_exception_rid(ray, car->body);
    RayCast3D_force_raycast_update(ray);
    RayCast3D_remove_exception_rid(ray, car->body);
    return RayCast3D_get_collider_rid(ray);
}

static void cast_wheels(void *user, tsp_body_id chassis, const tsp_wheel_cast *casts, size_t count,
                        tsp_wheel_contact *contacts) {
    engine_link *link = user;
    vehicle *car = vehicle_of(link, chassis);
    if (!link->ray) {
        link->ray = car->ray = car->ray ? car->ray : make_ray(car);
    }
    gd_object *ray = link->ray;
    RayCast3D_set_collision_mask(ray, CollisionObject3D_get_collision_mask(car->base.object));
    for (size_t i = 0; i < count; i++) {
        gd_rid body = cast_ray(ray, car, &casts[i]);
        if (!body) {
            continue;
        }
        if (body != link->last_hit.body) {
            link->last_hit = describe_surface(RayCast3D_get_collider(ray), body);
        }
        car->ground[i] = link->last_hit.object;
        contacts[i] = link->last_hit.contact;
        contacts[i].point = to_double(RayCast3D_get_collision_point(ray));
        contacts[i].normal = to_double(RayCast3D_get_collision_normal(ray));
    }
}

static float sweep_chassis(void *user, tsp_body_id chassis, tsp_vec3 motion,
                           tsp_wheel_contact *contact) {
    engine_link *link = user;
    const vehicle *car = vehicle_of(link, chassis);
    if (!gd_to_object(&link->sweep)) {
        link->sweep = gd_from_object(gd_construct("PhysicsTestMotionParameters3D"));
        link->swept = gd_from_object(gd_construct("PhysicsTestMotionResult3D"));
    }
    gd_object *sweep = gd_to_object(&link->sweep);
    gd_object *swept = gd_to_object(&link->swept);
    PhysicsTestMotionParameters3D_set_from(sweep, Node3D_get_global_transform(car->base.object));
    PhysicsTestMotionParameters3D_set_motion(sweep, motion);
    if (!PhysicsServer3D_body_test_motion(car->body, sweep, swept)) {
        return 0;
    }
    *contact = describe_surface(PhysicsTestMotionResult3D_get_collider(swept, 0),
                                PhysicsTestMotionResult3D_get_collider_rid(swept, 0))
                   .contact;
    contact->point = to_double(PhysicsTestMotionResult3D_get_collision_point(swept, 0));
    contact->normal = to_double(PhysicsTestMotionResult3D_get_collision_normal(swept, 0));
    /* The travel includes the way out of an overlap. */
    return tsp_vec3_dot(PhysicsTestMotionResult3D_get_travel(swept), tsp_vec3_normalize(motion));
}

static void apply_force(void *user, tsp_body_id id, tsp_vec3 force, tsp_vec3 torque) {
    gd_rid body = rid_of(user, id);
    PhysicsServer3D_body_apply_central_force(body, force);
    PhysicsServer3D_body_apply_torque(body, torque);
}

tsp_fleet_def engine_fleet_def(engine_link *link, gd_rid space) {
    OWNED down = PhysicsServer3D_area_get_param(space, PhysicsServer3D_AREA_PARAM_GRAVITY_VECTOR);
    OWNED gravity = PhysicsServer3D_area_get_param(space, PhysicsServer3D_AREA_PARAM_GRAVITY);
    tsp_fleet_def def = tsp_default_fleet_def();
    def.host = gd_host();
    def.gravity = tsp_vec3_scale(*(tsp_vec3 *)gd_unbox(&down), (float)gd_to_number(&gravity));
    def.user = link;
    def.get_body = get_body;
    def.move_body = move_body;
    def.cast_wheels = cast_wheels;
    def.apply_force = apply_force;
    def.sweep_chassis = sweep_chassis;
    return def;
}
