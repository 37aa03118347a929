import { call, route } from "./api.ts";
import type { Device, HostStatus, Link } from "./schema";

export const listDevices = () => call<Device[]>("GET", route`sessions`);
export const hostStatus = () => call<HostStatus>("GET", route`host`);
export const newLink = () => call<Link>("POST", route`links`);
export const nameDevice = (id: string, name: string) => call("PATCH", route`sessions/${id}`, { name });
export const revokeDevice = (id: string) => call("DELETE", route`sessions/${id}`);
