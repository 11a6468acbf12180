import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { excerpt } from "../../../team/text.ts";
import { useDraft } from "../drafts.ts";
import { Button } from "../ui/controls.tsx";
import type { Line } from "./files.ts";

export interface LineComment {
  /** The file and line, such as `src/a.ts:12`. */
  place: string;
  /** The line as it read then. */
  quote: string;
  text: string;
}

export function placeOf(path: string, { before, after }: Line): string {
  return after === undefined ? `${path}:${before} (removed)` : `${path}:${after}`;
}

export function isAbout({ place, quote }: LineComment, path: string, line: Line): boolean {
  return quote === line.text && place === placeOf(path, line);
}

export interface Comments {
  /** The list changes only when a comment is added or removed, so that typing redraws no diff. */
  all: LineComment[];
  add(path: string, line: Line): void;
  edit(comment: LineComment, text: string): void;
  remove(...comments: LineComment[]): void;
}

/** The person's line comments on one task. They are kept until they are sent. */
export function useComments(id: string): Comments {
  const draft = useDraft<LineComment[]>(`comments on ${id}`);
  const [all, setAll] = useState(() => draft.load() ?? []);
  const latest = useRef(all);
  function replace(comments: LineComment[]): void {
    latest.current = comments;
    setAll(comments);
    draft.save(comments);
  }
  return {
    all,
    add(path, line) {
      if (latest.current.some((comment) => isAbout(comment, path, line))) return;
      replace([...latest.current, { place: placeOf(path, line), quote: line.text, text: "" }]);
    },
    edit(comment, text) {
      comment.text = text;
      draft.save(latest.current);
    },
    remove: (...comments) => replace(latest.current.filter((comment) => !comments.includes(comment))),
  };
}

/** The general feedback and every comment, as the one text that the author gets. */
export function reviewText(feedback: string, comments: LineComment[]): string {
  const parts = comments
    .filter(({ text }) => text.trim())
    .map(({ place, quote, text }) => `${place}\n> ${excerpt(quote, 80)}\n${text.trim()}`);
  return [feedback.trim(), ...parts].filter(Boolean).join("\n\n");
}

export function CommentBox({ comment, comments }: { comment: LineComment; comments: Comments }): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (comment.text === "") box.current?.focus();
  }, []);
  return (
    <div class="comment">
      <textarea
        ref={box}
        rows={2}
        aria-label={`Comment on ${comment.place}`}
        defaultValue={comment.text}
        onInput={(event) => comments.edit(comment, event.currentTarget.value)}
      />
      <Button kind="quiet" icon="close" title="Remove this comment" onClick={() => comments.remove(comment)} />
    </div>
  );
}
