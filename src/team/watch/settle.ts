import type { Draft } from "../draft.ts";

export function settleWatch(_draft: Draft): void {}
