import type { VNode } from "preact";
import { Prose } from "../ui/parts.tsx";

/** Why work was sent back. The landing queue gives its cause in one line, and then a diff or the check's output. */
export function Feedback({ text, didNotLand }: { text: string; didNotLand: boolean | undefined }): VNode {
  if (!didNotLand) return <Prose text={text} />;
  const [cause, ...details] = text.split("\n");
  return (
    <>
      <Prose text={`It did not land. ${cause}`} />
      {details.length > 0 && (
        <details class="expandable">
          <summary>
            <span>Details</span>
          </summary>
          <Prose text={details.join("\n")} isCode />
        </details>
      )}
    </>
  );
}
