import { Secrets } from "../process/secrets.ts";
import type { AgentEvent, PermissionRequest } from "./drivers/driver.ts";

/** Keeps an agent's secrets out of all that it reports, and so out of the journal, the logs and other members' mail. */
export class Redactor extends Secrets {
  /** A command that holds a secret is left out, so that it cannot be stored as always allowed. */
  request({ text, reason, command, ...rest }: PermissionRequest): PermissionRequest {
    const isClean = command !== undefined && this.shown(command) === command;
    return {
      ...rest,
      text: this.exact(text),
      reason: reason && this.shown(reason),
      command: isClean ? command : undefined,
    };
  }

  event(event: AgentEvent): AgentEvent {
    switch (event.type) {
      case "output":
        return { ...event, text: this.shown(event.text) };
      case "tool_started":
        return { ...event, title: this.shown(event.title) };
      case "tool_ended":
        return { ...event, title: this.shown(event.title), result: this.shown(event.result) };
      case "stalled":
        return { ...event, trouble: { ...event.trouble, detail: this.shown(event.trouble.detail) } };
      case "turn_ended": {
        const trouble = event.trouble && { ...event.trouble, detail: this.shown(event.trouble.detail) };
        return { ...event, text: this.exact(event.text), trouble };
      }
      default:
        return event;
    }
  }
}
