import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import RAPIER from '@dimforge/rapier3d-compat';
import { Mesh, Object3D, PlaneGeometry, Vector3 } from 'three';
import { Car, Logger, Race, Replay, ReplayRecorder, Scene, Session, Track, World } from 'truespin';
import * as interp from 'truespin/interp';
import { RapierFleet } from 'truespin/rapier';
import { CarModel, trackMesh, trianglesOf } from 'truespin/three';
import { aboutX, boxCar, inSource, near, temporaryFolder, truespin, xyz } from './support.js';

const G = 9.81;
const file = (path) => ({ name: path, data: readFileSync(inSource(path)) });

function flatWorld(options) {
  const world = new World(options);
  world.addGround();
  return world;
}

test('a ball falls as g·t²/2, and lands on a transformed three.js mesh', () => {
  const world = new World();
  const floor = new Mesh(new PlaneGeometry(10, 10)).translateY(2).rotateX(-Math.PI / 2);
  const ground = world.addGround({ mesh: trianglesOf(floor), surfaces: [{ tag: 7 }] });
  const ball = world.addBody({ shapes: [{ kind: 'sphere', radius: 0.5 }], position: xyz(0, 10, 0) });
  world.tick(1);
  near(ball.getState().position.y, 10 - G / 2, 0.1);
  world.tick(1);
  assert.deepEqual(new Set([world.events()[0].a, world.events()[0].b]), new Set([ball, ground]));
  near(ball.getState().position.y, 2.5, 0.01);
  const hit = world.castRay(xyz(3, 5, 0), xyz(0, -1, 0), 10);
  assert.deepEqual([hit.body, hit.surface.tag], [ground, 7]);
  near(hit.distance, 3, 1e-5);
  assert.throws(() => world.addBody({ shapes: [], mas: 1 }), /a body has no field "mas"/);
  assert.throws(() => world.addGround({ mesh: { vertices: [1, 2] } }), /multiple of 9/);
});

test('a parked car\'s wheels carry its weight, also after its mass is changed by name', () => {
  const world = flatWorld();
  const vehicle = world.addVehicle(new Car('van', { 'chassis.mass': 1500 }), {});
  const load = () => [0, 1, 2, 3].reduce((sum, i) => sum + vehicle.getWheel(i).load, 0);
  world.tick(1);
  near(load(), 1500 * G, 100);
  vehicle.set({ 'chassis.mass': 1800 });
  world.tick(5);
  near(load(), 1800 * G, 100);
  assert.throws(() => vehicle.get('chassis.mas'), /did you mean chassis.mass/);
  assert.throws(() => vehicle.set({ 'chassis.mass': -1 }), /chassis.mass/);
  assert.throws(() => vehicle.getWheel(4), /no wheel 4/);
  assert.throws(() => vehicle.setControls({ throttle: NaN }), { code: 'not-finite' });
});

test('every field of every built-in car is read, set and saved by its name', () => {
  assert.ok(Car.builtins.includes('tank'));
  for (const name of Car.builtins) {
    const car = new Car(name);
    const values = Object.fromEntries(car.fields().map((f) => [f.name, car.get(f.name)]));
    assert.ok(Object.keys(values).length > 80);
    assert.equal(String(car.with(values)), String(car));
    assert.equal(String(new Car({ name: 'saved.ini', data: String(car) })), String(car));
  }
});

test('files are read from memory, and a bad one is named with its line', () => {
  const [ini, tir] = ['ini', 'tir'].map((end) => file(`tests/determinism/measured.${end}`));
  assert.match(new Car(ini, {}, [tir]).get('tyre.model'), /magic/);
  assert.throws(() => new Car(ini), /measured.tir cannot be opened: .* as { name, data }/);
  assert.throws(() => new Car({ name: 'a.ini', data: '[chassis]\nmas = 1' }), /a.ini:2: chassis.mas/);
  assert.throws(() => new Car({ name: 'a.ini', data: '' }), /a.ini: /);
  assert.throws(() => new Replay({ name: 'b', data: 'not a replay' }), /b: /);
  const track = new Track(file('tests/determinism/circuit.geojson'), { width: 11 });
  near(track.locate(track.place(100, 2).point).offset, 2, 0.01);
  assert.ok(trackMesh(track).geometry.index.count > 1000);
});

