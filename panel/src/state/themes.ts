import { Saved } from "../data/saved.ts";

/** The colours that page.css defines, in the order in which a palette gives them. */
const roles = ["accent", "on-accent", "page", "card", "text", "muted", "line", "bad", "warn", "good"];

const palettes: Record<string, [scheme: "light" | "dark", colours: string]> = {
  Light: ["light", "#0a68a8 #fff #f6f7f8 #fff #1b1e22 #585f68 #dfe2e6 #b3261e #8a5200 #176b32"],
  Dark: ["dark", "#6bbcf5 #06213a #131416 #1c1d20 #e6e8ea #a4aab2 #35383d #ff9c92 #f2bd63 #7fd497"],
  Paper: ["light", "#96421a #fff #f2ebdd #fbf7ee #2b2419 #5f5443 #dfd4bf #a5221b #7a4a00 #1f6230"],
  Lavender: ["light", "#5b3fc0 #fff #f1eefa #fcfbff #201b30 #58526e #ddd7ee #ad2036 #804d00 #17672f"],
  Forest: ["dark", "#8fd6a4 #0b2615 #101814 #17221c #e2ebe4 #a3b6a9 #2f4036 #ffa094 #ecc272 #a5d97f"],
  Midnight: ["dark", "#a3b5ff #101a45 #0b1020 #121a30 #e4e8f7 #a5afd0 #2a3556 #ff9fa6 #f2c477 #82d9ad"],
};

/** The themes by name. With "", the page follows Home Assistant, or the system outside it. */
export const themes = Object.keys(palettes);

const saved = new Saved<string>("theme", Number.POSITIVE_INFINITY);

export const chosenTheme = () => saved.get("") ?? "";

export function chooseTheme(name: string) {
  saved.set("", name || undefined);
  wearTheme();
}

/** Gives a theme's colours as CSS variables. */
export function themeColours(name: string): [variable: string, colour: string][] {
  const colours = palettes[name]?.[1].split(" ") ?? [];
  return roles.map((role, index) => [`--${role}`, colours[index] ?? ""]);
}

export function wearTheme() {
  const name = chosenTheme();
  for (const [variable, colour] of themeColours(name)) document.documentElement.style.setProperty(variable, colour);
  document.body.style.colorScheme = palettes[name]?.[0] ?? "";
}
