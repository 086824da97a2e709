// interp on top of another physics engine: Bullet throws a flywheel that spins 344° a tick.
#include <truespin/clock.h>
#include <truespin/node.h>

#include <btBulletDynamicsCommon.h>

#include <cstdio>

static tsp_vec3 vec3_of(const btVector3 &v) {
    return tsp_v3(v.x(), v.y(), v.z());
}

// All that the interpolator needs of a body.
static tsp_sample sample_of(const btRigidBody &body) {
    btQuaternion q = body.getOrientation();
    tsp_pose pose =
        tsp_pose_make(vec3_of(body.getCenterOfMassPosition()), {q.x(), q.y(), q.z(), q.w()});
    return tsp_sample_moving(pose, vec3_of(body.getLinearVelocity()),
                             vec3_of(body.getAngularVelocity()));
}

int main() {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    btCylinderShapeX shape(btVector3(0.05F, 0.3F, 0.3F));
    btVector3 inertia;
    shape.calculateLocalInertia(10, inertia);
    btRigidBody flywheel(10, nullptr, &shape, inertia);
    flywheel.setLinearVelocity(btVector3(0, 5, 3));
    flywheel.setAngularVelocity(btVector3(60, 0, 0));
    world.addRigidBody(&flywheel);

    tsp_clock clock;
    tsp_scene *scene = nullptr;
    tsp_node_id node;
    tsp_sample sample = sample_of(flywheel);
    bool ready = !tsp_clock_init(&clock, 10) && !tsp_scene_create(nullptr, &scene, nullptr) &&
                 !tsp_node_create(scene, TSP_NO_NODE, sample.pose, &node) &&
                 !tsp_node_set_sample(scene, node, &sample);

    for (int frame = 0; ready && frame < 60; frame++) {
        for (int due = tsp_clock_advance(&clock, 1.0 / 60); due > 0; due--) {
            // Bullet turns a body by at most 45° a step, so a tick takes several.
            for (int step = 0; step < 12; step++) {
                world.stepSimulation(static_cast<btScalar>(clock.tick_seconds / 12), 0);
            }
            sample = sample_of(flywheel);
            tsp_scene_begin_tick(scene, clock.tick_seconds);
            tsp_node_set_sample(scene, node, &sample);
            tsp_scene_end_tick(scene);
        }
        tsp_scene_update(scene, tsp_clock_alpha(&clock));
        tsp_frame drawn = tsp_scene_finish_frame(scene);
        tsp_sweep sweep = tsp_node_sweep(scene, node);
        std::printf("height %6.3f m, spinning at %5.1f rad/s\n", drawn.matrices[node.index].m[13],
                    sweep.axle.x * sweep.angle * 60);
    }
    world.removeRigidBody(&flywheel);
    tsp_scene_destroy(scene);
    return ready ? 0 : 1;
}
