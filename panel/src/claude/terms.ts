import { mdiShieldOffOutline } from "@mdi/js";
import { html } from "lit";
import "../ui/cb-picker.ts";
import { capitalised } from "../text/format.ts";
import { icon } from "../ui/styles.ts";

/** What the composer shows in a Claude Code chat, in place of Codex's mode and options. */
export function claudeTerms(model: string, choose: (model: string) => void) {
  const choices = [...new Set(["", "opus", "sonnet", "haiku", model])].map((value) => ({
    value,
    name: capitalised(value) || "Default model",
  }));
  return html`
    <p slot="above" class="caveat row muted">${icon(mdiShieldOffOutline)}Claude Code runs under its own permissions, outside the sandbox.</p>
    <cb-picker label="Model" .value=${model} .choices=${choices} @cb-pick=${(event: CustomEvent<string>) => choose(event.detail)}></cb-picker>
  `;
}
