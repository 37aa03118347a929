import { ApiError, status, streamUrl } from "./api.ts";
import type { Event, Watch } from "./schema";

export type Connection = "connecting" | "open" | "lost" | "unpaired";
/** How pairing without the user went. It is tried again after "waiting", and after "asking", when the user may step in. */
export type Attempt = "paired" | "waiting" | "asking" | "refused";

const silenceMs = 40_000;
const longestRetryMs = 5_000;

/** The tab's one WebSocket. It reconnects by itself, and the server then starts over with snapshots. */
export class Stream {
  connection: Connection = "connecting";
  /** Called whenever the browser turns out to be unpaired. */
  pairItself = async (): Promise<Attempt> => "refused";
  private socket?: WebSocket;
  /** The silence deadline while there is a socket, the next attempt while there is none. */
  private timer = 0;
  private failures = 0;
  private recovering = false;
  private watched = "";

  /** onEvents is also called, with none, when only the connection changed. */
  constructor(private readonly onEvents: (events: Event[]) => void) {}

  /** Connects now, unless a socket exists. */
  connect() {
    if (this.socket) return;
    const socket = new WebSocket(streamUrl());
    this.socket = socket;
    this.expectTraffic();
    socket.onclose = () => this.drop();
    socket.onmessage = ({ data }) => {
      this.expectTraffic();
      const events: Event[] = JSON.parse(data);
      // Proxies accept the upgrade before asking the bridge, so only the greeting proves a connection.
      if (events[0]?.about) {
        this.failures = 0;
        this.watch(this.watched);
        this.connection = "open";
      }
      this.onEvents(events);
    };
  }

  /** Follows one chat, or none for "", across reconnects. */
  watch(chat: string) {
    this.watched = chat;
    if (this.socket?.readyState !== WebSocket.OPEN) return;
    this.socket.send(JSON.stringify({ watch: chat, paced: true } satisfies Watch));
  }

  /** Gives up the socket and finds out whether another is worth trying. */
  async drop() {
    clearTimeout(this.timer);
    if (this.socket) {
      this.socket.onclose = this.socket.onmessage = null;
      this.socket.close();
      this.socket = undefined;
    }
    if (this.connection === "open") this.report("lost");
    if (this.recovering) return;
    this.recovering = true;
    // Close codes do not survive ingress, so HTTP has to say whether this browser is still paired.
    const unpaired = await status().then(
      () => false,
      (error) => error instanceof ApiError && error.code === "unpaired",
    );
    const attempt = unpaired ? await this.pairItself() : "waiting";
    this.recovering = false;
    if (this.socket) return;
    const failures = this.failures++;
    if (attempt === "paired" && failures === 0) return this.connect();
    this.report(attempt === "asking" || attempt === "refused" ? "unpaired" : "lost");
    if (attempt === "refused") return;
    this.timer = window.setTimeout(() => this.connect(), Math.min(250 * 2 ** failures, longestRetryMs));
  }

  private report(connection: Connection) {
    this.connection = connection;
    this.onEvents([]);
  }

  private expectTraffic() {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.drop(), silenceMs);
  }
}
