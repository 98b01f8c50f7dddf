import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

const app = join(import.meta.dirname, "app");
const dist = join(import.meta.dirname, "dist");

/** Writes a `.gz` beside each file, so that the server never compresses anything. */
const precompress: Plugin = {
  name: "precompress",
  apply: "build",
  writeBundle() {
    for (const file of readdirSync(dist, { recursive: true, withFileTypes: true })) {
      const path = join(file.parentPath, file.name);
      if (file.isFile() && !path.endsWith(".woff2")) writeFileSync(`${path}.gz`, gzipSync(readFileSync(path)));
    }
  },
};

export default defineConfig({
  root: app,
  base: "./",
  plugins: [precompress],
  build: {
    outDir: dist,
    emptyOutDir: true,
    // The Content-Security-Policy allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 700,
    license: { fileName: "licenses.txt" },
    reportCompressedSize: false,
    rolldownOptions: {
      input: ["index.html", "admin.html", "scene.html", "status.html"].map((page) => join(app, page)),
    },
  },
  server: {
    // `npm run dev` draws on a running `terra serve`.
    proxy: { "^/(api/|tiles/|xyz/|wms)": process.env.TERRA_URL ?? "http://127.0.0.1:8080" },
  },
});
