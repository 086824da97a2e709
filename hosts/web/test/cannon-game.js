// A cannon-es game, all but its loop, which the manual's example gives it.
import * as CANNON from 'cannon-es';
import * as THREE from 'three';

const world = new CANNON.World({ gravity: new CANNON.Vec3(0, -9.81, 0) });
const floor = new CANNON.Box(new CANNON.Vec3(2000, 1, 2000));
world.addBody(new CANNON.Body({ shape: floor, position: new CANNON.Vec3(0, -1, 0) }));
const car = new CANNON.RaycastVehicle({
  chassisBody: new CANNON.Body({
    mass: 150,
    shape: new CANNON.Box(new CANNON.Vec3(2, 0.2, 0.8)),
    position: new CANNON.Vec3(0, 0.6, 0),
    velocity: new CANNON.Vec3(-30, 0, 0),
  }),
});
const material = new THREE.MeshNormalMaterial();
const chassisMesh = new THREE.Mesh(new THREE.BoxGeometry(4, 0.4, 1.6), material);
const wheelMeshes = [[-1.3, 1], [-1.3, -1], [1.3, 1], [1.3, -1]].map(([x, z]) => {
  car.addWheel({
    radius: 0.35,
    suspensionStiffness: 30,
    suspensionRestLength: 0.3,
    directionLocal: new CANNON.Vec3(0, -1, 0),
    axleLocal: new CANNON.Vec3(0, 0, 1),
    chassisConnectionPointLocal: new CANNON.Vec3(x, 0, z),
  });
  return new THREE.Mesh(new THREE.BoxGeometry(0.7, 0.2, 0.2), material);
});
car.addToWorld(world);
const view = new THREE.Scene().add(chassisMesh, ...wheelMeshes);
const camera = new THREE.PerspectiveCamera().translateZ(8);
chassisMesh.add(camera);
const renderer = new THREE.WebGLRenderer();
document.body.append(renderer.domElement);
Object.assign(window, { game: { view, renderer, car, wheelMeshes, chassisMesh } });
