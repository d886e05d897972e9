import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Contender } from "../contender.ts";
import type { Lab } from "../lab.ts";
import type { Load, Site } from "../target.ts";

export function monit(lab: Lab, site: Site, { count, everyMs }: Load): Contender {
  const dir = lab.folder();
  const { port, pathname } = new URL(site.url);
  const check = (_: unknown, page: number) =>
    `check host h${page} with address 127.0.0.1
  if failed port ${port} protocol http request "${pathname}/${page}" status = 200 then alert`;
  const config = [
    `set daemon ${everyMs / 1_000}`,
    ...["log", "pidfile", "idfile", "statefile"].map((file) => `set ${file} ${join(dir, file)}`),
    ...Array.from({ length: count }, check),
  ];
  writeFileSync(join(dir, "monitrc"), `${config.join("\n")}\n`, { mode: 0o600 });
  return {
    ...site,
    name: "monit",
    programs: [lab.start("monit", ["-I", "-c", join(dir, "monitrc")], dir)],
    seen: () => new Set(readFileSync(join(dir, "log"), "utf8").match(/'h\d+' failed protocol test/g)).size,
  };
}
