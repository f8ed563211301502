import { defineConfig } from "vite";
import { offline } from "./tools/offline.js";
import { reference } from "./tools/reference.js";

export default defineConfig({
  base: "./",
  plugins: [reference(), offline()],
  build: { target: "es2022", modulePreload: false },
  server: { fs: { allow: [".", "../crates/pipsum-wasm", "../examples"] } },
});
