// From files to a client's link. `?delivery=` is an upload and then its review, and `?job=` its publishing.

import { inBackground } from "../background";
import type { Page } from "../page";
import { showPublishing } from "../review/publishing";
import { showDelivery } from "../upload/delivery";
import { showStart } from "../upload/start";

export async function show(page: Page): Promise<void> {
  const job = page.query.get("job");
  const delivery = page.query.get("delivery");
  if (job !== null) inBackground(showPublishing(job, page), page);
  else if (delivery !== null) inBackground(showDelivery(delivery, page), page);
  else await showStart(page);
}
