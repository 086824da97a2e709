// The work of the native row vehicle/flat/100: cars that steer and accelerate from 15 m/s for 2 s,
// with controls set and speeds read ten times a second. A unit is one car for a step of 1/60 s.
// The peers cast rays against static ground alone, which is their fastest way.
import RAPIER from '@dimforge/rapier3d-compat';
import loadJolt from 'jolt-physics';
import { Car, World } from 'truespin';
import { buildOf } from './compare.js';

const [COUNT, TICKS, STEPS, SPEED] = [100, 20, 6, 15];
const van = new Car('van');
const car = new Car('reference', Object.fromEntries(van.fields().map(({ name }) => [name, van.get(name)])
  .filter(([name]) => /^(engine|clutch|gearbox)\./.test(name))));
const [mass, inertia, size, centre, radius, travel, stiffness, damping] = [
  'chassis.mass',
  'chassis.inertia',
  'box0.size',
  'chassis.centre_of_mass',
  'wheel.radius',
  'suspension.travel',
  'suspension.stiffness',
  'suspension.bump_damping',
].map((name) => car.get(name));
const LOCK = car.get('steering.lock_deg') * Math.PI / 180;
const [ZERO, UPRIGHT] = [{ x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: 0, w: 1 }];
const each = (make) => Array.from({ length: COUNT }, (_, i) => make(i));
const startOf = (i, y) => ({ x: 12 * (i % 32) - 190, y, z: 12 * Math.floor(i / 32) });

/** The top of each wheel's travel, from the centre of mass. */
const mounts = [0, 1, 2, 3].map((wheel) => {
  const axle = (key) => car.get(`axle${wheel >> 1}.${key}`);
  return {
    x: (0.5 - wheel % 2) * axle('track'),
    y: axle('height') + travel - centre.y,
    z: axle('position') - centre.z,
  };
});

function ours() {
  const world = new World();
  world.addGround();
  const cars = each(() => world.addVehicle(car));
  return {
    place: (i) => cars[i].teleport(startOf(i, 0), UPRIGHT, { ...ZERO, z: SPEED }),
    speed: (i) => cars[i].speed,
    position: (i) => cars[i].getState().position,
    control: (i, throttle, steer) => cars[i].setControls({ throttle, steer }),
    tick: () => world.tick(STEPS / 60),
  };
}

async function rapier() {
  await RAPIER.init();
  const world = new RAPIER.World({ ...ZERO, y: -9.81 });
  world.integrationParameters.numSolverIterations = 1;
  world.createCollider(RAPIER.ColliderDesc.cuboid(2000, 1, 2000).setTranslation(0, -1, 0));
  const cars = each(() => {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setCanSleep(false)
      .setAdditionalMassProperties(mass, ZERO, inertia, UPRIGHT));
    world.createCollider(RAPIER.ColliderDesc.cuboid(size.x / 2, size.y / 2, size.z / 2).setDensity(0), body);
    const vehicle = world.createVehicleController(body);
    vehicle.setIndexForwardAxis = 2;
    mounts.forEach((mount, wheel) => {
      vehicle.addWheel(mount, { ...ZERO, y: -1 }, { ...ZERO, x: -1 }, travel, radius);
      vehicle.setWheelSuspensionStiffness(wheel, stiffness / mass);
      vehicle.setWheelSuspensionCompression(wheel, damping / mass);
      vehicle.setWheelSuspensionRelaxation(wheel, damping / mass);
    });
    return vehicle;
  });
  return {
    place(i) {
      const body = cars[i].chassis();
      body.setTranslation(startOf(i, centre.y), true);
      body.setRotation(UPRIGHT, true);
      body.setLinvel({ ...ZERO, z: SPEED }, true);
      body.setAngvel(ZERO, true);
    },
    speed: (i) => cars[i].currentVehicleSpeed(),
    position: (i) => cars[i].chassis().translation(),
    control(i, throttle, steer) {
      for (const wheel of [0, 1]) {
        cars[i].setWheelSteering(wheel, steer * LOCK);
        cars[i].setWheelEngineForce(wheel + 2, throttle * mass);
      }
    },
    tick() {
      for (let step = 0; step < STEPS; step++) {
        for (const vehicle of cars) vehicle.updateVehicle(1 / 60, RAPIER.QueryFilterFlags.ONLY_FIXED);
        world.step();
      }
    },
  };
}

function joltWorld(Jolt, still, moving) {
  const settings = new Jolt.JoltSettings();
  const pairs = settings.mObjectLayerPairFilter = new Jolt.ObjectLayerPairFilterTable(3);
  pairs.EnableCollision(still, moving);
  pairs.EnableCollision(moving, moving);
  pairs.EnableCollision(still, 2); // the wheels' rays
  const trees = settings.mBroadPhaseLayerInterface = new Jolt.BroadPhaseLayerInterfaceTable(3, 2);
  [0, 1, 1].forEach((tree, i) => trees.MapObjectToBroadPhaseLayer(i, new Jolt.BroadPhaseLayer(tree)));
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(trees, 2, pairs, 3);
  return new Jolt.JoltInterface(settings);
}

