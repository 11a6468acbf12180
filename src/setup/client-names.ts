/** Apart from their layouts, because every command's start loads these. */
export const CLIENT_NAMES = ["claude", "codex", "gemini"] as const;

export type ClientName = (typeof CLIENT_NAMES)[number];
