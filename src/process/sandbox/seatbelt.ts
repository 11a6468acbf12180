import type { Access, Sandbox } from "./layout.ts";

const ALLOWED: Record<Access, string> = {
  read: "deny file-write*",
  write: "allow file-write*",
  repository: "deny file-write*",
  none: "deny file-read* file-write* network-outbound",
};

/** macOS's sandbox, in which the last rule that matches decides. Paths go in as parameters, and so need no quoting. */
export const seatbelt: Sandbox = {
  wrap({ rules }) {
    const profile = [
      '(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))',
      // The system's own tools keep their caches here, beside the temporary folder.
      '(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/C/"))',
      ...rules.map(({ access }, index) => `(${ALLOWED[access]} (subpath (param "P${index}")))`),
    ];
    const paths = rules.flatMap(({ path }, index) => ["-D", `P${index}=${path}`]);
    return { argv: ["/usr/bin/sandbox-exec", "-p", profile.join("\n"), ...paths, "--"] };
  },
  toInstall: "It is part of macOS: restore /usr/bin/sandbox-exec.",
  toAllow: "One sandbox cannot start inside another: run Crewline from an ordinary terminal.",
};
