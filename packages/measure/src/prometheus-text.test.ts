import { expect, test } from "vitest";
import { evidenceOf, NOW, thumb } from "../test/rows.ts";
import { measure, measurementGauges, renderPrometheus } from "./index.ts";

test("an unknown measurement has no ratio, and a label stays text", () => {
  const measurements = measure(evidenceOf(thumb("a", true)), NOW);
  const lines = renderPrometheus(measurementGauges([{ labels: { world: 'a"\\\n' }, measurements }])).split(
    "\n",
  );
  expect(lines.filter((line) => line.startsWith("watch_measurement_ratio"))).toEqual([
    String.raw`watch_measurement_ratio{world="a\"\\\n",measurement="experience"} 1`,
  ]);
  expect(lines.filter((line) => /^watch_measurement_known.* 0$/.test(line))).toHaveLength(4);
});

test("help stays on its line", () => {
  expect(renderPrometheus([{ name: "a", help: 'C:\\ "x"\na 1', samples: [] }])).toBe(
    '# HELP a C:\\\\ "x"\\na 1\n# TYPE a gauge\n',
  );
});
