import type { TeamJournal } from "../journal/team-journal.ts";
import type { Draft, View } from "../team/draft.ts";
import { escapeBody } from "../team/mail/envelope.ts";
import { isAlwaysAllowed, standingRuleFor } from "../team/requests/always.ts";
import { expirePermission, MAX_PERMISSION_LENGTH, requestPermission } from "../team/requests/permissions.ts";
import { SYSTEM } from "../team/roster/state.ts";
import type { StandingRule } from "../team/runs/settings.ts";
import { subject } from "../team/subjects.ts";
import { withdraw } from "../team/workflows/rules.ts";
import type { Decision, PermissionRequest } from "./drivers/driver.ts";

export interface ApprovalOptions {
  /** The member or workflow run in whose name the agent asks. */
  owner: string;
  /** The name of the agent's kind. */
  cli: string;
  /** Runs a rule for the owner. It resolves to undefined if the agent is no longer the owner's. */
  write<T>(rule: (draft: Draft) => T): Promise<T | undefined>;
  readOnly?: boolean;
  /** Requests are denied instead of waiting for an answer. */
  isUnattended?: boolean;
  /** Called for each request, with its id unless it was denied without asking anyone. */
  onRequest(request: PermissionRequest, id: string | undefined): void;
}

function decisionOn(view: View, id: string): Decision | undefined {
  if (view.state.requests.has(id)) return undefined;
  const [closing] = view.history(subject.request(id));
  if (closing?.type !== "request.decided") return { approved: false };
  const { approved, feedback, actor } = closing;
  if (!feedback || actor === SYSTEM) return { approved, feedback };
  return { approved, feedback: view.words.permissionAnswered(actor, approved, escapeBody(feedback)) };
}

/** Puts one agent's permission requests to the team's operators. */
export class Approvals {
  readonly #team: TeamJournal;
  readonly #options: ApprovalOptions;
  readonly #open = new Set<string>();

  constructor(team: TeamJournal, options: ApprovalOptions) {
    this.#team = team;
    this.#options = options;
  }

  async ask(request: PermissionRequest): Promise<Decision> {
    const { owner, cli, write, onRequest } = this.#options;
    const { text, reason, unsandboxed } = request;
    const rule = standingRuleFor(cli, request);
    const answer = await this.#team.peek((view) => this.#answerUnasked(view, request, rule));
    if (answer?.approved) return answer;
    const asked = { member: owner, text, reason, unsandboxed, rule };
    const id = answer ? undefined : await write((draft) => requestPermission(draft, asked));
    onRequest(request, id);
    if (!id) return answer ?? { approved: false };
    this.#open.add(id);
    return this.#awaitDecision(id).finally(() => this.#open.delete(id));
  }

  async withdrawAll(): Promise<void> {
    if (this.#open.size > 0) await this.#team.write(SYSTEM, (draft) => withdraw(draft, this.#open));
  }

  /** Answers at once if the request is always allowed, or if it cannot be put to anyone. */
  #answerUnasked({ state, words }: View, request: PermissionRequest, rule?: StandingRule): Decision | undefined {
    const { cli, readOnly, isUnattended } = this.#options;
    const deny = (feedback: string): Decision => ({ approved: false, feedback });
    if (readOnly) return deny(words.readOnlyRefusal);
    if (rule && isAlwaysAllowed(state.settings, rule)) return { approved: true };
    if (request.isForcedRemoval) return deny(words.removeWithoutForce);
    if (isUnattended || state.settings.clis[cli]?.permission_mode === "deny") return deny(words.nobodyToAsk);
    return request.text.length > MAX_PERMISSION_LENGTH ? deny(words.tooLongToAsk) : undefined;
  }

  /** No answer in time is a denial. */
  async #awaitDecision(id: string): Promise<Decision> {
    const team = this.#team;
    const seconds = await team.peek(({ state }) => state.settings.approval_timeout_s);
    const look = (): Promise<Decision | undefined> => team.read((view) => decisionOn(view, id));
    const decision = await team.until(look, AbortSignal.timeout(seconds * 1_000));
    if (decision) return decision;
    await team.write(SYSTEM, (draft) => expirePermission(draft, id));
    return (await look()) ?? { approved: false };
  }
}
