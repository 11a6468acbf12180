import type { VNode } from "preact";

/** Strokes on a grid of 16 by 16. */
const PATHS = {
  tasks: "M2.5 2.5h4v11h-4zM9.5 2.5h4v7h-4z",
  graph: "M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5",
  mail: "M2 3.5h12v9H2zM2 4l6 5 6-5",
  events: "M2.5 4h.5M6 4h7.5M2.5 8h.5M6 8h7.5M2.5 12h.5M6 12h7.5",
  timeline: "M2 4h7M5 8h9M3.5 12h6",
  workflows: "M4 2.5v11l9-5.5z",
  report: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  changes: "M5 2v6M2 5h6M8 12h6M12.5 3l-9 10",
  bell: "M3 11.5c1-1 1-2.5 1-5a4 4 0 0 1 8 0c0 2.5 0 4 1 5zM6.5 13.5h3",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.5 3.5L13 4.5",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  stop: "M8 1.7a6.3 6.3 0 1 0 0 12.6a6.3 6.3 0 0 0 0-12.6M6.2 6.2h3.6v3.6H6.2zM7.4 7.4h1.2v1.2H7.4z",
  power: "M8 2v6M4.5 4.2a5.2 5.2 0 1 0 7 0",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
  back: "M10 3.5L5.5 8l4.5 4.5",
  forward: "M6 3.5L10.5 8L6 12.5",
  dark: "M13.5 9.5a5.8 5.8 0 1 1-7-7a4.6 4.6 0 0 0 7 7z",
  light:
    "M8 5.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
