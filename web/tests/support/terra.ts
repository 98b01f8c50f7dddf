// Runs the real binary, and GDAL to make its inputs and to check its outputs.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

const binary = process.env.TERRA ?? join(import.meta.dirname, "../../../target/debug/terra");

export function terra(warehouse: string, args: string[], expectedStatus = 0) {
  const run = spawnSync(binary, ["--warehouse", warehouse, ...args], { encoding: "utf8" });
  if (run.status !== expectedStatus) throw new Error(`terra ${args.join(" ")}: ${run.error ?? run.stderr}`);
  return run.stdout;
}

export async function serve(warehouse: string, args: string[] = [], listen = "127.0.0.1:0") {
  const server = spawn(binary, ["--warehouse", warehouse, "serve", "--listen", listen, ...args]);
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const closed = once(server, "close");
  const stop = async () => {
    server.kill("SIGKILL");
    await closed;
  };
  const links = [];
  for await (const line of createInterface(server.stdout)) {
    links.push(...(/http:\S+/.exec(line) ?? []));
    const [url, operatorUrl] = links;
    if (operatorUrl) return { url, operatorUrl, stop, process: server };
  }
  await closed;
  throw new Error(`terra serve stopped: ${log}`);
}

export function gdal(program: string, args: (string | number)[], input?: string) {
  const tools = process.env.TERRA_TOOLS;
  if (!tools) throw new Error("set TERRA_TOOLS to an environment with GDAL, or run scripts/test");
  const env = { GDAL_DATA: join(tools, "share/gdal"), PROJ_DATA: join(tools, "share/proj") };
  return execFileSync(join(tools, "bin", program), args.map(String), { env, input, encoding: "utf8" });
}

export function toLonLat(crs: string, x: number, y: number) {
  const text = gdal("gdaltransform", ["-s_srs", crs, "-t_srs", "EPSG:4326", "-output_xy"], `${x} ${y}\n`);
  return text.split(" ").map(Number);
}
