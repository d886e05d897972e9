import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isLocked, lock } from "@watch/runtime/node/internal";
import type { Project } from "../operations/project.ts";
import { ANY_AGENT, currentAgent, placeOf } from "./followed.ts";

/**
 * What the monitor and the hooks of one host share: a lock, so that only one of them follows, and what they have told
 * the agent. It lies outside the project, so that opening a project with no watch writes nothing there.
 */
export class HostFiles {
  readonly agent = currentAgent() ?? ANY_AGENT;
  readonly #place: string;

  constructor(project: Project) {
    this.#place = placeOf(project);
  }

  /** Gives the function that frees the lock, or `undefined` if another of this host's processes holds it. */
  lock(): (() => void) | undefined {
    return lock(this.#prepared("lock"));
  }

  /** Whether another host, which armed a watch, is there to be woken for it. */
  hasOther(agent: string | undefined): boolean {
    return agent !== undefined && agent !== this.agent && isLocked(join(this.#folder(agent), "lock"));
  }

  /** Whether `text` differs from what was last said on a topic. It then counts as said. */
  isNews(topic: string, text: string): boolean {
    const file = this.#prepared(`said-${encodeURIComponent(topic)}`);
    if (existsSync(file) && readFileSync(file, "utf8") === text) return false;
    writeFileSync(file, text);
    return true;
  }

  remove(): void {
    rmSync(this.#folder(), { recursive: true, force: true });
  }

  #folder(agent = this.agent): string {
    return join(tmpdir(), `watchctl-${this.#place}-${encodeURIComponent(agent)}`);
  }

  #prepared(name: string): string {
    mkdirSync(this.#folder(), { recursive: true, mode: 0o700 });
    return join(this.#folder(), name);
  }
}
