import { el } from "../../core/dom";
import { discardDelivery } from "../server/deliveries";
import { confirmed } from "../ui/dialog";
import { forget } from "./memory";
import { transfers } from "./transfer";

/** Gives whether the delivery has gone. */
export async function discardIfConfirmed(id: string, name: string): Promise<boolean> {
  const consequence = el(
    "p",
    {},
    `What has been uploaded of ${name || "it"} and not published is deleted from the server.`,
  );
  if (!(await confirmed("Discard this upload?", "Discard", consequence))) return false;
  transfers.get(id)?.pause();
  await discardDelivery(id);
  await forget(id);
  return true;
}
