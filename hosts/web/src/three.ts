// The entry 'truespin/three': ground, cars and tracks from and for three.js.
import {
  BufferAttribute, BufferGeometry, Group, type InstancedMesh, type Material, Matrix4, Mesh,
  MeshStandardMaterial, type Object3D, Vector3,
} from 'three';
import type { Triangles } from './body.js';
import type { Car } from './car.js';
import {
  type CarHints, type CarPiece, findCar, type ModelMesh, type ModelNode, type ModelWheel,
} from './car-model.js';
import type { Replay } from './replay.js';
import type { MeshData, Track } from './track.js';
import { TruespinError } from './values.js';
import type { Vehicle } from './vehicle.js';

/** The triangles of a mesh that have one material. */
interface Part {
  geometry: BufferGeometry;
  material: Material;
  indices: Uint32Array;
}

// `instanceof` would fail in a page that has two copies of three.js.
function isMesh(object: Object3D): object is Mesh {
  return 'isMesh' in object && (object as Mesh).geometry.hasAttribute('position');
}

/** The world matrix of each instance of a mesh. */
function instancesOf(mesh: Mesh): Matrix4[] {
  if (!('isInstancedMesh' in mesh)) return [mesh.matrixWorld];
  const instanced = mesh as InstancedMesh;
  return Array.from({ length: instanced.count }, (_, i) => {
    const matrix = new Matrix4();
    instanced.getMatrixAt(i, matrix);
    return matrix.premultiply(mesh.matrixWorld);
  });
}

/** The vertices as they are drawn, with any skin and morph targets, and then transformed. */
function positionsOf(mesh: Mesh, matrix = new Matrix4()): Float32Array {
  const positions = new Float32Array(3 * mesh.geometry.getAttribute('position').count);
  const point = new Vector3();
  for (let i = 0; i < positions.length; i += 3) {
    mesh.getVertexPosition(i / 3, point).applyMatrix4(matrix).toArray(positions, i);
  }
  return positions;
}

function partsOf({ geometry, material }: Mesh): Part[] {
  const { index, drawRange } = geometry;
  const all = index
    ? new Uint32Array(index.array)
    : new Uint32Array(geometry.getAttribute('position').count).map((_, i) => i);
  const part = (its: Material, start: number, count: number): Part => ({
    geometry, material: its, indices: all.subarray(
      Math.max(start, drawRange.start), Math.min(start + count, drawRange.start + drawRange.count)),
  });
  const parts = Array.isArray(material)
    ? geometry.groups.map((g) => part(material[g.materialIndex ?? 0], g.start, g.count))
    : [part(material, 0, Infinity)];
  return parts.filter(({ indices }) => indices.length > 0);
}

/** The triangles of an object and of all under it, in the world, for `world.addGround({ mesh })`. */
export function trianglesOf(root: Object3D): Triangles {
  const vertices: number[] = [];
  const indices: number[] = [];
  root.updateWorldMatrix(true, true);
  root.traverse((object) => {
    if (!isMesh(object)) return;
    const parts = partsOf(object);
    for (const matrix of instancesOf(object)) {
      const first = vertices.length / 3;
      for (const number of positionsOf(object, matrix)) vertices.push(number);
      for (const part of parts) for (const index of part.indices) indices.push(first + index);
    }
  });
  return { vertices: new Float32Array(vertices), indices: new Uint32Array(indices) };
}

function geometryOf({ positions, normals, indices }: Omit<MeshData, 'colors'>): BufferGeometry {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
  if (normals) geometry.setAttribute('normal', new BufferAttribute(normals, 3));
  return geometry.setAttribute('position', new BufferAttribute(positions, 3));
}

/** A track's road, paint and land. */
export function trackMesh(track: Track): Mesh {
  const data = track.mesh();
  const geometry = geometryOf(data);
  if (data.colors) geometry.setAttribute('color', new BufferAttribute(data.colors, 4));
  return new Mesh(geometry, new MeshStandardMaterial({ vertexColors: true }));
}

/** An attribute's values at those vertices, as plain floats. */
function gather(geometry: BufferGeometry, name: string, vertices: Uint32Array): Float32Array {
  const attribute = geometry.getAttribute(name);
  const size = attribute.itemSize;
  return new Float32Array(vertices.length * size).map(
    (_, i) => attribute.getComponent(vertices[Math.floor(i / size)], i % size));
}

