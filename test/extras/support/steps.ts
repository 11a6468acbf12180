/** What a scripted model does in answer to one request, in words that fit every vendor. */
export type Action = { tokens?: Partial<Tokens> } & (
  | { kind: "say"; text: string }
  | { kind: "tool"; server: string; name: string; input: object }
  | { kind: "shell"; command: string; outsideSandbox: boolean }
  | { kind: "write"; path: string; content: string }
  | { kind: "native"; name: string; input: object }
);

/** What a reply uses. `cached` is input beyond `input`, and `thought` is output beyond `output`. */
export type Tokens = Record<"input" | "output" | "cached" | "thought", number>;

export type Failure =
  | { kind: "fail"; status: number; message: string }
  | { kind: "usage_limit"; resetsAt: Date }
  | { kind: "context_full" };

export type Reply = Action | Failure;

export type Vendor = "claude" | "codex" | "gemini";

/** The CLIs that are tested through the chat-completions API. */
export type ChatCli = "opencode" | "kilo" | "qwen" | "copilot" | "cline" | "openclaw";

/** One request of a CLI's agent loop. */
export interface ModelRequest {
  vendor: Vendor | ChatCli;
  model: string;
  /** The launched teammate whose brief the request holds. */
  member?: string;
  /** Every string in the request, unescaped, one to a line. */
  text: string;
  /** The same for what came after the model's last reply: tool results and new messages. */
  news: string;
  body: Record<string, unknown>;
}

/** A function can look at the request, and can hold the reply back for as long as it likes. */
export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

/** Ends the turn with this text. */
export const say = (text: string): Reply => ({ kind: "say", text });

export const callTool = (name: string, input: object = {}, server = "crewline"): Reply => ({
  kind: "tool",
  server,
  name,
  input,
});

export const shell = (command: string, { outsideSandbox = false } = {}): Reply => ({
  kind: "shell",
  command,
  outsideSandbox,
});

/** Creates a file with the CLI's own editing tool. The content ends in a newline. */
export const writeFile = (path: string, content: string): Reply => ({ kind: "write", path, content });

/** Calls one of the CLI's own tools, by that vendor's name for it. */
export const callNative = (name: string, input: object): Reply => ({ kind: "native", name, input });

/** The same reply at another size. */
export const using = (tokens: Partial<Tokens>, reply: Reply): Reply => ({ ...reply, tokens }) as Reply;

/** Refuses as the API does when a subscription's five hours are used up. */
export const usageLimit = (resetsAt: Date): Reply => ({ kind: "usage_limit", resetsAt });

/** Refuses as the API does when the conversation no longer fits the model's context. */
export const contextFull = (): Reply => ({ kind: "context_full" });

/** Answers with an HTTP error, such as 401 or 429. */
export const fail = (status: number, message = "Scripted failure"): Reply => ({ kind: "fail", status, message });

/** Thinks until the turn is interrupted or the process ends. */
export const hang = (): Step => () => new Promise(() => {});

/** A step that waits for the test: `await step.reached`, act in mid-turn, then `step.release()`. */
export function gate(reply: Reply): Step & { reached: Promise<ModelRequest>; release(): void } {
  let arrive: (request: ModelRequest) => void;
  let release = (): void => {};
  const reached = new Promise<ModelRequest>((resolve) => {
    arrive = resolve;
  });
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const step = async (request: ModelRequest): Promise<Reply> => {
    arrive(request);
    await released;
    return reply;
  };
  return Object.assign(step, { reached, release });
}
