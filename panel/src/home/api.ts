// The calls by which a browser gets into the add-on, and the diagnostics.
import { call } from "../data/api.ts";
import type { Challenge, Pairing } from "../data/schema";

export const challenge = () => call<Challenge>("POST", "api/challenge");
export const prove = (secret: string) => call("POST", "api/proof", { secret });
export const printCode = () => call("POST", "api/codes");
export const redeem = (code: string) => call<Pairing>("POST", "api/redeem", { code });
export const diagnosticsUrl = "api/diagnostics";
