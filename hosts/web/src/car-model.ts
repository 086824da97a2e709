// Finds a car's wheels in plain triangles.
import { groupsIn } from './body.js';
import { Car } from './car.js';
import * as abi from './generated/abi.js';
import { type MeshData, readMesh } from './track.js';
import { nameOf, type Settings, TruespinError } from './values.js';
import { c, core, readArray, structArray } from './whole.js';

/** A node of a model's tree. List nodes depth first. */
export interface ModelNode {
  name: string;
  /** An earlier node's index, or −1 for the root. */
  parent: number;
  /** From its own frame to the model's, column-major. */
  matrix: ArrayLike<number>;
}

/** Triangles of one material, in their node's frame. List meshes in the order of their nodes. */
export interface ModelMesh {
  node: number;
  materialName?: string;
  positions: ArrayLike<number>;
  normals?: ArrayLike<number>;
  indices: ArrayLike<number>;
}

/** Triangles that move together: in the car's frame for the body, else about a wheel's centre. */
export interface CarPiece extends Omit<MeshData, 'colors'> {
  mount: abi.CarMount;
  /** Which wheel; −1 for the body. */
  wheel: number;
  /** The index of the mesh that it was cut from. */
  mesh: number;
  /** For each vertex, its index in that mesh. */
  sourceVertices: Uint32Array;
}

/** What need not be guessed: the axes, such as 'minus-z', the scale and the wheels' names. */
export type CarHints = Settings<abi.CarHints>;
export type ModelWheel = abi.ModelWheel;

export interface FoundCar {
  /** A car whose mass, power and grip suit the model's size and kind. */
  car: Car;
  /** What it is most like, such as 'bus' or 'kart'. */
  type: string;
  wheels: ModelWheel[];
  pieces: CarPiece[];
}

function writeMesh(at: number, { positions, normals, indices }: ModelMesh): void {
  const count = groupsIn(positions, 3, 'positions');
  if (normals && normals.length !== positions.length) {
    throw new TruespinError('invalid', 'a mesh must have as many normals as positions');
  }
  // Texture coordinates are copied to the pieces, so these say where each vertex came from.
  const numbers = new Uint32Array(2 * count).map((_, i) => i >> 1);
  core.setWord(at + abi.MESH.vertexCount, count);
  core.setWord(at + abi.MESH.positions, core.copy(new Float32Array(positions)));
  core.setWord(at + abi.MESH.normals, normals ? core.copy(new Float32Array(normals)) : 0);
  core.setWord(at + abi.MESH.uvs, core.copy(new Float32Array(numbers)));
  core.setWord(at + abi.MESH.triangleCount, groupsIn(indices, 3, 'indices'));
  core.setWord(at + abi.MESH.indices, core.copy(new Uint32Array(indices)));
}

/** Makes a tsp_model. */
function modelOf(nodes: readonly ModelNode[], meshes: readonly ModelMesh[]): number {
  const model = core.allocate(abi.MODEL.sizeof);
  const setMatrix = (at: number, matrix: ArrayLike<number>): void => {
    core.f32.subarray(at >> 2, (at + abi.MAT4.sizeof) >> 2).set(matrix);
  };
  core.setWord(model + abi.MODEL.host, core.struct(abi.HOST, c.web_host));
  core.u8[model + abi.MODEL.isGltf] = 1; // three.js's models face +Z, as glTF's do
  core.setWord(model + abi.MODEL.nodeCount, nodes.length);
  core.setWord(model + abi.MODEL.nodes, structArray(abi.MODEL_NODE, nodes, (at, node) => {
    core.setWord(at + abi.MODEL_NODE.name, core.text(node.name));
    core.setWord(at + abi.MODEL_NODE.parent, node.parent);
    setMatrix(at + abi.MODEL_NODE.world, node.matrix);
  }));
  core.setWord(model + abi.MODEL.meshCount, meshes.length);
  core.setWord(model + abi.MODEL.meshes, structArray(abi.MODEL_MESH, meshes, (at, mesh) => {
    core.setWord(at + abi.MODEL_MESH.name, core.text(''));
    core.setWord(at + abi.MODEL_MESH.materialName, core.text(mesh.materialName ?? ''));
    c.tsp_default_material(at + abi.MODEL_MESH.material);
    writeMesh(at + abi.MODEL_MESH.mesh, mesh);
  }));
  core.setWord(model + abi.MODEL.partCount, meshes.length);
  core.setWord(model + abi.MODEL.parts, structArray(abi.MODEL_PART, [...meshes.keys()], (at, i) => {
    core.setWord(at + abi.MODEL_PART.node, meshes[i].node);
    core.setWord(at + abi.MODEL_PART.mesh, i);
    setMatrix(at + abi.MODEL_PART.transform, nodes[meshes[i].node].matrix);
  }));
  return model;
}

function readPiece(at: number, meshes: number): CarPiece {
  const { positions, normals, indices, uvs } = readMesh(at + abi.CAR_PIECE.mesh);
  return {
    positions, normals, indices,
    mount: nameOf(abi.CarMount, core.word(at + abi.CAR_PIECE.mount)),
    wheel: core.i32[(at + abi.CAR_PIECE.wheel) >> 2],
    mesh: (core.word(at + abi.CAR_PIECE.source) - meshes) / abi.MODEL_MESH.sizeof,
    sourceVertices: new Uint32Array(positions.length / 3).map((_, i) => uvs?.[2 * i] ?? 0),
  };
}

/** Finds which way a model faces and where its wheels are, and cuts it up so that they can turn. */
export function findCar(
  nodes: readonly ModelNode[], meshes: readonly ModelMesh[], hints: CarHints = {}): FoundCar {
  return core.scoped(() => {
    const model = modelOf(nodes, meshes);
    const given = core.struct(abi.CAR_HINTS, c.tsp_default_car_hints);
    abi.writeCarHints(core, given, hints, 'the hints');
    const found = core.create((out) => c.tsp_car_model_create(model, given, out, 0));
    const field = (offset: number): number => core.word(found + offset);
    try {
      return {
        car: new Car('', (car) => {
          core.check(c.tsp_car_model_derive(found, car + abi.CAR.vehicle, 0));
        }),
        type: core.readText(field(abi.CAR_MODEL.type)),
        wheels: readArray(abi.MODEL_WHEEL, found + abi.CAR_MODEL.wheels,
          field(abi.CAR_MODEL.wheelCount), (at) => abi.readModelWheel(core, at)),
        pieces: readArray(abi.CAR_PIECE, field(abi.CAR_MODEL.pieces), field(abi.CAR_MODEL.pieceCount),
          (at) => readPiece(at, core.word(model + abi.MODEL.meshes))),
      };
    } finally {
      c.tsp_car_model_destroy(found);
    }
  });
}
