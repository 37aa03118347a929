// The calls about notices and where they go.
import { call, route } from "./api.ts";
import type { NewChannel, NoticeDestination, NoticeOverview, NoticeSettings } from "./schema";

export const overview = () => call<NoticeOverview>("GET", "api/notices");
export const configure = (settings: NoticeSettings) => call<NoticeSettings>("PUT", "api/notices/settings", settings);
export const destinations = () => call<NoticeDestination[]>("GET", "api/notices/destinations");
export const sendTest = (id: string) => call("POST", route`notices/destinations/${id}/test`);
export const addChannel = (channel: NewChannel) => call<NoticeDestination>("POST", "api/notices/channels", channel);
export const removeChannel = (id: string) => call("DELETE", route`notices/channels/${id}`);
