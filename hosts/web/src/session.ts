// An online race with rollback, over any transport.
import { bytesOf } from './files.js';
import * as abi from './generated/abi.js';
import { Race } from './race.js';
import { Handle, Resource } from './resource.js';
import type { Tick } from './scene.js';
import { Track } from './track.js';
import { integer, type Settings, TruespinError } from './values.js';
import { c, core } from './whole.js';
import type { World } from './world.js';

export type Player = abi.Player;
export type PlayerInput = abi.PlayerInput;
export type SessionStatus = abi.SessionStatus;

export type SessionOptions = Settings<abi.SessionDef> & {
  /** Sends a packet, which may be lost, repeated or overtaken. A client's one peer is number 0. */
  send: (packet: Uint8Array<ArrayBuffer>, peer: number) => void;
  /**
   * Your game's rules, which must call `world.tick(seconds)`. They run at both ends, and again in
   * each rollback, so they may depend only on the world, `state` and `input()`.
   */
  tick?: Tick;
};

/** One end of an online race. Its transport must know whom a packet is from, and bar strangers. */
export class Session extends Resource {
  readonly world: World;
  readonly #send: SessionOptions['send'];
  readonly #state: { at: number; size: number };
  #race: Race | undefined;

  /** Makes a server. Each player who joins takes one of the race's cars from the computer. */
  static serve(race: Race, options: SessionOptions): Session {
    return new Session(race.world, race, options);
  }

  /** Makes a client in an empty world, which is freed with it. The server sends the race. */
  static join(world: World, options: SessionOptions): Session {
    return new Session(world, undefined, options);
  }

  private constructor(world: World, race: Race | undefined, options: SessionOptions) {
    const { send, tick = world.tick.bind(world), ...settings } = options;
    const size = settings.stateSize ?? 0;
    const state = core.keep(size);
    const user = core.addCallback((_, step) => {
      const seconds = core.f64[(step + abi.STEP.seconds) >> 3];
      if (world.scene) world.scene.tick(tick, seconds);
      else tick(seconds);
    });
    const release = (): void => {
      core.removeCallback(user);
      c.web_release(state);
    };
    let pointer;
    try {
      pointer = core.create((out) => {
        const def = core.allocate(abi.SESSION_DEF.sizeof);
        c.web_session_def(def, user);
        abi.writeSessionDef(core, def, settings, 'a session');
        core.setWord(def + abi.SESSION_DEF.state, size ? state : 0);
        core.setWord(def + abi.SESSION_DEF[race ? 'race' : 'world'], (race ?? world).pointer);
        return race ? c.tsp_session_serve(def, out, 0) : c.tsp_session_join(def, out, 0);
      });
    } catch (error) {
      release();
      throw error;
    }
    super(core, 'session', pointer, c.tsp_session_destroy);
    this.world = world;
    this.#race = race;
    this.#send = send;
    this.#state = { at: state, size };
    this.dependOn(world);
    this.onFree(() => {
      release();
      if (!race) world.free();
    });
  }

  /** Hands over a packet. A bad one is dropped and counted. */
  receive(packet: ArrayBuffer | ArrayBufferView, peer = 0): void {
    const bytes = bytesOf(packet, 'a packet');
    core.scoped(() => {
      c.tsp_session_receive(this.pointer, integer(peer, 'peer'), core.copy(bytes), bytes.length);
    });
  }

  /**
   * Moves on by that much real time, sends what is due, and draws the world's scene. Call it 30
   * times a second or more. It throws once a client is refused or has lost its server.
   */
  advance(seconds: number): void {
    core.check(c.tsp_session_advance(this.pointer, seconds, 0));
    const [peer, packet] = [core.id, core.scratch];
    for (let size; (size = c.tsp_session_take_packet(this.pointer, peer, packet));) {
      this.#send(core.u8.slice(packet, packet + size), core.word(peer));
    }
    c.tsp_session_get_status(core.scratch, this.pointer);
    this.world.scene?.draw(core.f32[(core.scratch + abi.SESSION_STATUS.alpha) >> 2]);
  }

  /** Says that a peer's connection has closed. */
  drop(peer: number): void {
    c.tsp_session_drop(this.pointer, integer(peer, 'peer'));
  }

  /** Sets what a client's player does. What is left out is zero. */
  setInput(input: Settings<PlayerInput>): void {
    core.u8.fill(0, core.scratch, core.scratch + abi.PLAYER_INPUT.sizeof);
    abi.writePlayerInput(core, core.scratch, input, 'an input');
    core.check(c.tsp_session_set_input(this.pointer, core.scratch));
  }

  /** In your `tick`: what a car's player does by the end of that tick. */
  input(car: number, out?: PlayerInput): PlayerInput {
    c.tsp_session_input(core.scratch, this.pointer, integer(car, 'car'));
    return abi.readPlayerInput(core, core.scratch, out);
  }

  /** Your game's own `stateSize` bytes, which roll back with the world. Do not keep this view. */
  get state(): DataView {
    return new DataView(core.u8.buffer, this.pointer && this.#state.at, this.#state.size);
  }

  /** Has a server start the race, however many players are in. */
  start(): void {
    core.check(c.tsp_session_start(this.pointer));
  }

  /** Has a server stop the race. Go on advancing it until its state is 'over'. */
  end(): void {
    core.check(c.tsp_session_end(this.pointer));
  }

  getStatus(out?: SessionStatus): SessionStatus {
    c.tsp_session_get_status(core.scratch, this.pointer);
    return abi.readSessionStatus(core, core.scratch, out);
  }

  /** Who has a car. */
  player(car: number): Player {
    c.tsp_session_player(core.scratch, this.pointer, integer(car, 'car'));
    return abi.readPlayer(core, core.scratch);
  }

  /** The race. A client has it once its state is past 'joining'. */
  get race(): Race {
    const pointer = c.tsp_session_race(this.pointer);
    if (!pointer) throw new TruespinError('wrong-state', 'the server has not sent the race yet');
    if (!this.#race) {
      const track = new Track(new Handle(c.tsp_session_track(this.pointer), true));
      track.dependOn(this);
      this.#race = new Race(this.world, track, new Handle(pointer, true));
    }
    return this.#race;
  }
}