function joltVehicleSettings(Jolt) {
  const settings = new Jolt.VehicleConstraintSettings();
  mounts.forEach(({ x, y, z }, i) => {
    const wheel = Object.assign(new Jolt.WheelSettingsWV(), {
      mPosition: new Jolt.Vec3(x, y, z),
      mSuspensionMinLength: 0,
      mSuspensionMaxLength: travel,
      mRadius: radius,
      mAngularDamping: 0,
      mMaxSteerAngle: i < 2 ? LOCK : 0,
    });
    Object.assign(wheel.mSuspensionSpring, { mMode: Jolt.ESpringMode_StiffnessAndDamping,
      mStiffness: stiffness, mDamping: damping });
    settings.mWheels.push_back(wheel);
  });
  const drive = new Jolt.WheeledVehicleControllerSettings();
  drive.mDifferentials.push_back(
    Object.assign(new Jolt.VehicleDifferentialSettings(), { mLeftWheel: 2, mRightWheel: 3 }),
  );
  settings.mController = drive;
  return settings;
}

async function jolt() {
  const Jolt = await loadJolt();
  const world = joltWorld(Jolt, 0, 1);
  const system = world.GetPhysicsSystem();
  const bodies = system.GetBodyInterface();
  const upright = new Jolt.Quat(0, 0, 0, 1);
  const addBox = (half, y, motion, layer) => {
    const settings = Object.assign(new Jolt.BodyCreationSettings(
      new Jolt.BoxShape(new Jolt.Vec3(...half)),
      new Jolt.RVec3(0, y, 0),
      upright,
      motion,
      layer,
    ), {
      mOverrideMassProperties: Jolt.EOverrideMassProperties_CalculateInertia,
      mAllowSleeping: false,
      mLinearDamping: 0,
    });
    settings.mMassPropertiesOverride.mMass = mass;
    const body = bodies.CreateBody(settings);
    bodies.AddBody(body.GetID(), Jolt.EActivation_Activate);
    return body;
  };
  addBox([2000, 1, 2000], -1, Jolt.EMotionType_Static, 0);
  const settings = joltVehicleSettings(Jolt);
  const cars = each(() => {
    const body = addBox([size.x / 2, size.y / 2, size.z / 2], 1, Jolt.EMotionType_Dynamic, 1);
    const vehicle = new Jolt.VehicleConstraint(body, settings);
    vehicle.SetVehicleCollisionTester(new Jolt.VehicleCollisionTesterRay(2));
    system.AddConstraint(vehicle);
    system.AddStepListener(new Jolt.VehicleConstraintStepListener(vehicle));
    return { body, drive: Jolt.castObject(vehicle.GetController(), Jolt.WheeledVehicleController) };
  });
  return {
    place(i) {
      bodies.SetPositionRotationAndVelocity(cars[i].body.GetID(), new Jolt.RVec3(...Object.values(startOf(i,
        centre.y))), upright, new Jolt.Vec3(0, 0, SPEED), new Jolt.Vec3(0, 0, 0));
      if (i === COUNT - 1) system.OptimizeBroadPhase();
    },
    speed: (i) => cars[i].body.GetLinearVelocity().Length(),
    position: (i) => ({ x: cars[i].body.GetPosition().GetX(), z: cars[i].body.GetPosition().GetZ() }),
    control: (i, throttle, steer) => cars[i].drive.SetDriverInput(throttle, -steer, 0, 0),
    tick: () => world.Step(STEPS / 60, STEPS),
  };
}

export async function carSides() {
  const engines = {
    truespin: ours(),
    [buildOf('@dimforge/rapier3d-compat')]: await rapier(),
    [`${buildOf('jolt-physics')}, wasm-compat`]: await jolt(),
  };
  return Object.entries(engines).map(([name, engine]) => ({
    name,
    units: COUNT * TICKS * STEPS,
    prepare: () => each(engine.place),
    run() {
      for (let tick = 0; tick < TICKS; tick++) {
        for (let i = 0; i < COUNT; i++) {
          const throttle = Math.min(Math.max(0.5 * (16 + 0.15 * tick - engine.speed(i)), 0), 0.5);
          engine.control(i, throttle, 0.04 * Math.cos(0.3 * tick));
        }
        engine.tick();
      }
    },
    // How far each car has gone, in m. Cars that keep to the speeds that are asked for go 33.
    outcome: () => each((i) => {
      const [end, start] = [engine.position(i), startOf(i, 0)];
      return Math.hypot(end.x - start.x, end.z - start.z);
    }),
  }));
}
