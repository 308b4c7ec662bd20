import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../api/outlive_api/static",
    emptyOutDir: true,
    // Plotly and Swagger UI are one large chunk each, fetched only by the pages that use them.
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    // Fonts stay files, so that the content security policy need not allow them as data addresses.
    assetsInlineLimit: 0,
  },
  server: {
    // The Host header must stay the page's own, since the service compares it with the Origin of a write.
    proxy: { "^/(api/|openapi.json)": { target: "http://127.0.0.1:8000", changeOrigin: false } },
    fs: { allow: [".", "../docs"] },
  },
});
