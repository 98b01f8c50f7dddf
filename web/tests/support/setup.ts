import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "./terra";
import { buildWorld } from "./world";

export default async function setup() {
  const folder = mkdtempSync(join(tmpdir(), "terra-web-"));
  const warehouse = join(folder, "warehouse");
  const { args, tokens } = buildWorld(folder, warehouse);
  const server = await serve(warehouse, args);
  Object.assign(process.env, { WORLD_URL: server.url, ...tokens });
  return async () => {
    await server.stop();
    rmSync(folder, { recursive: true });
  };
}
