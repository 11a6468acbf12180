import { type FeedLine, frame, type TeamView } from "./frame.ts";

const CSI = "\u001b[";
const PROMPT_ROWS = 2;
const FEED_LENGTH = 2_000;

/** The terminal: a frame that is redrawn in place, above rows that belong to the line editor. */
export class Screen {
  readonly #feed: FeedLine[] = [];
  #view: TeamView | undefined;
  #scroll = 0;

  get #frameRows(): number {
    return Math.max(process.stdout.rows - PROMPT_ROWS, 1);
  }

  open(): void {
    process.stdout.write(`${CSI}?1049h`);
    this.clearPrompt();
  }

  close(): void {
    process.stdout.write(`${CSI}r${CSI}?1049l`);
  }

  /** Also confines scrolling to the prompt's rows, so that a long line cannot push the frame up. */
  clearPrompt(): void {
    const first = this.#frameRows + 1;
    process.stdout.write(`${CSI}${first};${process.stdout.rows}r${CSI}${first};1H${CSI}J`);
  }

  show(view: TeamView): void {
    this.#view = view;
    this.draw();
  }

  add(...lines: FeedLine[]): void {
    if (lines.length === 0) return;
    this.#feed.push(...lines.slice(-FEED_LENGTH));
    this.#feed.splice(0, this.#feed.length - FEED_LENGTH);
    this.draw();
  }

  /** Moves back through the feed by `pages`, or forward if negative. */
  scrollBy(pages: number): void {
    this.#scroll = Math.max(this.#scroll + pages * Math.ceil(this.#frameRows / 3), 0);
    this.draw();
  }

  draw(): void {
    if (!this.#view) return;
    const lines = frame(this.#view, this.#feed, this.#scroll, process.stdout.columns, this.#frameRows);
    const rows = lines.map((line, row) => `${CSI}${row + 1};1H${CSI}2K${line}`);
    process.stdout.write(`\u001b7${rows.join("")}\u001b8`);
  }
}
