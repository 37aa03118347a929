/** Has the browser save what is at an address, under the name that the server gives. */
export const download = (href: string) => Object.assign(document.createElement("a"), { href, download: "" }).click();
