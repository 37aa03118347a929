// Home Assistant's page, which frames the panel: its layout and its address. Messages are all that pass.

/** The page came through Home Assistant's ingress. */
export const throughIngress = location.pathname.includes("/api/hassio_ingress/");
export const framed = throughIngress && parent !== window;

const sides = ["top", "right", "bottom", "left"] as const;

interface Properties {
  type: string;
  narrow: boolean;
  route: { prefix: string; path: string };
  safeAreaInsets?: Record<(typeof sides)[number], string>;
}

function post(type: string, fields: object = {}) {
  parent.postMessage({ type: `home-assistant/${type}`, ...fields }, location.origin);
}

class Frame {
  /** Home Assistant is narrow and has given up its own bar, so the panel must offer the menu button. */
  narrow = false;
  /** Where Home Assistant shows the add-on: /SLUG or /app/SLUG. */
  private base = "";
  /** What follows the base, as last reported and as last asked for. They differ while a message is on its way. */
  private reported?: string;
  private path?: string;

  /** Calls back with the rest of Home Assistant's address when that has changed, and with nothing after other changes. */
  subscribe(changed: (path?: string) => void) {
    if (!framed) return;
    addEventListener("message", ({ source, origin, data }: MessageEvent<Properties | undefined>) => {
      if (source !== parent || origin !== location.origin || data?.type !== "home-assistant/properties") return;
      this.layOut(data);
      // The split between prefix and path differs between releases.
      const [, base = "", path = ""] = /^((?:\/app)?\/[^/]+)\/?(.*)/.exec(data.route.prefix + data.route.path) ?? [];
      const moved = path !== this.reported;
      this.base = base;
      this.reported = path;
      if (moved) this.path = path;
      changed(moved ? path : undefined);
    });
    post("subscribe-properties");
  }

  /** Changes Home Assistant's address, in a new step of its history or in place. */
  navigate(path: string, options: { replace: boolean }) {
    if (!this.base || path === this.path) return;
    this.path = path;
    post("navigate", { path: path ? `${this.base}/${path}` : this.base, options });
  }

  toggleMenu() {
    post("toggle-menu");
  }

  /** Takes the whole screen only when narrow, because kiosk mode would also fold the desktop's sidebar away. */
  private layOut({ narrow, safeAreaInsets }: Properties) {
    if (narrow !== this.narrow) {
      this.narrow = narrow;
      post("unsubscribe-properties");
      post("subscribe-properties", { kioskMode: narrow, handleSafeArea: narrow });
    }
    for (const side of sides) {
      document.documentElement.style.setProperty(`--inset-${side}`, (narrow && safeAreaInsets?.[side]) || null);
    }
  }
}

export const frame = new Frame();
