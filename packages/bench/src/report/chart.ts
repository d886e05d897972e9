import { type Figure, holds, inWords, median } from "../figure.ts";

const WIDTH = 900;
const TOP = 64;
const STEP = 24;
const LEFT = 350;
/** The length of a bar that is just at its target. The axis ends at twice that. */
const UNIT = 190;

// The chart paints its own background, since a page's theme need not be the system's.
const STYLE = `text{font:13px system-ui,sans-serif;fill:#1f2328}.paper{fill:#fff}.soft{fill:#59636e}
line{stroke:#1f2328}.holds{fill:#54aeff}.misses{fill:#f0883e}
@media(prefers-color-scheme:dark){text{fill:#e6edf3}.paper{fill:#0d1117}.soft{fill:#9198a1}
line{stroke:#e6edf3}.holds{fill:#1f6feb}.misses{fill:#db6d28}}`;

function text(x: number, y: number, words: string, attributes = ""): string {
  return `<text x="${x}" y="${y}" ${attributes}>${words.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;
}

function bar(shown: Figure, index: number): string {
  const { samples, target = 1 } = shown;
  const words = inWords(shown);
  const y = TOP + index * STEP;
  const length = (value: number) => Math.round(UNIT * Math.min(2, Math.max(0, value / target)));
  const [least, most] = [Math.min(...samples), Math.max(...samples)].map((value) => LEFT + length(value));
  return [
    text(LEFT - 12, y + 12, words.label, 'text-anchor="end"'),
    `<rect class="${words.verdict}" x="${LEFT}" y="${y}" width="${length(median(samples))}" height="15" rx="2"/>`,
    `<line x1="${least}" x2="${most}" y1="${y + 7.5}" y2="${y + 7.5}"/>`,
    text(
      WIDTH - 92,
      y + 12,
      words.value,
      `text-anchor="end"${holds(shown) ? "" : ' style="font-weight:700"'}`,
    ),
    text(WIDTH - 80, y + 12, words.target, 'class="soft"'),
  ].join("");
}

/** Draws each ratio as a share of its target, so that one line marks every target. */
export function chart(figures: readonly Figure[]): string {
  const ratios = figures.filter(({ unit, target }) => unit === "×" && target !== undefined);
  const bottom = TOP + ratios.length * STEP;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 40}" width="${WIDTH}" role="img">
<title>Each measured ratio against its target</title>
<style>${STYLE}</style>
<rect class="paper" width="100%" height="100%" rx="6"/>
${text(20, 30, "Each ratio against its target", 'style="font-size:16px;font-weight:600"')}
${text(LEFT + UNIT, TOP - 14, "target", 'text-anchor="middle" class="soft"')}
${ratios.map(bar).join("\n")}
<line x1="${LEFT + UNIT}" x2="${LEFT + UNIT}" y1="${TOP - 8}" y2="${bottom}" stroke-dasharray="3 3"/>
${text(20, bottom + 24, "Shorter is better. A bar is the median, cut at twice the target, and its line is the range.", 'class="soft"')}
</svg>
`;
}
