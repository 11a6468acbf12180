import type { TeamJournal } from "../journal/team-journal.ts";
import type { Draft, View } from "../team/draft.ts";
import { expirePermission, MAX_PERMISSION_LENGTH, requestPermission } from "../team/requests/permissions.ts";
import { SYSTEM } from "../team/roster/state.ts";
import { subject } from "../team/subjects.ts";
import { withdraw } from "../team/workflows/rules.ts";
import type { Decision, PermissionRequest } from "./drivers/driver.ts";

export interface ApprovalOptions {
  /** The member or workflow run in whose name the agent asks. */
  owner: string;
  /** Runs a rule for the owner. It resolves to undefined if the agent is no longer the owner's. */
  write<T>(rule: (draft: Draft) => T): Promise<T | undefined>;
  readOnly?: boolean;
  /** Requests are denied instead of waiting for an answer. */
  isUnattended?: boolean;
  /** Called for each request, with its id unless it was denied without asking anyone. */
  onRequest(text: string, id: string | undefined): void;
}

function decisionOn(view: View, id: string): Decision | undefined {
  if (view.state.requests.has(id)) return undefined;
  const [closing] = view.history(subject.request(id));
  return closing?.type === "request.decided" ? closing : { approved: false };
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

  async ask({ text }: PermissionRequest): Promise<Decision> {
    const { owner, write, onRequest } = this.#options;
    const feedback = await this.#team.peek((view) => this.#whyNotToAsk(view, text));
    const id = feedback ? undefined : await write((draft) => requestPermission(draft, owner, text));
    onRequest(text, id);
    if (!id) return { approved: false, feedback };
    this.#open.add(id);
    return this.#awaitDecision(id).finally(() => this.#open.delete(id));
  }

  async withdrawAll(): Promise<void> {
    if (this.#open.size > 0) await this.#team.write(SYSTEM, (draft) => withdraw(draft, this.#open));
  }

  #whyNotToAsk({ words }: View, text: string): string | undefined {
    if (this.#options.readOnly) return words.readOnlyRefusal;
    if (this.#options.isUnattended) return words.nobodyToAsk;
    return text.length > MAX_PERMISSION_LENGTH ? words.tooLongToAsk : undefined;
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