function meshOf(piece: CarPiece, part: Part): Mesh {
  const geometry = geometryOf(piece);
  for (const [name, { itemSize }] of Object.entries(part.geometry.attributes)) {
    // The piece has been turned into the car's frame, and has no skeleton.
    if (/^(position|normal|tangent|skin)/.test(name)) continue;
    const values = gather(part.geometry, name, piece.sourceVertices);
    geometry.setAttribute(name, new BufferAttribute(values, itemSize));
  }
  return new Mesh(geometry, part.material);
}

/** Lists a tree of objects as wheel finding takes it, with the part that each mesh is. */
function describe(root: Object3D): { nodes: ModelNode[]; meshes: (ModelMesh & Part)[] } {
  const nodes: ModelNode[] = [];
  const meshes: (ModelMesh & Part)[] = [];
  const visit = (object: Object3D, parent: number): void => {
    // GLTFLoader keeps the file's own name here, and strips some characters from `name`.
    const name = String(object.userData.name ?? object.name);
    const self = nodes.push({ name, parent, matrix: object.matrixWorld.elements }) - 1;
    if (isMesh(object)) {
      const { geometry } = object;
      const positions = positionsOf(object);
      const all = new Uint32Array(positions.length / 3).map((_, i) => i);
      const normals = geometry.hasAttribute('normal') ? gather(geometry, 'normal', all) : undefined;
      for (const matrix of instancesOf(object)) {
        const node = matrix === object.matrixWorld
          ? self
          : nodes.push({ name, parent: self, matrix: matrix.elements }) - 1;
        for (const part of partsOf(object)) {
          meshes.push({ ...part, node, positions, normals, materialName: part.material.name });
        }
      }
    }
    for (const child of object.children) visit(child, self);
  };
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  visit(root, -1);
  return { nodes, meshes };
}

/** A loaded model, cut up so that its wheels turn. Add `object` to your scene, not the model. */
export class CarModel {
  /** A car that fits the model. */
  readonly car: Car;
  /** What it is most like, such as 'bus' or 'kart'. */
  readonly type: string;
  /** All that is drawn. */
  readonly object = new Group();
  /** All but the wheels, facing +Z. Lights or a camera can go under it. */
  readonly body = new Group();
  /** Each wheel as it was found, with what only steers and what spins. */
  readonly wheels: readonly (ModelWheel & { hub: Group; wheel: Group })[];

  /** Finds the wheels by their shapes and names. The model's materials are shared, not copied. */
  constructor(model: Object3D, hints: CarHints = {}) {
    if (!('isObject3D' in model)) {
      throw new TruespinError('invalid', 'the model must be an Object3D, such as a loaded glTF\'s scene');
    }
    const { nodes, meshes } = describe(model);
    const { car, type, wheels, pieces } = findCar(nodes, meshes, hints);
    this.car = car;
    this.type = type;
    this.wheels = wheels.map((wheel) => ({ ...wheel, hub: new Group(), wheel: new Group() }));
    this.object.add(this.body);
    for (const { hub, wheel, centre } of this.wheels) {
      hub.position.copy(centre);
      wheel.position.copy(centre);
      this.object.add(hub, wheel);
    }
    for (const piece of pieces) {
      const group = piece.mount === 'body' ? this.body : this.wheels[piece.wheel][piece.mount];
      group.add(meshOf(piece, meshes[piece.mesh]));
    }
  }

  /** Draws a vehicle, or a car of a replay, and returns `object`. */
  bind(vehicle: Vehicle): Group;
  bind(replay: Replay, car: number): Group;
  bind(source: Vehicle | Replay, car = 0): Group {
    const driven = 'wheelNodes' in source;
    if (driven && source.wheelCount !== this.wheels.length) {
      throw new TruespinError('invalid',
        `the vehicle has ${source.wheelCount} wheels, but the model has ${this.wheels.length}`);
    }
    (driven ? source.node : source.node(car)).bind(this.body);
    this.wheels.forEach((groups, i) => {
      for (const name of ['hub', 'wheel'] as const) {
        (driven ? source.wheelNodes(i)[name] : source.node(car, `${name}${i}`)).bind(groups[name]);
      }
    });
    return this.object;
  }
}
