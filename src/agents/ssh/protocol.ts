import type { TypedJSONRPCServerAndClient } from "json-rpc-2.0";
import type { Check } from "../../team/tasks/check.ts";
import type { AgentOptions } from "../agent.ts";
import type { Decision, RunningCli } from "../drivers/driver.ts";
import type { Packet } from "./tunnel.ts";

// What the two ends of an SSH link say to each other. Both always come from one build.

/** `startAgent`'s options, as far as they are data. `env` is added to the far end's own. */
export type StartRequest = Omit<AgentOptions, "server" | "tree" | "signal" | "onEvent" | "askPermission"> & {
  /** The team's server, which the far end reaches through the tunnel. */
  tools?: { name: string; headers: Record<string, string>; timeoutSeconds: number };
};

export type FarMethods = {
  /** Refuses what `start` would refuse before it launches anything. */
  probe(order: StartRequest): void;
  start(order: StartRequest): Pick<RunningCli, "id" | "steers" | "hasTools" | "login"> & { cwd: string };
  push(mail: { id: string; text: string }): void;
  interrupt(none: object): void;
  setModel(choice: { model?: string; effort?: string }): void;
  reportUsage(none: object): void;
  runCheck(job: { check: Check; cwd: string }): void;
  packet(packet: Packet): void;
  end(how: { graceMs: number }): void;
};

/** The near end takes nothing on trust, so what it is sent has no type until it is parsed. */
export type NearMethods = {
  heartbeat(none: object): void;
  event(event: unknown): void;
  askPermission(request: unknown): Decision;
  exited(exit: unknown): void;
  packet(packet: unknown): void;
  /** Nothing that the far end started is left. */
  ended(none: object): void;
};

export type FarEnd = TypedJSONRPCServerAndClient<FarMethods, NearMethods>;
