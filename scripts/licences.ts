import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of each package that has code among `bundledFiles`, since bundling is redistribution. */
export function licencesOf(bundledFiles: readonly string[]): string {
  const folders = bundledFiles.flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file.replaceAll("\\", "/"))?.[0] ?? [],
  );
  const notices = [...new Set(folders)].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder).filter((file) => /^(licen[sc]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join(
      "\n\n",
    );
  });
  return [...new Set(notices)].sort().join(`\n${"-".repeat(80)}\n`);
}
