// Opens the print view, which is loaded on use. `print/` has the rest.

import { onUse } from "../core/on-use";

const view = onUse(() => import("../print/view"));

export function openPrintView(): void {
  void view().then((loaded) => loaded?.open());
}
