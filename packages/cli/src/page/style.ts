export const STYLE = `
:root { color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --line: #e1e4ea; --soft: #f0f2f5; --ink: #181c24; --dim: #5a6373; --focus: #2f5fd8;
  --healthy: #b5e0c6; --unhealthy: #f0968f; --good-soft: #e7f6ed;
  --good: #17754a; --bad: #b92c2c; --bad-soft: #fdf0ef; --warn: #805200; --warn-soft: #fdf3da;
  --tone0: #d5deec; --tone1: #86a9ea; --tone2: #bb9fe6; --tone3: #6fc3c9; --tone4: #dfb184; --blind: #a4a9b3; }
@media (prefers-color-scheme: dark) { :root {
  --page: #0f1116; --card: #171a21; --line: #2a2f3a; --soft: #21252e; --ink: #e8eaef; --dim: #9ba4b4; --focus: #8fb0ff;
  --healthy: #23573d; --unhealthy: #9c3832; --good-soft: #15291f;
  --good: #5fcf98; --bad: #ff918a; --bad-soft: #321c1e; --warn: #efc368; --warn-soft: #322915;
  --tone0: #2f3a4f; --tone1: #3f66b5; --tone2: #7553ab; --tone3: #1f7178; --tone4: #8a5c2c; --blind: #5b606b; } }
* { box-sizing: border-box; margin: 0; }
html { overflow-anchor: none; }
body { background: var(--page); color: var(--ink); overflow-wrap: anywhere; font-variant-numeric: tabular-nums;
  font: 14px/1.5 -apple-system, BlinkMacSystemFont, "Segoe UI", Inter, Roboto, "Liberation Sans", sans-serif; }
main { max-width: 1120px; margin: auto; padding: 24px 28px 64px; }
ul, ol { list-style: none; padding: 0; }
code { font: 12px/1.5 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; color: var(--ink);
  background: var(--soft); border-radius: 4px; padding: 2px 6px; box-decoration-break: clone; }
summary { cursor: pointer; }
:focus-visible { outline: 2px solid var(--focus); outline-offset: 1px; border-radius: 8px; }
.defs { position: absolute; width: 0; height: 0; }
.note, dt { color: var(--dim); font-size: 12.5px; }
.good { color: var(--good); } .bad { color: var(--bad); } .idle { color: var(--dim); }
.icon { display: block; flex: none; width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.4;
  stroke-linecap: round; stroke-linejoin: round; }

#connection:not(:empty) { position: fixed; z-index: 1; inset: auto 0 0; padding: 12px 16px; text-align: center;
  font-weight: 600; color: var(--warn); background: var(--warn-soft); border-top: 1px solid; }
#connection:not(:empty) ~ main .live { display: none; }
#receipt:not(:empty) { position: fixed; z-index: 2; inset: 0 0 auto; padding: 12px 16px; text-align: center;
  font-weight: 600; background: var(--card); border-bottom: 1px solid; }
input, textarea, button { padding: 8px 12px; border: 1px solid var(--blind); border-radius: 8px; color: inherit;
  background: var(--card); font: inherit; }
input, textarea { display: block; width: 100%; } textarea { resize: vertical; }
button { min-height: 40px; font-weight: 600; text-align: left; cursor: pointer; } button:hover { border-color: var(--focus); }
#filter, #no-match { margin-top: 18px; } #filter { border-color: var(--line); }
.buttons { display: flex; flex-wrap: wrap; gap: 8px; } .buttons.minor button { color: var(--dim); font-size: 13px; font-weight: 400; }
.text { white-space: pre-wrap; }
.ping { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 14px 16px; border: 1px solid var(--line);
  border-left: 4px solid var(--warn); border-radius: 8px; }
.ping + .ping { margin-top: 10px; } .ping.critical { border-left-color: var(--bad); } h5 { font-size: 16px; }
.ping dl { display: grid; grid-template-columns: 110px minmax(0, 1fr); gap: 4px 10px; align-items: baseline; }
.ping dt { grid-column: 1; } .ping dd { grid-column: -2; }
.name { display: flex; gap: 6px; } .name a { padding: 0 4px; color: var(--dim); text-decoration: none; }
.news { grid-column: 3 / -1; font-size: 13px; }
.state:empty { display: none; }
@media (min-width: 821px) { .state:empty ~ .change { grid-area: 1 / 3; } }
.body { scroll-margin-top: 120px; }
.live { color: var(--good); font-weight: 600; }
header { display: flex; flex-wrap: wrap; gap: 0 16px; justify-content: space-between; align-items: baseline; }
.brand { font-size: 16px; font-weight: 700; } .brand span { color: var(--dim); font-weight: 400; }
h1 { display: flex; gap: 12px; align-items: center; margin: 28px 0 18px; font-size: 26px; line-height: 1.2; letter-spacing: -.02em; }
h1 .icon { width: 28px; height: 28px; }
h2 { margin: 26px 0 8px; font-size: 14px; } h2 span { margin-left: 4px; color: var(--dim); font-weight: 400; }
h4 { margin-bottom: 8px; color: var(--dim); font-size: 11.5px; letter-spacing: .06em; text-transform: uppercase; }
.tiles, .watch, .empty { background: var(--card); border: 1px solid var(--line); }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 1px; background: var(--line); border-radius: 10px; overflow: hidden; }
.tiles div { padding: 14px 18px; background: var(--card); }
.tiles dd { font-size: 24px; font-weight: 600; line-height: 1.3; }
.tiles small { color: var(--dim); font-size: 14px; font-weight: 400; }
.empty { margin-top: 40px; padding: 24px 32px 44px; border-radius: 10px; } .empty p { margin-top: 12px; }

.watch + .watch { border-top: 0; }
h2 + .watch { border-top-left-radius: 10px; border-top-right-radius: 10px; }
.watch:last-child, .watch:has(+ h2) { border-bottom-left-radius: 10px; border-bottom-right-radius: 10px; }
.watch > summary { position: relative; display: grid; gap: 4px 16px; align-items: center; padding: 11px 42px 11px 18px;
  grid-template-columns: 88px minmax(0, 2fr) minmax(0, 4.4fr) minmax(0, 1.8fr) 156px; border-radius: 9px; }
.watch > summary::-webkit-details-marker { display: none; }
.watch > summary:hover h3 { color: var(--focus); }
.watch > summary::after { content: ""; position: absolute; top: 18px; right: 20px; width: 6px; height: 6px;
  border: solid var(--dim); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
.watch[open] > summary::after { rotate: 45deg; }
h3 { font-size: 14px; font-weight: 600; }
.health { display: flex; gap: 6px; align-items: center; font-size: 13px; font-weight: 600; text-transform: capitalize; white-space: nowrap; }
.state { color: var(--dim); font-size: 13px; }
.lane { overflow: hidden; color: var(--dim); font-size: 13px; text-overflow: ellipsis; white-space: nowrap; }
.polled { color: var(--dim); font-size: 12.5px; text-align: right; }
.tag { display: inline-block; padding: 1px 7px; border-radius: 5px; background: var(--soft); color: var(--dim); font-size: 12px; font-weight: 600; }
.tag.warn, .notice.warn { background: var(--warn-soft); color: var(--warn); }
.tag.bad { background: var(--bad-soft); color: var(--bad); } .tag.good { background: var(--good-soft); color: var(--good); }
.state .tag { margin-right: 4px; }
.tag.firm { background: var(--ink); color: var(--card); }
.body { display: grid; grid-template-columns: minmax(0, 1fr); gap: 22px; padding: 18px; border-top: 1px solid var(--line); }
.notice { padding: 10px 14px; border-radius: 8px; background: var(--soft); } .notice.bad { background: var(--bad-soft); }
.notice code { background: var(--card); }
.facts { display: grid; grid-template-columns: repeat(4, 1fr); gap: 12px 16px; }
.columns { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 22px 40px; }
.items li { display: grid; grid-template-columns: 100px minmax(0, 1fr); gap: 2px 10px; align-items: baseline; justify-items: start; }
.items li, .card div, .more { padding: 7px 0; border-top: 1px solid var(--line); }
.card div { display: grid; grid-template-columns: 1fr auto; } .basis { grid-column: 1 / -1; }
.card dt { color: var(--ink); font-size: 14px; } .figure { font-weight: 600; }

.chart { display: grid; grid-template-columns: 100px minmax(0, 1fr); gap: 4px 10px; align-items: center; }
.marks, .axis { grid-column: -2; } .marks { width: 100%; height: 10px; overflow: visible; }
.band { display: block; width: 100%; height: 26px; border-radius: 4px; background: var(--soft); }
.strip .band { height: 12px; border-radius: 3px; }
.band text { fill: var(--ink); font-size: 11.5px; } .band svg rect { stroke: var(--card); }
.tone0 { fill: var(--tone0); } .tone1 { fill: var(--tone1); } .tone2 { fill: var(--tone2); }
.tone3 { fill: var(--tone3); } .tone4 { fill: var(--tone4); } .blind { fill: var(--blind); }
.healthy { fill: var(--healthy); } .unhealthy { fill: var(--unhealthy); }
.gap { fill: url(#hatch); } #hatch rect { fill: var(--card); } #hatch path { stroke: var(--dim); }
.wake { fill: var(--ink); } .repeat, .held { fill: var(--card); stroke: var(--dim); stroke-width: 1.3; }
.axis, .legend { display: flex; color: var(--dim); font-size: 12px; } .axis { justify-content: space-between; }
.legend { flex-wrap: wrap; gap: 4px 18px; margin: 8px 0 6px 110px; } .key { width: 14px; height: 10px; margin-right: 5px; }
.narrow { display: none; }
.events { margin-left: 110px; font-size: 12.5px; } .events summary { width: fit-content; padding: 3px 0; color: var(--focus); }
.events li { display: flex; flex-wrap: wrap; gap: 0 14px; padding: 5px 0; border-top: 1px solid var(--line); }
.events time { color: var(--dim); } .events b { min-width: 120px; }

@media (max-width: 820px) {
  main { padding: 16px 14px 80px; } h1 { font-size: 22px; }
  .tiles, .facts { grid-template-columns: 1fr 1fr; }
  .watch > summary { grid-template-columns: minmax(0, 1fr) auto; padding-left: 14px; }
  input, textarea { font-size: 16px; } .news { grid-column: 1 / -1; }
  .name { grid-area: 1 / 1; } .health { grid-area: 1 / 2; justify-self: end; }
  .state { grid-area: 2 / 1 / 3 / 3; } .strip, .polled { order: 1; }
  .body { padding: 14px; } .columns, .chart, .items li, .ping dl { grid-template-columns: minmax(0, 1fr); }
  .legend, .events { margin-left: 0; } .wide { display: none; } .narrow { display: flex; margin: 0; }
}
`;
