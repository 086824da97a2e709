/* Jolt's wheeled vehicle, tuned for speed: a true plane, wheel rays against static bodies only, no
 * locks, and a job system without threads. */
#include "peer.hpp"

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>
#include <Jolt/RegisterTypes.h>

#include <optional>
#include <vector>

namespace {

using namespace JPH;

enum Layer : ObjectLayer {
    STILL,
    MOVING,
    WHEEL_RAYS,
    LAYERS
};

Vec3 to_jolt(tsp_vec3 v) {
    return {v.x, v.y, v.z};
}

/* What must exist before any other part of Jolt does. */
struct Library {
    Library() {
        if (!Factory::sInstance) {
            RegisterDefaultAllocator();
            Factory::sInstance = new Factory();
            RegisterTypes();
        }
    }
};

class JoltCars : Library {
  public:
    explicit JoltCars(const course &wanted) : setup(wanted), def(*wanted.car) {
        pairs.EnableCollision(MOVING, STILL);
        pairs.EnableCollision(MOVING, MOVING);
        pairs.EnableCollision(WHEEL_RAYS, STILL);
        for (ObjectLayer layer = 0; layer < LAYERS; layer++) {
            trees.MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(layer != STILL));
        }
        tree_filter.emplace(trees, 2, pairs, LAYERS);
        uint count = uint(setup.car_count) + 2;
        system.Init(count, 0, 16 * count + 64, 8 * count + 64, trees, *tree_filter, pairs);
        system.SetGravity(to_jolt(setup.gravity));
        add_static(ground_shape());
        if (setup.wall.x > 0) {
            add_static(new BoxShape(to_jolt(setup.wall) / 2, 0));
        }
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

  private:
    BodyInterface &bodies() {
        return system.GetBodyInterfaceNoLock();
    }

    WheeledVehicleController &controller(size_t car) {
        return *static_cast<WheeledVehicleController *>(vehicles[car]->GetController());
    }

    Ref<Shape> ground_shape() const {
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

    void add_static(const Shape *shape) {
        BodyCreationSettings body(shape, Vec3::sZero(), Quat::sIdentity(), EMotionType::Static,
                                  STILL);
        body.mFriction = 0.5F;
        bodies().CreateAndAddBody(body, EActivation::DontActivate);
    }

    BodyCreationSettings chassis_settings() const {
        BodyCreationSettings body(new BoxShape(to_jolt(def.chassis.boxes[0].size) / 2),
                                  Vec3::sZero(), Quat::sIdentity(), EMotionType::Dynamic, MOVING);
        body.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
        body.mMassPropertiesOverride.mMass = def.chassis.mass;
        body.mMassPropertiesOverride.mInertia = Mat44::sScale(to_jolt(def.chassis.inertia));
        body.mLinearDamping = body.mAngularDamping = 0;
        body.mFriction = 0.5F;
        body.mAllowSleeping = false;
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
    ObjectLayerPairFilterTable pairs{LAYERS};
    BroadPhaseLayerInterfaceTable trees{LAYERS, 2};
    std::optional<ObjectVsBroadPhaseLayerFilterTable> tree_filter;
    TempAllocatorImpl scratch{32 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    Ref<VehicleCollisionTester> rays{new VehicleCollisionTesterRay(WHEEL_RAYS)};
    PhysicsSystem system;
    std::vector<Ref<VehicleConstraint>> vehicles;
};

} // namespace

const simulator JOLT_SIMULATOR = simulator_of<JoltCars>("Jolt");
