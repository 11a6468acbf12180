import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Frame } from "../frame.ts";
import { useQuery } from "./client.ts";
import { Header } from "./header.tsx";
import { ReplayBar } from "./history/replay-bar.tsx";
import { useLive } from "./live.ts";
import { type Route, useRoute } from "./route.ts";
import { type Scene, SceneContext } from "./scene.ts";
import { TaskDrawer } from "./tasks/drawer.tsx";
import { Attention } from "./team/attention.tsx";
import { Roster } from "./team/roster.tsx";
import { Empty, Problem } from "./ui/parts.tsx";
import { Toast } from "./ui/toast.tsx";
import { Views } from "./views.tsx";

export function App(): VNode {
  const route = useRoute();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = route.theme ?? "";
  }, [route.theme]);
  // Another token is another server, and perhaps another team.
  return <Connection key={route.token} route={route} />;
}

function Connection({ route }: { route: Route }): VNode | null {
  const { frame, isConnected, refusal } = useLive();
  if (refusal) {
    return (
      <main class="locked">
        <img src="/icon.svg" alt="Crewline" width="40" height="40" />
        <Empty title="This link does not open the board">{refusal.message}</Empty>
      </main>
    );
  }
  return frame ? <Board live={frame} isConnected={isConnected} route={route} /> : null;
}

function Board({ live, isConnected, route }: { live: Frame; isConnected: boolean; route: Route }): VNode {
  const [wanted, replay] = useState<number>();
  const [dialog, ask] = useState<ComponentChild>(undefined);
  const [message, setMessage] = useState<{ text: string }>();
  const tell = (text: string): void => setMessage({ text });

  const { data: past, error } = useQuery<Frame>("replay", wanted === undefined ? undefined : { at: wanted });
  const isOperator = live.me.scope === "operator";
  const canAct = wanted === undefined;
  const scene: Scene = { ...(past ?? live), route, at: past?.seq, isOperator, canAct, ask, tell, replay };

  return (
    <SceneContext.Provider value={scene}>
      <div class="app">
        <Header isConnected={isConnected} />
        <main>
          <Problem error={error} />
          <Attention />
          <Views />
        </main>
        <Roster />
        {isOperator && live.seq > 0 && <ReplayBar wanted={wanted} last={live.seq} />}
      </div>
      {route.task && <TaskDrawer key={route.task} id={route.task} />}
      {dialog}
      <Toast message={message} />
    </SceneContext.Provider>
  );
}
