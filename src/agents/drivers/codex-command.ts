import { string } from "./fields.ts";

const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;

/** Only shells in system folders count. A model can name any program as its shell, including one that it wrote. */
const SHELLS = [
  /^\/(usr\/|usr\/local\/|opt\/homebrew\/)?bin\/(ba|z)?sh -l?c$/,
  /^(C:\\Windows\\System32\\WindowsPowerShell\\v1\.0\\)?powershell(\.exe)?( -NoProfile)? -Command$/i,
  /^(C:\\Program Files\\(PowerShell|WindowsApps)\\\w[\w.-]*\\)?pwsh(\.exe)?( -NoProfile)? -Command$/i,
];

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\([$`"\\])/g, "$1"),
  );
}

/** The command as the model wrote it. Codex hands it to a shell, and reports those arguments quoted for POSIX. */
export function shellCommand(wrapped: unknown): string {
  const words = (string(wrapped).match(WORD) ?? []).map(unquote);
  const command = words.pop() ?? "";
  return SHELLS.some((shell) => shell.test(words.join(" "))) ? command : string(wrapped);
}
