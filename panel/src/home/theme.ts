import { framed } from "./frame.ts";

/** The variables of Home Assistant that page.css reads. */
const colours = [
  "--primary-color",
  "--text-primary-color",
  "--primary-background-color",
  "--card-background-color",
  "--primary-text-color",
  "--secondary-text-color",
  "--divider-color",
  "--error-color",
  "--warning-color",
  "--success-color",
];

/** Wears Home Assistant's theme, now and when it changes. No message carries it, so it is read off the parent's root. */
export function followTheme() {
  const theirs = framed && frameElement?.ownerDocument.documentElement;
  if (!theirs) return;
  const copy = () => {
    const theme = getComputedStyle(theirs);
    const ours = document.documentElement;
    for (const name of colours) ours.style.setProperty(name, theme.getPropertyValue(name));
    // A custom theme may be dark without saying so. Light text tells.
    const [red = 0, green = 0, blue = 0] =
      getComputedStyle(document.body)
        .color.match(/[\d.]+/g)
        ?.map(Number) ?? [];
    ours.style.colorScheme = red + green + blue > 3 * 128 ? "dark" : "light";
    ours.classList.add("themed");
  };
  new MutationObserver(copy).observe(theirs, { attributeFilter: ["style"] });
  copy();
}
