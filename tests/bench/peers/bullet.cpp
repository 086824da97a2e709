/* Bullet's raycast vehicle, tuned for speed: a true plane, and wheel rays that go straight to the
 * ground, past the broad phase and the other cars. It has no engine, gearbox or wheel spin. */
#include "peer.hpp"

#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

namespace {

btVector3 to_bullet(tsp_vec3 v) {
    return {v.x, v.y, v.z};
}

struct GroundRays : btVehicleRaycaster {
    btRigidBody *ground = nullptr;

    void *castRay(const btVector3 &from, const btVector3 &to,
                  btVehicleRaycasterResult &result) override {
        btCollisionWorld::ClosestRayResultCallback hit(from, to);
        btCollisionWorld::rayTestSingle(btTransform(btMatrix3x3::getIdentity(), from),
                                        btTransform(btMatrix3x3::getIdentity(), to), ground,
                                        ground->getCollisionShape(), ground->getWorldTransform(),
                                        hit);
        if (!hit.hasHit()) {
            return nullptr;
        }
        result.m_hitPointInWorld = hit.m_hitPointWorld;
        result.m_hitNormalInWorld = hit.m_hitNormalWorld.normalized();
        result.m_distFraction = hit.m_closestHitFraction;
        return ground;
    }
};

class BulletCars {
  public:
    explicit BulletCars(const course &wanted) : setup(wanted), def(*wanted.car) {
        world.setGravity(to_bullet(setup.gravity));
        world.setForceUpdateAllAabbs(false);
        rays.ground = add_body(ground_shape(), 0);
        if (setup.wall.x > 0) {
            add_body(keep(new btBoxShape(to_bullet(setup.wall) / 2)), 0);
        }
        btCollisionShape *box = keep(new btBoxShape(to_bullet(def.chassis.boxes[0].size) / 2));
        for (size_t i = 0; i < setup.car_count; i++) {
            add_car(box, i);
        }
    }

    void place(size_t car, tsp_placement start) {
        btRigidBody *body = vehicles[car]->getRigidBody();
        btTransform pose(
            btQuaternion(btVector3(0, 1, 0), start.heading),
            btVector3(float(start.point.x), float(start.point.y), float(start.point.z)) +
                to_bullet(def.chassis.centre_of_mass));
        body->setLinearVelocity(pose.getBasis().getColumn(2) * start.speed);
        body->setAngularVelocity(btVector3(0, 0, 0));
        body->setCenterOfMassTransform(pose);
        world.updateSingleAabb(body);
    }

    void control(size_t car, tsp_controls controls) {
        float ratio = def.gearbox.ratios.values[0] * def.gearbox.final_drive;
        float force = std::min(def.engine.max_torque * ratio / def.wheel.radius,
                               def.engine.max_power / std::max(motion(car).speed, 1.0F));
        /* A brake is an impulse for each step. Bullet would let a tyre brake with twice its grip,
         * so the brake itself is held to that grip. */
        float brake = def.tyre.mu * def.chassis.mass * 9.81F / 4 / float(setup.step_hz);
        for (int wheel = 0; wheel < 4; wheel++) {
            vehicles[car]->setBrake(controls.brake * brake, wheel);
            if (wheel < 2) {
                vehicles[car]->setSteeringValue(
                    controls.steer * def.steering.lock_deg * float(TSP_DEGREE), wheel);
            } else {
                vehicles[car]->applyEngineForce(controls.throttle * force / 2, wheel);
            }
        }
    }

    void tick(double seconds) {
        /* Its own sub-stepping would lose a step to rounding now and then. */
        for (long i = std::lround(seconds * setup.step_hz); i > 0; i--) {
            world.stepSimulation(float(1 / setup.step_hz), 0);
        }
    }

    car_motion motion(size_t car) const {
        const btRigidBody *body = vehicles[car]->getRigidBody();
        const btVector3 &p = body->getCenterOfMassPosition();
        return {{p.x(), p.y(), p.z()},
                body->getLinearVelocity().dot(vehicles[car]->getForwardVector())};
    }

