/* Two simulators in one Jolt world, which has no locks and no threads: Jolt's wheeled vehicle, and
 * truespin's vehicle model. Jolt's is tuned for speed, with wheel rays against static bodies only.
 */
#include "jolt_fleet.hpp"
#include "peer.hpp"

#include <Jolt/ConfigurationString.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace {

using namespace JPH;

Ref<Shape> ground_shape(const course &setup) {
    if (setup.mesh.triangle_count == 0) {
        return new PlaneShape(Plane(Vec3::sAxisY(), 0), nullptr, 2000);
    }
    VertexList vertices;
    IndexedTriangleList triangles;
    for (size_t i = 0; i < setup.mesh.vertex_count; i++) {
        tsp_vec3 v = setup.mesh.vertices[i];
        vertices.push_back(Float3(v.x, v.y, v.z));
    }
    for (size_t i = 0; i < setup.mesh.triangle_count; i++) {
        const uint32_t *corners = &setup.mesh.indices[3 * i];
        triangles.push_back(IndexedTriangle(corners[0], corners[1], corners[2], 0));
    }
    return MeshShapeSettings(vertices, triangles).Create().Get();
}

void add_static(JoltWorld &world, const Shape *shape) {
    BodyCreationSettings body(shape, Vec3::sZero(), Quat::sIdentity(), EMotionType::Static,
                              JoltWorld::STILL);
    body.mFriction = 0.5F;
    world.add_body(body);
}

void add_course(JoltWorld &world, const course &setup) {
    add_static(world, ground_shape(setup));
    if (setup.wall.x > 0) {
        add_static(world, new BoxShape(to_jolt(setup.wall) / 2, 0));
    }
}

/* A ray gets no normal here, which would cost Jolt another call. */
float cast_in(const PhysicsSystem &system, const tsp_ray &ray) {
    const NarrowPhaseQuery &query = system.GetNarrowPhaseQueryNoLock();
    RVec3 from = to_jolt(ray.origin);
    Vec3 travel = to_jolt(ray.direction) * ray.length;
    if (ray.radius == 0) {
        RayCastResult hit;
        return (query.CastRay(RRayCast(from, travel), hit) ? hit.mFraction : 1) * ray.length;
    }
    SphereShape ball(ray.radius);
    ball.SetEmbedded();
    ClosestHitCollisionCollector<CastShapeCollector> hits;
    query.CastShape(RShapeCast(&ball, Vec3::sReplicate(1), RMat44::sTranslation(from), travel),
                    ShapeCastSettings(), from, hits);
    return (hits.HadHit() ? hits.mHit.mFraction : 1) * ray.length;
}

class JoltCars : JoltWorld {
  public:
    explicit JoltCars(const course &wanted)
        : JoltWorld(wanted.gravity, uint(wanted.car_count) + 2), setup(wanted), def(*wanted.car) {
        add_course(*this, setup);
        static const SpecifiedBroadPhaseLayerFilter static_only{BroadPhaseLayer(STILL)};
        rays->SetBroadPhaseLayerFilter(&static_only);
        VehicleConstraintSettings vehicle = vehicle_settings();
        BodyCreationSettings chassis = chassis_settings();
        for (size_t i = 0; i < setup.car_count; i++) {
            add_car(chassis, vehicle);
        }
    }

