/** Gives the path that a link's address names in a workspace, without its line number, or "" if it names none. */
export function fileIn(href: string): string {
  const path = href
    .replace(/^(file:\/\/|sandbox:)(?=\/)/, "")
    .replace(/(:\d+(:\d+|-\d+)?|#L\d+[-\w]*|#[a-z][-\w]*)$/, "");
  const inside = path.startsWith("/") ? /^\/(?!\/).*\bworkspaces\/./.test(path) : !/^([^/]*:|[#?\\]|www\.)/i.test(path);
  try {
    return inside ? decodeURIComponent(path) : "";
  } catch {
    return path; // its percent sign is just that
  }
}