    float cast(const tsp_ray &ray) const {
        btVector3 from(float(ray.origin.x), float(ray.origin.y), float(ray.origin.z));
        btVector3 to = from + to_bullet(ray.direction) * ray.length;
        if (ray.radius == 0) {
            btCollisionWorld::ClosestRayResultCallback hit(from, to);
            world.rayTest(from, to, hit);
            return hit.m_closestHitFraction * ray.length;
        }
        btSphereShape ball(ray.radius);
        btCollisionWorld::ClosestConvexResultCallback hit(from, to);
        world.convexSweepTest(&ball, btTransform(btMatrix3x3::getIdentity(), from),
                              btTransform(btMatrix3x3::getIdentity(), to), hit);
        return hit.m_closestHitFraction * ray.length;
    }

  private:
    btCollisionShape *keep(btCollisionShape *shape) {
        return shapes.emplace_back(shape).get();
    }

    btCollisionShape *ground_shape() {
        if (setup.mesh.triangle_count == 0) {
            return keep(new btStaticPlaneShape(btVector3(0, 1, 0), 0));
        }
        btIndexedMesh list;
        list.m_numTriangles = int(setup.mesh.triangle_count);
        list.m_triangleIndexBase = reinterpret_cast<const unsigned char *>(setup.mesh.indices);
        list.m_triangleIndexStride = 3 * sizeof(uint32_t);
        list.m_numVertices = int(setup.mesh.vertex_count);
        list.m_vertexBase = reinterpret_cast<const unsigned char *>(setup.mesh.vertices);
        list.m_vertexStride = sizeof(tsp_vec3);
        triangles.addIndexedMesh(list);
        return keep(new btBvhTriangleMeshShape(&triangles, true));
    }

    btRigidBody *add_body(btCollisionShape *shape, float mass, btVector3 position = {0, 0, 0}) {
        btRigidBody::btRigidBodyConstructionInfo info(
            mass, nullptr, shape, to_bullet(def.chassis.inertia) * (mass > 0 ? 1.0F : 0.0F));
        info.m_startWorldTransform.setOrigin(position);
        btRigidBody *body = bodies.emplace_back(new btRigidBody(info)).get();
        world.addRigidBody(body);
        return body;
    }

    void add_car(btCollisionShape *box, size_t index) {
        /* Made apart, so that the broad phase does not pair them all. */
        btRigidBody *body = add_body(box, def.chassis.mass, btVector3(10 * float(index), 50, 0));
        body->setActivationState(DISABLE_DEACTIVATION);
        if (setup.swept) {
            body->setCcdMotionThreshold(0.2F);
            body->setCcdSweptSphereRadius(0.25F);
        }
        /* Its springs and dampers are given for each kg of the car. */
        btRaycastVehicle::btVehicleTuning tuning;
        tuning.m_suspensionStiffness = def.suspension.stiffness / def.chassis.mass;
        tuning.m_suspensionCompression = def.suspension.bump_damping / def.chassis.mass;
        tuning.m_suspensionDamping = def.suspension.rebound_damping / def.chassis.mass;
        tuning.m_maxSuspensionTravelCm = 100 * def.suspension.travel;
        tuning.m_maxSuspensionForce = 25 * def.chassis.mass;
        tuning.m_frictionSlip = def.tyre.mu;
        auto *vehicle = vehicles.emplace_back(new btRaycastVehicle(tuning, body, &rays)).get();
        vehicle->setCoordinateSystem(0, 1, 2);
        for (int wheel = 0; wheel < 4; wheel++) {
            btVector3 top =
                to_bullet(drooped_hub(&def, wheel)) + btVector3(0, def.suspension.travel, 0);
            vehicle->addWheel(top, btVector3(0, -1, 0), btVector3(-1, 0, 0), def.suspension.travel,
                              def.wheel.radius, tuning, wheel < 2);
        }
        world.addAction(vehicle);
    }

    course setup;
    tsp_vehicle_def def;
    GroundRays rays;
    btTriangleIndexVertexArray triangles;
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    std::vector<std::unique_ptr<btRaycastVehicle>> vehicles;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broad_phase, &solver, &configuration};
};

} // namespace

const char *bullet_build(void) {
    static const std::string text =
        "Bullet " + std::to_string(btGetVersion() / 100) + "." +
        std::to_string(btGetVersion() % 100 / 10) + std::to_string(btGetVersion() % 10) +
        (btIsDoublePrecision() ? ", double" : ", single") + " precision";
    return text.c_str();
}

const simulator BULLET_SIMULATOR = simulator_of<BulletCars>("Bullet");
