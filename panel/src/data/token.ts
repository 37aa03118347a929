// Base64url, for names and paths in addresses, which ingress would refuse or change as they are.

export const token = (text: string) =>
  btoa(String.fromCharCode(...new TextEncoder().encode(text)))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** Gives "" for what is no token. */
export function fromToken(spelled: string): string {
  try {
    const bytes = atob(spelled.replaceAll("-", "+").replaceAll("_", "/"));
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  } catch {
    return "";
  }
}
