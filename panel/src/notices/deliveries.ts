import { html, nothing } from "lit";
import type { DeliveryStatus, NoticeDelivery } from "../data/schema";
import { chatHref } from "../state/route.ts";
import { moment } from "../text/format.ts";

const statuses: Record<DeliveryStatus, [label: string, look: string]> = {
  pending: ["Waiting", "warn"],
  sent: ["Sent", "good"],
  failed: ["Failed", "bad"],
  dropped: ["Not needed", "muted"],
};

/** What became of one notice, at the destination with this name. */
export function deliveryLine({ at, summary, title, chat, status, reason }: NoticeDelivery, name: string) {
  const [label, look] = statuses[status];
  const subject = title ? `${title}: ${summary}` : summary;
  return html`<li class="small">
    <div class="row top">
      <p class="grow plain">${chat ? html`<a href=${chatHref(chat)}>${subject}</a>` : subject}</p>
      <span class=${look}>${label}</span>
    </div>
    <p class="note muted plain">${moment(at)} · ${name}</p>
    ${reason ? html`<p class="note plain ${look}">${reason}</p>` : nothing}
  </li>`;
}
