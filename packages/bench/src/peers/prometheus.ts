import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Contender } from "../contender.ts";
import type { Lab } from "../lab.ts";
import { getJson, type Load, type Site } from "../target.ts";

const answerSchema = z.object({ data: z.object({ result: z.array(z.unknown()) }) });

async function freeAddress(): Promise<string> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = z.object({ port: z.int() }).parse(server.address());
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

export async function prometheus(lab: Lab, site: Site, { count, everyMs }: Load): Promise<Contender> {
  const dir = lab.folder();
  const start = (program: string, address: string, config: object, ...flags: string[]) => {
    // JSON is YAML too.
    writeFileSync(join(dir, `${program}.yml`), JSON.stringify(config));
    const usual = [`--config.file=${program}.yml`, `--web.listen-address=${address}`, "--log.level=error"];
    return lab.start(program, [...usual, ...flags], dir);
  };
  const [exporter, server] = [await freeAddress(), await freeAddress()];
  const modules = { http_2xx: { prober: "http", http: { preferred_ip_protocol: "ip4" } } };
  const job = {
    job_name: "sites",
    scrape_interval: `${everyMs}ms`,
    metrics_path: "/probe",
    params: { module: ["http_2xx"] },
    static_configs: [{ targets: Array.from({ length: count }, (_, page) => `${site.url}/${page}`) }],
    relabel_configs: [
      { source_labels: ["__address__"], target_label: "__param_target" },
      { source_labels: ["__param_target"], target_label: "instance" },
      { target_label: "__address__", replacement: exporter },
    ],
  };
  const query = `http://${server}/api/v1/query?query=${encodeURIComponent("probe_http_status_code == 503")}`;
  return {
    ...site,
    name: "Prometheus",
    programs: [
      start("prometheus", server, { scrape_configs: [job] }, "--storage.tsdb.path=data"),
      start("prometheus-blackbox-exporter", exporter, { modules }),
    ],
    seen: async () => answerSchema.parse(await getJson(query)).data.result.length,
  };
}
