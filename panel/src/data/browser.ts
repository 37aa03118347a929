// The state of the model's browser.
import { call, route } from "./api.ts";
import type { BrowserStatus } from "./schema";

export const browserStatus = () => call<BrowserStatus>("GET", route`browser`);
export const recheckBrowser = () => call("POST", route`browser/check`);
