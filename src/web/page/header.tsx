import type { VNode } from "preact";
import { spending } from "./format.ts";
import { AllowNotifications } from "./notifications.tsx";
import { goTo } from "./route.ts";
import { useScene } from "./scene.ts";
import { NewTask } from "./tasks/editor.tsx";
import { Compose } from "./team/compose.tsx";
import { Opens } from "./ui/controls.tsx";
import { Icon } from "./ui/icon.tsx";
import { Status } from "./ui/parts.tsx";

export type LinkState = "live" | "reconnecting" | "disconnected";

export function Header({ link }: { link: LinkState }): VNode {
  const { team, usage, at, route } = useScene();
  const isDark = route.theme ? route.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const otherTheme = isDark ? "light" : "dark";
  return (
    <header class="top">
      <h1>
        <img src="/icon.svg" alt="" width="24" height="24" />
        <span class="brand">Crewline</span>
        <span class="team">{team}</span>
      </h1>
      <span role="status">
        <Status of={link === "live" && at !== undefined ? "replay" : link} />
      </span>
      <span class="spent">{spending(usage)}</span>
      <div class="buttons">
        <Opens dialog={<Compose />} icon="mail" shortcut="m">
          Message
        </Opens>
        <Opens dialog={<NewTask />} icon="plus" shortcut="n" kind="primary">
          New task
        </Opens>
        <AllowNotifications />
        <button
          type="button"
          class="quiet"
          aria-label={`Switch to the ${otherTheme} theme`}
          onClick={() => goTo({ theme: otherTheme })}
        >
          <Icon name={otherTheme} />
        </button>
      </div>
    </header>
  );
}
