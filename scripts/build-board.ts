import { build } from "esbuild";

/** The page that `crewline board` serves: one script, one stylesheet, and nothing to fetch from elsewhere. */
export async function buildBoard(): Promise<string[]> {
  const { metafile } = await build({
    metafile: true,
    entryPoints: ["index.html", "icon.svg", "main.tsx", "styles/main.css"].map((file) => `src/web/page/${file}`),
    entryNames: "[name]",
    outdir: "dist/board",
    loader: { ".html": "copy", ".svg": "copy" },
    bundle: true,
    format: "esm",
    target: "es2023",
    minify: true,
    logLevel: "warning",
  });
  return Object.keys(metafile.inputs);
}