    void place(size_t car, tsp_placement start) {
        Quat rotation = Quat::sRotation(Vec3::sAxisY(), start.heading);
        Vec3 point(float(start.point.x), float(start.point.y), float(start.point.z));
        bodies().SetPositionRotationAndVelocity(
            vehicles[car]->GetVehicleBody()->GetID(), point + to_jolt(def.chassis.centre_of_mass),
            rotation, rotation * Vec3(0, 0, start.speed), Vec3::sZero());
        float omega = start.speed / def.wheel.radius;
        for (Wheel *wheel : vehicles[car]->GetWheels()) {
            wheel->SetAngularVelocity(omega);
        }
        VehicleTransmission &gearbox = controller(car).GetTransmission();
        float rpm = omega * def.gearbox.final_drive * VehicleEngine::cAngularVelocityToRPM;
        size_t gear = 0;
        while (gear + 1 < gearbox.mGearRatios.size() &&
               rpm * gearbox.mGearRatios[gear] > gearbox.mShiftUpRPM) {
            gear++;
        }
        gearbox.Set(int(gear) + 1, 1);
        controller(car).GetEngine().SetCurrentRPM(rpm * gearbox.mGearRatios[gear]);
        if (car + 1 == vehicles.size()) {
            system.OptimizeBroadPhase();
        }
    }

    void control(size_t car, tsp_controls controls) {
        controller(car).SetDriverInput(controls.throttle, -controls.steer, controls.brake, 0);
    }

    void tick(double seconds) {
        system.Update(float(seconds), int(std::lround(seconds * setup.step_hz)), &scratch, &jobs);
    }

    car_motion motion(size_t car) const {
        const Body *body = vehicles[car]->GetVehicleBody();
        Vec3 p = body->GetCenterOfMassPosition();
        return {{p.GetX(), p.GetY(), p.GetZ()},
                body->GetLinearVelocity().Dot(body->GetRotation().RotateAxisZ())};
    }

    float cast(const tsp_ray &ray) const {
        return cast_in(system, ray);
    }

  private:
    WheeledVehicleController &controller(size_t car) {
        return *static_cast<WheeledVehicleController *>(vehicles[car]->GetController());
    }

    BodyCreationSettings chassis_settings() const {
        BodyCreationSettings body = dynamic_body(
            new BoxShape(to_jolt(def.chassis.boxes[0].size) / 2), def.chassis.mass, 0.5F);
        body.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
        body.mMassPropertiesOverride.mInertia = Mat44::sScale(to_jolt(def.chassis.inertia));
        body.mMotionQuality = setup.swept ? EMotionQuality::LinearCast : EMotionQuality::Discrete;
        return body;
    }

    WheelSettingsWV *wheel_settings(int index) const {
        auto *wheel = new WheelSettingsWV;
        wheel->mPosition = to_jolt(drooped_hub(&def, index)) + Vec3(0, def.suspension.travel, 0);
        wheel->mSuspensionMinLength = 0;
        wheel->mSuspensionMaxLength = def.suspension.travel;
        wheel->mSuspensionSpring =
            SpringSettings(ESpringMode::StiffnessAndDamping, def.suspension.stiffness,
                           def.suspension.bump_damping);
        wheel->mRadius = def.wheel.radius;
        wheel->mInertia = def.wheel.inertia;
        wheel->mAngularDamping = 0;
        wheel->mMaxSteerAngle = index < 2 ? DegreesToRadians(def.steering.lock_deg) : 0;
        wheel->mMaxBrakeTorque = def.brakes.torque / 4;
        /* A constant limit, as Jolt scales the most that a tyre gives, not its force, by slip. */
        for (LinearCurve *grip : {&wheel->mLongitudinalFriction, &wheel->mLateralFriction}) {
            grip->Clear();
            grip->AddPoint(0, def.tyre.mu);
        }
        return wheel;
    }

    VehicleConstraintSettings vehicle_settings() const {
        auto *drive = new WheeledVehicleControllerSettings;
        drive->mEngine.mMaxTorque = def.engine.max_torque;
        drive->mEngine.mMinRPM = def.engine.idle_rpm;
        drive->mEngine.mMaxRPM = def.engine.max_rpm;
        drive->mEngine.mInertia = def.engine.inertia;
        const tsp_list &ratios = def.gearbox.ratios;
        drive->mTransmission.mGearRatios.assign(ratios.values, ratios.values + ratios.count);
        drive->mTransmission.mSwitchTime = def.gearbox.shift_time;
        drive->mDifferentials.resize(1);
        drive->mDifferentials[0].mLeftWheel = 2;
        drive->mDifferentials[0].mRightWheel = 3;
        drive->mDifferentials[0].mDifferentialRatio = def.gearbox.final_drive;
        VehicleConstraintSettings vehicle;
        vehicle.mController = drive;
        for (int wheel = 0; wheel < 4; wheel++) {
            vehicle.mWheels.push_back(wheel_settings(wheel));
        }
        return vehicle;
    }

