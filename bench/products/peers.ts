import { type Command, commandIn, type Sandbox } from "../sandbox.ts";
import { MESSAGE } from "../workloads.ts";
import { type MailSeat, type Team, TITLE } from "./product.ts";

export interface PeerCommands {
  agentBus?: string[];
  agentBusCli?: string[];
  agentTasks?: string[];
}

const idOf = (task: string): string => String(JSON.parse(task).id);

/** Both peers keep their store under HOME, and run with their default settings. */
export function agentBus(
  sandbox: Sandbox,
  peers: PeerCommands,
): (Team<MailSeat> & { cliSend(to: string, text: string): Command | undefined }) | undefined {
  if (!peers.agentBus) return undefined;
  const home = sandbox.folder();
  const command = commandIn(home, peers.agentBus);
  return {
    server: async () => command,
    cliSend: (to, text) => peers.agentBusCli && commandIn(home, [...peers.agentBusCli, "send", "--to", to, text]),
    async join(agent) {
      const server = await sandbox.connect(command);
      await server.call("register", { name: agent });
      return {
        server,
        create: () =>
          server.call("create_task", { requested_by: agent, title: TITLE, description: MESSAGE }).then(idOf),
        claim: (id) => server.call("claim_task", { agent, task_id: Number(id) }),
        complete: (id) =>
          server.call("update_task", { agent, task_id: Number(id), state: "completed", result: "Done." }),
        send: (to, message) => server.call("send", { from: agent, to, message }),
        wait: () => server.call("inbox", { agent, wait_s: 30 }),
      };
    },
  };
}

// Values that are no port and no URL: it opens no dashboard, and spends nothing on calling its sister services.
const OFFLINE = { AGENT_TASKS_PORT: "-1", AGENT_COMM_URL: "off", AGENT_KNOWLEDGE_URL: "off" };

export function agentTasks(sandbox: Sandbox, peers: PeerCommands): Team | undefined {
  if (!peers.agentTasks) return undefined;
  const command = commandIn(sandbox.folder(), peers.agentTasks, OFFLINE);
  return {
    server: async () => command,
    async join(claimer) {
      const server = await sandbox.connect(command);
      return {
        server,
        async create() {
          const created = await server.call("task_create", { title: TITLE, description: MESSAGE });
          return String(/(?<="id": )\d+/.exec(created));
        },
        claim: (id) => server.call("task_stage", { action: "claim", task_id: Number(id), claimer }),
        complete: (id) => server.call("task_stage", { action: "complete", task_id: Number(id), result: "Done." }),
      };
    },
  };
}
