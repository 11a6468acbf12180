import type { FunctionComponent, VNode } from "preact";
import { EventFeed, MailFeed } from "./history/feed.tsx";
import { TimelineView } from "./history/timeline.tsx";
import { linkTo } from "./route.ts";
import { type Scene, useScene } from "./scene.ts";
import { Columns } from "./tasks/columns.tsx";
import { Graph } from "./tasks/graph.tsx";
import { ReportView } from "./team/report.tsx";
import { WorkflowRuns } from "./team/workflows.tsx";
import { Icon, type IconName } from "./ui/icon.tsx";

interface Tab {
  name: IconName;
  title: string;
  Content: FunctionComponent;
  isOffered?(scene: Scene): boolean;
}

const forOperators = ({ isOperator }: Scene): boolean => isOperator;

const TASKS: Tab = { name: "tasks", title: "Tasks", Content: Columns };
const TABS: Tab[] = [
  TASKS,
  { name: "graph", title: "Graph", Content: Graph },
  { name: "report", title: "Report", Content: ReportView, isOffered: forOperators },
  { name: "mail", title: "Mail", Content: MailFeed },
  { name: "events", title: "Events", Content: EventFeed, isOffered: forOperators },
  { name: "timeline", title: "Timeline", Content: TimelineView, isOffered: forOperators },
  { name: "workflows", title: "Workflows", Content: WorkflowRuns, isOffered: forOperators },
];

export function Views(): VNode {
  const scene = useScene();
  const tabs = TABS.filter(({ isOffered }) => isOffered?.(scene) ?? true);
  const current = tabs.find(({ name }) => name === scene.route.view) ?? TASKS;
  return (
    <>
      <nav class="tabs" aria-label="Views">
        {tabs.map(({ name, title }) => (
          <a key={name} href={linkTo({ view: name })} aria-current={name === current.name ? "page" : undefined}>
            <Icon name={name} />
            {title}
          </a>
        ))}
      </nav>
      <section class="view" aria-label={current.title}>
        <current.Content />
      </section>
    </>
  );
}