    void add_car(const BodyCreationSettings &chassis, const VehicleConstraintSettings &settings) {
        Body *body = bodies().CreateBody(chassis);
        bodies().AddBody(body->GetID(), EActivation::Activate);
        VehicleConstraint *vehicle = vehicles.emplace_back(new VehicleConstraint(*body, settings));
        vehicle->SetVehicleCollisionTester(rays);
        /* The tyre's grip alone counts, as in the others. */
        vehicle->SetCombineFriction(
            [](uint, float &, float &, const Body &, const SubShapeID &) {});
        system.AddConstraint(vehicle);
        system.AddStepListener(vehicle);
    }

    course setup;
    tsp_vehicle_def def;
    Ref<VehicleCollisionTester> rays{new VehicleCollisionTesterRay(MOVING)};
    std::vector<Ref<VehicleConstraint>> vehicles;
};

/* The adapter is the sample's own, so its wheels also meet bodies that move. */
class OurCarsInJolt : JoltFleet {
  public:
    explicit OurCarsInJolt(const course &wanted)
        : JoltFleet(fleet_settings(wanted), uint(wanted.car_count) + 2), setup(wanted) {
        add_course(*this, setup);
        vehicles.resize(setup.car_count);
        for (tsp_vehicle *&vehicle : vehicles) {
            if (!fleet || tsp_fleet_add(fleet, setup.car, add_chassis(setup.car->chassis),
                                        TSP_NO_BODY, &vehicle, nullptr)) {
                std::abort();
            }
        }
    }

    void place(size_t car, tsp_placement start) {
        tsp_quat rotation = tsp_quat_about(tsp_v3(0, 1, 0), start.heading);
        tsp_vehicle_teleport(vehicles[car], start.point, rotation,
                             tsp_quat_rotate(rotation, tsp_v3(0, 0, start.speed)));
        if (car + 1 == vehicles.size()) {
            system.OptimizeBroadPhase();
        }
    }

    void control(size_t car, tsp_controls controls) {
        tsp_vehicle_set_controls(vehicles[car], controls);
    }

    void tick(double seconds) {
        for (long steps = std::lround(seconds * setup.step_hz); steps > 0; steps--) {
            step(1 / setup.step_hz);
        }
    }

    car_motion motion(size_t car) const {
        tsp_vehicle_state state = tsp_vehicle_get_state(vehicles[car]);
        return {vec3_of(to_jolt(state.position)), state.speed};
    }

    float cast(const tsp_ray &ray) const {
        return cast_in(system, ray);
    }

  private:
    static tsp_fleet_def fleet_settings(const course &setup) {
        tsp_fleet_def def = tsp_default_fleet_def();
        def.gravity = setup.gravity;
        def.step_hz = setup.step_hz;
        return def;
    }

    course setup;
    std::vector<tsp_vehicle *> vehicles;
};

} // namespace

const char *jolt_build(void) {
    static const std::string text =
        "Jolt " + std::to_string(JPH_VERSION_MAJOR) + "." + std::to_string(JPH_VERSION_MINOR) +
        "." + std::to_string(JPH_VERSION_PATCH) + ", " + GetConfigurationString();
    return text.c_str();
}

const simulator JOLT_SIMULATOR = simulator_of<JoltCars>("Jolt");
const simulator IN_JOLT_SIMULATOR = simulator_of<OurCarsInJolt>("truespin in Jolt");
