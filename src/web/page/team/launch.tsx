import type { VNode } from "preact";
import { act, useQuery } from "../client.ts";
import { Check, Field, Form, type Typed } from "../ui/form.tsx";
import { Problem } from "../ui/parts.tsx";

function launch(typed: Typed): Promise<string> {
  return act("spawn_teammate", {
    name: typed("name"),
    cli: typed("cli"),
    model: typed("model"),
    prompt: typed("prompt"),
    isolation: typed("worktree") ? "worktree" : undefined,
    plan_first: !!typed("plan_first"),
  });
}

export function Launch(): VNode {
  const { data: kinds, error } = useQuery<string[]>("kinds", {});
  return (
    <Form title="Launch a teammate" verb="Launch" action={launch}>
      <div class="field-grid">
        <Field name="name" title="Name" hint="tester" required />
        <Field
          name="cli"
          title="CLI"
          options={[["", "Choose one"], ...(kinds ?? []).map((kind) => [kind, kind] as const)]}
          required
        />
      </div>
      {kinds?.length === 0 && (
        <p class="callout">No coding CLI was found on this machine. Install one, and restart the board.</p>
      )}
      <Field name="model" title="Model" hint="The CLI's own default" />
      <Field name="prompt" title="First message" hint="Optional. It takes ready tasks by itself" rows={4} />
      <Check name="worktree" title="Give it a git worktree of its own, so that its changes can be reviewed here" isOn />
      <Check name="plan_first" title="Keep it read-only until its plan is approved" />
      <Problem error={error} />
    </Form>
  );
}