test('a snapshot brings back a freed vehicle with its driver, and the same future', () => {
  const world = flatWorld();
  const vehicle = world.addVehicle('sports', {});
  vehicle.setDriver((controls, time) => Object.assign(controls, { throttle: 1, steer: time / 20 }));
  const snapshot = world.save();
  world.tick(2);
  const { hash } = world;
  assert.ok(vehicle.speed > 3);
  vehicle.free();
  assert.throws(() => vehicle.speed, /the vehicle has been freed/);
  world.restore(snapshot);
  world.tick(2);
  assert.equal(world.hash, hash);
  assert.throws(() => world.restore(snapshot.subarray(0, 50)), { code: 'invalid' });
});

test('a driver\'s exception reaches the caller, and freeing a scene frees all made from it', () => {
  const scene = new Scene();
  const world = flatWorld({ scene });
  const vehicle = world.addVehicle('van', {});
  vehicle.setDriver(() => world.free());
  assert.throws(() => scene.tick((seconds) => world.tick(seconds)), /inside a callback/);
  vehicle.setDriver(undefined);
  scene.tick((seconds) => world.tick(seconds));
  scene.free();
  assert.throws(() => vehicle.getState(), /the world has been freed/);
  assert.throws(() => new World({ scene: new interp.Scene() }), /not "truespin\/interp"/);
});

