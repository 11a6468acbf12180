import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { messageOf, Refusal } from "../team/refusal.ts";
import { didYouMean, listOf, quote, unique } from "../team/text.ts";
import { foldersInRepository } from "./vendors/files.ts";
import { loadVendors } from "./vendors/index.ts";
import type { Role, RoleFormat, Vendor } from "./vendors/vendor.ts";

const MAX_BYTES = 65_536;

interface RoleFile {
  path: string;
  vendor: Vendor;
  /** The names that it answers to: the one in it, and the file's. */
  names: string[];
  /** The role, or why the file holds none. */
  content: Role | string;
}

async function contentOf(path: string, format: RoleFormat): Promise<Role | string> {
  try {
    const found = statSync(path);
    if (!found.isFile() || found.size > MAX_BYTES) return `it is not a file of at most ${MAX_BYTES} bytes`;
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    const role = await format.parse(text.replace(/\r\n?/g, "\n"));
    return role.instructions ? role : "it has no instructions";
  } catch (error) {
    return messageOf(error);
  }
}

function filesOf(vendor: Vendor, project: string): Promise<RoleFile>[] {
  const format = vendor.roles;
  if (!format) return [];
  return foldersInRepository(project)
    .map((folder) => join(folder, format.folder))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((path) => extname(path) === format.extension)
    .map(async (path) => {
      const content = await contentOf(path, format);
      const stem = basename(path, format.extension);
      return { path, vendor, names: [(typeof content !== "string" && content.name) || stem, stem], content };
    });
}

/**
 * Reads an agent that the project defines for any vendor's CLI. If several have the name, `vendor`'s own wins. A model
 * and an effort mean something only to the vendor that the file is for.
 */
export async function findRole(name: string, project: string, vendor: Vendor | undefined): Promise<Role> {
  const vendors = unique([...(vendor ? [vendor] : []), ...(await loadVendors()).values()]);
  const files = await Promise.all(vendors.flatMap((each) => filesOf(each, project)));
  const file = files.find(({ names }) => names.some((each) => each.toLowerCase() === name.toLowerCase()));
  if (!file) {
    const known = unique(files.flatMap(({ names }) => names.slice(0, 1)));
    const places = vendors.flatMap(({ roles }) => (roles ? `${roles.folder}/NAME${roles.extension}` : []));
    const nextStep =
      known.length > 0 ? `${didYouMean(name, known)}Use: ${listOf(known)}.` : `Write it in ${places.join(" or ")}.`;
    throw new Refusal("INVALID_ARGUMENT", `The project has no role ${quote(name)}.`, nextStep);
  }
  const { path, content } = file;
  if (typeof content === "string")
    throw new Refusal("INVALID_CONFIG", `Cannot use ${path}: ${content}.`, "Correct it.");
  return { ...content, name: content.name || name, ...(file.vendor !== vendor && { model: "", effort: "" }) };
}
