// The Copy link button.

import { linkTo } from "../state/address";
import type { State } from "../state/state";
import { byId } from "./dom";

const NOTICE_MS = 2500;

/** Safari allows a write only during the click itself, so the clipboard is handed a promise. */
async function copy(text: Promise<string>): Promise<void> {
  // Firefox has no `ClipboardItem` before version 127, and does allow a later write.
  if (typeof ClipboardItem === "undefined") return navigator.clipboard.writeText(await text);
  const blob = text.then((ready) => new Blob([ready], { type: "text/plain" }));
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
}

export function offerLink(current: () => State): void {
  const control = byId("copy-link");
  const { textContent: invitation } = control;
  control.addEventListener("click", async () => {
    control.textContent = await copy(linkTo(current())).then(
      () => "Copied",
      () => "Copy it from the address bar",
    );
    setTimeout(() => {
      control.textContent = invitation;
    }, NOTICE_MS);
  });
}