test('a newcomer\'s mistakes are answered in the terms of JavaScript', () => {
  const world = new World({ scene: new Scene() });
  assert.throws(() => world.tick(1), /inside scene\.frame\(\)/);
  world.scene.free();
  assert.throws(() => new Scene(20), /tickRate: 20/);
  assert.throws(() => new Car('van', { chassis: { mass: 900 } }), /chassis is an object/);
  assert.throws(() => new Car('van', { 'chassis.mass': null }), /chassis.mass is "null"/);
  assert.throws(() => new Replay(new Uint8Array(9)), /must be { name, data }/);
  assert.throws(() => new Track('monza'), /monza: is not a built-in track; give 'builtin', or .* { name, data }/);
  assert.throws(() => new Car('cars/van.ini'), /{ name, data }/);
  assert.throws(() => new Track(5), /must be { name, data }/);
  assert.throws(() => new Race(new World(), new Track(), 3), /a race must be an object with .*laps/);
  assert.throws(() => new CarModel({ scene: boxCar() }), /glTF's scene/);
});

test('a model\'s wheels are found whichever way it faces, and are drawn on the ground', () => {
  const model = new CarModel(boxCar().rotateY(Math.PI / 2));
  near(model.wheels[0].centre.z - model.wheels[2].centre.z, 2.6, 1e-3);
  assert.equal(model.wheels[0].name, 'wheel_front_left');
  assert.ok(model.wheels[0].wheel.children[0].geometry.hasAttribute('uv'));
  const scene = new Scene({ tickRate: 10 });
  const world = flatWorld({ scene });
  model.bind(world.addVehicle(model.car, { speed: 20 }));
  for (let frame = 0; frame < 66; frame++) scene.advance(1 / 60, (seconds) => world.tick(seconds));
  const hub = model.wheels[0].wheel.getWorldPosition(new Vector3());
  near(hub.y, 0.35, 0.02);
  near(hub.z, 21.3, 1);
  assert.throws(() => new CarModel(new Object3D()), /triangles/);
});

const truck = inSource('../shared/data/cars/CesiumMilkTruck.glb');
test('a real glTF truck has the wheels that the command line finds', { skip: !existsSync(truck) },
  async () => {
    const { GLTFLoader } = await import('three/addons/loaders/GLTFLoader.js');
    const untextured = new GLTFLoader().register(() => ({ name: 'none', loadTexture: async () => null }));
    const { scene } = await untextured.parseAsync(new Uint8Array(readFileSync(truck)).buffer, '');
    const { wheels } = truespin('.', 'inspect', truck);
    const found = new CarModel(scene).wheels;
    assert.equal(found.length, wheels.length);
    found.forEach((wheel, i) => near(wheel.position.z, wheels[i].position[2], 1e-3));
  });

test('a replay made here verifies on the command line, and plays where the car was', () => {
  const scene = new Scene({ tickRate: 10 });
  const race = new Race(new World({ scene }), new Track());
  const vehicle = race.enter('gt');
  const recorder = new ReplayRecorder(race);
  for (let i = 0; i < 100; i++) scene.tick((seconds) => race.world.tick(seconds));
  const data = recorder.finish();
  const folder = temporaryFolder();
  writeFileSync(`${folder}/race.replay`, data);
  assert.equal(truespin(folder, 'replay', 'race.replay', '--verify').hash, race.hash);
  const replay = new Replay({ name: 'race.replay', data });
  replay.seek(10);
  near(replay.node(0, 'chassis').getPose().position.z, vehicle.getState().position.z, 0.01);
  assert.equal(replay.cars[0].car.name, 'gt');
  near(replay.createTrack().length, race.track.length, 1e-9);
  assert.match(new Replay({ name: 'cut', data: data.subarray(0, -200) }).damage, /cut/);
});

test('over a slow link that loses packets, both ends finish with one race and one game state', () => {
  const race = new Race(new World(), new Track());
  race.enter('sports');
  race.enter('rally');
  const inFlight = [];
  let [frame, sent] = [0, 0];
  const optionsFor = (own, other) => ({
    stateSize: 4,
    send: (packet) => ++sent % 10 && inFlight.push([frame + 4, () => other().receive(packet)]),
    tick: (seconds) => {
      const { state, world } = own();
      state.setUint32(0, state.getUint32(0) + own().input(0).buttons + own().input(1).buttons);
      world.tick(seconds);
    },
  });
  const server = Session.serve(race, optionsFor(() => server, () => client));
  const client = Session.join(new World({ scene: new Scene() }), optionsFor(() => client, () => server));
  assert.throws(() => client.race, { code: 'wrong-state' });
  for (; frame < 900; frame++) {
    while (inFlight[0]?.[0] <= frame) inFlight.shift()[1]();
    client.setInput({ controls: { throttle: frame % 50 < 40 ? 0.5 : 0 }, buttons: 1 });
    if (frame === 700) server.end();
    client.advance(1 / 60);
    server.advance(1 / 60);
  }
  const { state, desyncs, car } = client.getStatus();
  assert.deepEqual([state, desyncs, client.race.hash], ['over', 0n, race.hash]);
  assert.ok(race.vehicle(car).getState().distance > 20 && server.state.getUint32(0) > 20);
  assert.equal(client.state.getUint32(0), server.state.getUint32(0));
  near(client.race.track.length, race.track.length, 1e-9);
  client.world.scene.free();
  assert.throws(() => client.advance(0), /freed/);
});

test('in Rapier a car parks still, and then accelerates as in the built-in world', async () => {
  await RAPIER.init();
  const rapier = new RAPIER.World(xyz(0, -G, 0));
  rapier.createCollider(RAPIER.ColliderDesc.cuboid(500, 1, 500).setTranslation(0, -1, 0));
  rapier.step();
  const fleet = new RapierFleet(RAPIER, rapier);
  const { vehicle, body } = fleet.addVehicle('van', {});
  fleet.tick(3);
  near(Math.hypot(...Object.values(body.linvel())), 0, 0.01);
  const world = flatWorld();
  const reference = world.addVehicle('van', {});
  for (const one of [vehicle, reference]) one.setControls({ throttle: 1 });
  fleet.tick(5);
  world.tick(5);
  near(body.linvel().z, reference.speed, 0.02 * reference.speed);
  assert.ok(reference.speed > 5);
});

test('truespin check finds the aliased wheel in the log of a three.js slerp', () => {
  const logger = new Logger();
  const object = new Object3D();
  const rate = 15 * Math.PI;
  for (let tick = 0; tick <= 30; tick++) {
    const sample = { quaternion: aboutX(rate * tick / 10), angularVelocity: xyz(rate, 0, 0) };
    logger.tick(tick / 10, 'wheel', sample);
    const next = object.quaternion.clone().copy(sample.quaternion);
    for (let frame = 0; tick > 0 && frame < 6; frame++) {
      object.quaternion.copy(aboutX(rate * (tick - 1) / 10)).slerp(next, frame / 6);
      object.updateMatrixWorld();
      logger.frame(tick / 10 + frame / 60, 'wheel', object);
    }
  }
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(logger.files())) writeFileSync(`${folder}/${name}`, text);
  assert.equal(truespin(folder, 'check', 'ticks', 'frames').faults[0].kind, 'aliased-spin');
});
