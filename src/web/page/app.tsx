import type { ComponentChild, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Frame } from "../../tools/board/frame.ts";
import { explain, useQuery } from "./client.ts";
import { Header, type LinkState } from "./header.tsx";
import { ReplayBar } from "./history/replay-bar.tsx";
import { useLive } from "./live.ts";
import { useNotifications } from "./notifications.tsx";
import { MergePage } from "./review/merge.tsx";
import { ReviewPage } from "./review/page.tsx";
import { type Route, useRoute } from "./route.ts";
import { type Scene, SceneContext } from "./scene.ts";
import { TaskDrawer } from "./tasks/drawer.tsx";
import { Attention } from "./team/attention.tsx";
import { Roster } from "./team/roster.tsx";
import { TranscriptDrawer } from "./team/transcript.tsx";
import { Empty, Problem } from "./ui/parts.tsx";
import { Toast } from "./ui/toast.tsx";
import { Views } from "./views.tsx";

/** Long enough for the second half of a double click to have come and gone. */
const DOUBLE_CLICK_MS = 500;

export function App(): VNode {
  const route = useRoute();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = route.theme ?? "";
  }, [route.theme]);
  // A new token means a new server, perhaps of another team, so the page starts afresh.
  return <Connection key={route.token} route={route} />;
}

function Connection({ route }: { route: Route }): VNode | null {
  const { frame, isConnected, refusal } = useLive();
  // A restarted server has a new token. What is on the screen stays, with whatever is being typed into it.
  const isRestarted = frame !== undefined && refusal?.code === "TEAM_TOKEN_REQUIRED";
  if (refusal && !isRestarted) {
    return (
      <main class="locked">
        <img src="/icon.svg" alt="Crewline" width="40" height="40" />
        <Empty title="This link does not open the board">{refusal.message}</Empty>
      </main>
    );
  }
  const link = isConnected ? "live" : isRestarted ? "disconnected" : "reconnecting";
  return frame ? <Board live={frame} link={link} route={route} /> : null;
}

function Board({ live, link, route }: { live: Frame; link: LinkState; route: Route }): VNode {
  const [wanted, replay] = useState<number>();
  const [dialog, ask] = useState<ComponentChild>(undefined);
  const [message, setMessage] = useState<{ text: string }>();
  const tell = (text: string): void => setMessage({ text });
  const [isActing, setActing] = useState(false);
  async function perform(action: () => Promise<string>): Promise<void> {
    setActing(true);
    tell(await action().catch(explain));
    setTimeout(() => setActing(false), DOUBLE_CLICK_MS);
  }
  useNotifications(live);

  const { data: past, error } = useQuery<Frame>("replay", wanted === undefined ? undefined : { at: wanted });
  const isOperator = live.me.scope === "operator";
  const canAct = wanted === undefined;
  const scene: Scene = {
    ...(past ?? live),
    route,
    at: past?.seq,
    isOperator,
    canAct,
    isActing,
    perform,
    ask,
    tell,
    replay,
  };

  return (
    <SceneContext.Provider value={scene}>
      <div class="app">
        <Header link={link} />
        <main>
          {link === "disconnected" && (
            <p class="callout problem" role="alert">
              The board was restarted, and this page no longer follows it. Open its new link. What you had typed will be
              in the same form there.
            </p>
          )}
          <Problem error={error} />
          <Attention />
          <Views />
        </main>
        <Roster />
        {isOperator && live.seq > 0 && <ReplayBar wanted={wanted} last={live.seq} />}
      </div>
      {route.task && <TaskDrawer key={route.task} id={route.task} />}
      {route.member && <TranscriptDrawer key={route.member} name={route.member} />}
      {route.merge && isOperator && canAct && <MergePage />}
      {route.review && <ReviewPage key={route.review} id={route.review} />}
      {dialog}
      <Toast message={message} />
    </SceneContext.Provider>
  );
}
