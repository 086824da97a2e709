// Tracks and their meshes.
import { type NamedFile, withFiles } from './files.js';
import * as abi from './generated/abi.js';
import { Handle, Resource } from './resource.js';
import { type Settings, TruespinError } from './values.js';
import type { Placement } from './vehicle.js';
import { c, core, dvec3 } from './whole.js';

export type TrackOptions = Settings<Pick<abi.TrackDef, 'shape' | 'scale' | 'verge'>> & {
  /** m of road, in place of the file's widths. */
  width?: number;
};
export type TrackSpot = abi.TrackSpot;

/** Triangles to draw. The colours are linear, with four numbers for each vertex. */
export interface MeshData {
  positions: Float32Array;
  normals: Float32Array | undefined;
  colors: Float32Array | undefined;
  indices: Uint32Array;
}

/** @internal Copies a tsp_mesh. */
export function readMesh(mesh: number): MeshData & { uvs: Float32Array | undefined } {
  const count = core.word(mesh + abi.MESH.vertexCount);
  const floats = (field: number, { sizeof }: { sizeof: number }): Float32Array | undefined => {
    const at = core.word(mesh + field);
    return at ? core.f32.slice(at >> 2, (at + count * sizeof) >> 2) : undefined;
  };
  const indices = core.word(mesh + abi.MESH.indices) >> 2;
  return {
    positions: floats(abi.MESH.positions, abi.VEC3) ?? new Float32Array(),
    normals: floats(abi.MESH.normals, abi.VEC3),
    colors: floats(abi.MESH.colors, abi.COLOR),
    uvs: floats(abi.MESH.uvs, abi.UV),
    indices: core.u32.slice(indices, indices + 3 * core.word(mesh + abi.MESH.triangleCount)),
  };
}

function loadTrack(source: NamedFile | string, { width, ...track }: TrackOptions): number {
  if (typeof source === 'string' && source.toLowerCase() !== 'builtin') {
    throw new TruespinError('not-found', `${source}: is not a built-in track; give 'builtin', `
      + 'or a table, a GeoJSON file or a GPX file as { name, data }');
  }
  return withFiles(typeof source === 'string' ? [] : [source], () => core.create((out) => {
    const def = core.struct(abi.TRACK_FILE_DEF, c.tsp_default_track_file_def);
    c.web_host(def + abi.TRACK_FILE_DEF.track + abi.TRACK_DEF.host);
    abi.writeTrackFileDef(core, def, { width, track }, 'a track');
    return c.tsp_track_load(core.text(typeof source === 'string' ? source : source.name), def, out, 0);
  }));
}

/** A road with its kerbs, verges, barriers and grid. Freeing it frees the worlds that race on it. */
export class Track extends Resource {
  /** Reads a table, a GeoJSON file or a GPX file, or takes the built-in circuit. */
  constructor(source?: NamedFile | 'builtin', options?: TrackOptions);
  /** @internal Wraps a tsp_track. */
  constructor(handle: Handle);
  constructor(source: NamedFile | 'builtin' | Handle = 'builtin', options: TrackOptions = {}) {
    const { pointer, borrowed } = source instanceof Handle
      ? source
      : new Handle(loadTrack(source, options), false);
    super(core, 'track', pointer, borrowed ? undefined : c.tsp_track_destroy);
  }

  /** m of a lap. */
  get length(): number {
    return core.f64[(this.pointer + abi.TRACK.length) >> 3];
  }

  /** The road, its paint and the land around it. */
  mesh(): MeshData {
    core.check(c.tsp_track_mesh(this.pointer, core.scratch, 0));
    return readMesh(core.scratch);
  }

  /** The place `distance` metres along the road, and `offset` to the left of its middle. */
  place(distance: number, offset = 0): Placement {
    c.tsp_track_place(core.scratch, this.pointer, distance, offset);
    return abi.readPlacement(core, core.scratch);
  }

  /** Where a point is on the track. `near` is a distance at which it was lately. */
  locate(point: abi.Vec3, near = NaN): TrackSpot {
    return core.scoped(() => {
      c.tsp_track_locate(core.scratch, this.pointer, dvec3(point, 'point'), near);
      return abi.readTrackSpot(core, core.scratch);
    });
  }
}
