import { isRecord } from "../../team/parse.ts";
import { messageOf, Refusal } from "../../team/refusal.ts";
import { type Change, readText } from "../files.ts";
import { json } from "./json.ts";
import { type KeyPath, type Syntax, valueAt } from "./syntax.ts";
import { toml } from "./toml.ts";

const BYTE_ORDER_MARK = "\uFEFF";

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

/** One of a coding CLI's settings files, edited in memory. Nothing is written until its `change` is applied. */
export class SettingsFile {
  readonly path: string;
  readonly #syntax: Syntax;
  readonly #before: string | undefined;
  readonly #mark: string;
  readonly #details: string[] = [];
  #text: string;
  #data: unknown;

  constructor(path: string) {
    this.path = path;
    this.#syntax = path.endsWith(".toml") ? toml : json;
    this.#before = readText(path);
    this.#mark = this.#before?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
    this.#text = this.#before?.slice(this.#mark.length) ?? "";
    try {
      this.#data = this.#syntax.parse(this.#text);
    } catch (error) {
      throw this.#refusal(`is not valid ${this.#syntax.name} (${messageOf(error)})`);
    }
    if (this.#data === undefined)
      this.#edit(this.#text + (/\S[^\n]*$/.test(this.#text) ? "\n" : "") + this.#syntax.blank);
    if (!isRecord(this.#data)) throw this.#refusal("does not hold an object");
  }

  get(path: KeyPath): unknown {
    return valueAt(this.#data, path);
  }

  /** Adds what is missing: keys to objects, items to lists. A value that the user has set stays. */
  fill(path: KeyPath, wanted: unknown): void {
    const found = this.get(path);
    if (found === undefined) this.#put(path, wanted);
    else if (Array.isArray(wanted)) {
      if (!Array.isArray(found)) throw this.#refusal(`does not hold a list at ${path.join(".")}`);
      const missing = wanted.filter((item) => !found.includes(item));
      for (const item of missing.toReversed()) this.#edit(this.#syntax.put(this.#text, [...path, 0], item));
      if (missing.length > 0) this.#describe("+", path, missing);
    } else if (isRecord(wanted)) {
      if (!isRecord(found)) throw this.#refusal(`does not hold an object at ${path.join(".")}`);
      for (const [key, value] of Object.entries(wanted)) this.fill([...path, key], value);
    }
  }

  set(path: KeyPath, value: unknown): void {
    if (JSON.stringify(this.get(path)) !== JSON.stringify(value)) this.#put(path, value);
  }

  /** Removes a key, or these items of its list, and then whatever that has left empty. */
  remove(path: KeyPath, items?: readonly string[]): void {
    const found = this.get(path);
    if (found === undefined) return;
    if (items) {
      const places = Array.isArray(found) ? [...found.entries()].filter(([, item]) => items.includes(item)) : [];
      if (places.length === 0) return;
      // First to last, the reverse of how they went in, which restores the layout too.
      for (const [gone, [index]] of places.entries())
        this.#edit(this.#syntax.remove(this.#text, [...path, index - gone]));
      this.#describe(
        "-",
        path,
        places.map(([, item]) => item),
      );
    } else {
      this.#edit(this.#syntax.remove(this.#text, path));
      this.#details.push(`- ${path.join(".")}`);
    }
    for (let outer = path; outer.length > 0; outer = outer.slice(0, -1)) {
      if (isEmpty(this.get(outer))) this.#edit(this.#syntax.remove(this.#text, outer));
    }
  }

  get change(): Change {
    const { path } = this;
    const before = this.#before;
    if (this.#details.length === 0) return { path, before, after: before, details: [] };
    const isBlank = this.#text === this.#syntax.blank;
    return {
      path,
      before,
      after: isBlank ? undefined : this.#mark + this.#text,
      blank: this.#text,
      details: this.#details,
    };
  }

  #put(path: KeyPath, value: unknown): void {
    this.#edit(this.#syntax.put(this.#text, path, value));
    this.#describe("+", path, value);
  }

  #edit(text: string): void {
    this.#data = this.#syntax.parse(text);
    this.#text = text;
  }

  #describe(sign: "+" | "-", path: KeyPath, value: unknown): void {
    if (!isRecord(value))
      this.#details.push(`${sign} ${path.join(".")}: ${Array.isArray(value) ? value.join(", ") : value}`);
    else for (const [key, inner] of Object.entries(value)) this.#describe(sign, [...path, key], inner);
  }

  #refusal(fault: string): Refusal {
    return new Refusal("INVALID_CONFIG", `${this.path} ${fault}.`, "Correct it and try again. Nothing was changed.");
  }
}
