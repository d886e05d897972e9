import { readdirSync, readFileSync } from "node:fs";

const TICK_MS = 10;

/** A process can end between being listed and being read. */
function unlessGone<Value>(read: () => Value, otherwise: Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

const read = (pid: number, file: string) =>
  unlessGone(() => readFileSync(`/proc/${pid}/${file}`, "utf8"), "");
const threadsOf = (pid: number) => unlessGone(() => readdirSync(`/proc/${pid}/task`), []);

/** The fields of `stat` that follow the program's name, which may hold spaces. */
const statOf = (pid: number) =>
  read(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/** The given processes and all their descendants, parents first. */
function treeOf(roots: readonly number[]): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  const parents = new Map(pids.map((pid) => [pid, statOf(pid)[1]]));
  const tree = [...roots];
  for (const parent of tree) tree.push(...pids.filter((pid) => parents.get(pid) === parent));
  return tree;
}

/** The CPU of the children that a process has waited for, and of theirs. */
export function reapedCpuMs(pid: number): number {
  return sum(statOf(pid).slice(13, 15)) * TICK_MS;
}

/** Living threads are read from `schedstat`, which counts nanoseconds where `stat` counts ticks. */
export function cpuMs(roots: readonly number[]): number {
  const living = (pid: number) =>
    sum(threadsOf(pid).map((thread) => Number(read(pid, `task/${thread}/schedstat`).split(" ")[0]) / 1e6));
  return sum(treeOf(roots).map((pid) => reapedCpuMs(pid) + living(pid)));
}

export function residentMb(roots: readonly number[]): number {
  const kilobytes = (pid: number) => Number(/^VmRSS:\s*(\d+)/m.exec(read(pid, "status"))?.[1] ?? 0);
  return sum(treeOf(roots).map(kilobytes)) / 1024;
}
