// Terminals, and the socket to one.
import { call, route, socketUrl } from "./api.ts";
import type { Problem, Terminal, TerminalControl, TerminalEvent, TerminalSize } from "./schema";

export const listTerminals = () => call<Terminal[]>("GET", route`terminals`);
export const openTerminal = (chat: string, size: TerminalSize) =>
  call<Terminal>("POST", route`chats/${chat}/terminal`, size);
export const closeTerminal = (id: string) => call("DELETE", route`terminals/${id}`);

const piece = 16 << 10;
const silenceMs = 40_000;
const longestRetryMs = 5_000;

export interface Screen {
  /** Shows output in order, and calls back once it has. */
  write(output: Uint8Array | string, shown?: () => void): void;
  size(): TerminalSize;
  /** Called when connected, inputLost or ended has changed. */
  changed(): void;
}

/** Keeps a screen attached to a terminal. Input is sent once: what a lost connection takes with it is never repeated. */
export class TerminalLink {
  connected = false;
  /** Some input may not have arrived. It holds until the next Enter. */
  inputLost = false;
  ended?: Problem;
  private socket?: WebSocket;
  /** The silence deadline while there is a socket, the next attempt while there is none. */
  private timer = 0;
  private failures = 0;
  private waiting: Uint8Array<ArrayBuffer>[] = [];
  private untaken = 0;
  private toReplay = 0;
  /** A screen answers some output by itself, and must not answer old output again. */
  private replays = 0;

  constructor(
    readonly id: string,
    private readonly screen: Screen,
  ) {
    this.connect();
  }

  type(input: Uint8Array<ArrayBuffer>) {
    if (this.replays || !this.connected) return;
    if (this.inputLost && input.includes(13)) {
      this.inputLost = false;
      this.screen.changed();
    }
    if (input.length === 1 && input[0] === 3) this.waiting = []; // Ctrl+C also calls off the rest of a paste
    for (let at = 0; at < input.length; at += piece) this.waiting.push(input.subarray(at, at + piece));
    this.pump();
  }

  resize() {
    this.control({ size: this.screen.size() });
  }

  /** Lets go of the terminal, which the server then keeps for a while. */
  leave() {
    clearTimeout(this.timer);
    if (this.socket) {
      this.socket.onclose = this.socket.onmessage = null;
      this.socket.close();
    }
    if (this.toReplay) this.screen.write("", () => this.replays--);
    this.inputLost ||= this.untaken > 0;
    Object.assign(this, { socket: undefined, connected: false, waiting: [], untaken: 0, toReplay: 0 });
  }

  private connect() {
    const url = socketUrl(route`terminals/${this.id}/socket`);
    this.socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
    this.expectTraffic();
    this.socket.onclose = () => this.retry();
    this.socket.onmessage = ({ data }) => {
      this.expectTraffic();
      if (typeof data === "string") this.heed(JSON.parse(data));
      else this.show(new Uint8Array(data));
    };
  }

  private retry() {
    this.leave();
    this.timer = window.setTimeout(() => this.connect(), Math.min(250 * 2 ** this.failures++, longestRetryMs));
    this.screen.changed();
  }

  private expectTraffic() {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.retry(), silenceMs);
  }

  private heed({ replay, taken, heartbeat, ended }: TerminalEvent) {
    if (heartbeat) this.control({});
    if (taken) {
      this.untaken -= taken;
      this.pump();
    }
    if (replay !== undefined) {
      Object.assign(this, { connected: true, failures: 0, toReplay: replay });
      if (replay) this.replays++;
      this.screen.write("\x1bc"); // a full reset, in its place among the output
      this.resize();
      this.screen.changed();
    }
    if (ended) {
      this.ended = ended;
      this.leave();
      this.screen.changed();
    }
  }

  private show(output: Uint8Array) {
    const { socket } = this;
    const old = Math.min(this.toReplay, output.length);
    this.toReplay -= old;
    if (old) this.screen.write(output.subarray(0, old), this.toReplay ? undefined : () => this.replays--);
    this.screen.write(output.subarray(old), () => socket === this.socket && this.control({ seen: output.length }));
  }

  private pump() {
    for (let next = this.waiting[0]; next && this.untaken + next.length <= 2 * piece; next = this.waiting[0]) {
      this.socket?.send(next);
      this.untaken += next.length;
      this.waiting.shift();
    }
  }

  private control(message: TerminalControl) {
    if (this.connected) this.socket?.send(JSON.stringify(message));
  }
}
