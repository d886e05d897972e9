/** The operations name their fixes as flags and commands. A model has arguments and tools. */
const WORDS: [RegExp, string][] = [
  [/\b(?:add )?--probe, --url, --file(?: or --log|, --log or --cron)/g, "give checks"],
  [/\bwith no probe flag/g, "by its name alone"],
  [/`watchctl arm [^`]*`/g, "the arm tool"],
  [/`watchctl ledger (add|retire) [^`]*`/g, "the ledger_$1 tool"],
  [/--(report|ask) TEXT/g, "$1"],
  [/\bGive --report, not --ask/g, "Give report, not ask"],
  [/\bwith --force/g, "with force: true"],
  [/--url-env VARIABLE/g, 'url: {"env": "VARIABLE"}'],
  [/--header-env (\S+)=VARIABLE/g, 'headers: {"$1": {"env": "VARIABLE"}}'],
];

export function inToolWords(message: string): string {
  return WORDS.reduce((text, [flags, words]) => text.replace(flags, words), message);
}
