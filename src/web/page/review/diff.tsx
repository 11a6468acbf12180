import { Fragment, type VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { count, plain } from "../format.ts";
import { Empty, Prose } from "../ui/parts.tsx";
import { CommentBox, type Comments, isAbout, placeOf } from "./comments.tsx";
import { type ChangedFile, filesOf, type Line, wordsOf } from "./files.ts";

/** Files beyond this many lines in all are drawn only when they are opened. */
const LINES_OPEN_AT_FIRST = 10_000;
/** The browser lays out only the blocks that are in view. */
const LINES_PER_BLOCK = 100;

interface FileProps {
  file: ChangedFile;
  comments: Comments | undefined;
}

function Row({ file: { path }, line, comments, isFirst }: FileProps & { line: Line; isFirst: boolean }): VNode {
  const numbers = { "data-before": line.before, "data-after": line.after };
  const comment = comments?.all.find((each) => isAbout(each, path, line));
  return (
    <>
      <div class={`line ${line.kind}`}>
        {comments && line.kind !== "note" ? (
          <button
            type="button"
            {...numbers}
            tabIndex={isFirst ? 0 : -1}
            aria-label={`Comment on ${placeOf(path, line)}`}
            onClick={() => comments.add(path, line)}
          />
        ) : (
          <span {...numbers} />
        )}
        <code>
          {wordsOf(line)?.map(({ value, isChanged }, index) =>
            isChanged ? <mark key={index}>{plain(value)}</mark> : plain(value),
          ) ?? plain(line.text)}
        </code>
      </div>
      {comment && comments && <CommentBox comment={comment} comments={comments} />}
    </>
  );
}

/** Tab stops once in each file, and the arrow keys go from line to line. */
function moveBetweenLines(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 }[event.key];
  const buttons = step ? [...event.currentTarget.querySelectorAll<HTMLElement>(".line button")] : [];
  const index = buttons.indexOf(event.target as HTMLElement);
  if (!step || index < 0) return;
  event.preventDefault();
  buttons[Math.min(Math.max(index + step, 0), buttons.length - 1)]?.focus();
}

function Lines({ file, comments }: FileProps): VNode {
  const first = file.lines.find(({ kind }) => kind !== "note");
  const blocks = Array.from({ length: Math.ceil(file.lines.length / LINES_PER_BLOCK) }, (_, block) =>
    file.lines.slice(block * LINES_PER_BLOCK, (block + 1) * LINES_PER_BLOCK),
  );
  return (
    <>
      {blocks.map((lines, block) => (
        <div key={block} class={lines.length === LINES_PER_BLOCK ? "block full" : "block"}>
          {lines.map((line, index) => (
            <Row key={index} file={file} line={line} comments={comments} isFirst={line === first} />
          ))}
        </div>
      ))}
    </>
  );
}

function Figures({ added, removed }: Pick<ChangedFile, "added" | "removed">): VNode {
  return (
    <span class="figures">
      <span class="more">+{count(added)}</span> <span class="fewer">−{count(removed)}</span>
    </span>
  );
}

function File({ file, comments, startsOpen }: FileProps & { startsOpen: boolean }): VNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const hasComments = comments?.all.some(({ place }) => place.startsWith(`${file.path}:`));
  const lines = useMemo(
    () => isOpen && <Lines file={file} comments={comments} />,
    [file, isOpen, comments === undefined, hasComments && comments?.all],
  );
  return (
    <details
      class="file"
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
      onKeyDown={moveBetweenLines}
    >
      <summary>
        <strong class="code">{plain(file.path)}</strong>
        {file.facts.map((fact) => (
          <span key={fact} class="tag">
            {plain(fact)}
          </span>
        ))}
        <Figures {...file} />
      </summary>
      {lines}
    </details>
  );
}

/** Comments whose line is not in this diff, such as those written on an earlier round. They are sent all the same. */
function OtherComments({ files, comments }: { files: ChangedFile[]; comments: Comments }): VNode | null {
  const others = comments.all.filter(
    (comment) => !files.some(({ path, lines }) => lines.some((line) => isAbout(comment, path, line))),
  );
  return others.length > 0 ? (
    <section class="callout">
      <strong>Your comments on lines that are not shown here</strong>
      {others.map((comment) => (
        <Fragment key={`${comment.place} ${comment.quote}`}>
          <Prose text={`${comment.place}\n${comment.quote}`} isCode />
          <CommentBox comment={comment} comments={comments} />
        </Fragment>
      ))}
    </section>
  ) : null;
}

/** A change, file by file. With `comments`, a click on a line's number starts one. */
export function Diff({ diff, comments }: { diff: string; comments?: Comments }): VNode {
  const files = useMemo(() => filesOf(diff), [diff]);
  const sum = (field: "added" | "removed"): number => files.reduce((total, file) => total + file[field], 0);
  const keys = new Set<string>();
  let linesLeft = LINES_OPEN_AT_FIRST;
  return (
    <div class="diff">
      {files.length > 0 ? (
        <p class="muted">
          {count(files.length, "file")} <Figures added={sum("added")} removed={sum("removed")} />
          {comments && " · Click a line's number to comment on it."}
        </p>
      ) : (
        <Empty title="No file differs" />
      )}
      {comments && <OtherComments files={files} comments={comments} />}
      {files.map((file) => {
        // A task that landed twice can change a file twice.
        const key = keys.has(file.path) ? `${file.path} ${keys.size}` : file.path;
        keys.add(key);
        const fits = file.lines.length <= linesLeft;
        if (fits) linesLeft -= file.lines.length;
        return <File key={key} file={file} comments={comments} startsOpen={fits} />;
      })}
    </div>
  );
}
