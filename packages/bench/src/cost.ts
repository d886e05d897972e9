import { readFileSync } from "node:fs";

const written = () => Number(/^wchar: (\d+)$/m.exec(readFileSync("/proc/self/io", "utf8"))?.[1]);

/** The CPU that some work takes in this process, and the bytes that it hands to the system to write. */
export async function costOf(work: () => Promise<unknown>): Promise<{ ms: number; bytes: number }> {
  globalThis.gc?.();
  const [cpu, before] = [process.cpuUsage(), written()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { ms: (user + system) / 1_000, bytes: written() - before };
}
