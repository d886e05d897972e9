import type { Command } from "commander";
import { blocksOf, type Pages, prose } from "./docs.ts";

const TOKEN = /#.*|\d*[<>]+&?|[\n;&|()]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>'"\\])+/g;

/** The arguments of each `watchctl` in a script, with their quotes still on. */
export function callsIn(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of script.replaceAll("\\\n", " ").matchAll(TOKEN)) {
    if (/^(#|\d*[<>]|[\n;&|()])/.test(token)) commands.push([]);
    else commands.at(-1).push(token);
  }
  return commands.flatMap((words) => {
    const at = words.findIndex((word) => /(^|\/)watchctl(\.cjs)?$/.test(word));
    return at === -1 ? [] : [words.slice(at + 1)];
  });
}

function faultIn(args: string[], program: Command): string | undefined {
  let command = program;
  for (let n = 0; n < args.length && args[n] !== "--"; n++) {
    const word = args[n];
    if (/^--?[a-z]/i.test(word)) {
      const [flag, value] = word.split("=");
      const option = command
        .createHelp()
        .visibleOptions(command)
        .concat(command.options)
        .find(({ long, short }) => flag === long || flag === short);
      if (!option) return `${command.name()} has no flag ${flag}`;
      if (option.required && value === undefined && ++n === args.length) return `${flag} needs a value`;
    } else if (command.commands.length > 0) {
      if (/^([A-Z]+|…)$/.test(word)) break;
      const next = command.commands.find((sub) => [sub.name(), ...sub.aliases()].includes(word));
      if (!next) return `${command.name()} has no command ${word}`;
      command = next;
    }
  }
  return undefined;
}

export function commandFaults(pages: Pages, program: Command): string[] {
  return blocksOf(pages, "sh").flatMap(({ where, code }) =>
    callsIn(code).flatMap((args) => {
      const fault = faultIn(args, program);
      return fault ? [`${where}: ${fault}`] : [];
    }),
  );
}

/** A sentence may name a flag without its value, and mark what is optional with brackets. */
export function inlineFaults(pages: Pages, program: Command): string[] {
  return Object.entries(pages).flatMap(([page, text]) =>
    [...prose(text).matchAll(/(`+)([^`].*?)\1/gs)].flatMap(([span, , code]) =>
      callsIn(`${code.replace(/[[\]\n]/g, " ")} VALUE`).flatMap((args) => {
        const fault = faultIn(args, program);
        return fault ? [`${page}: ${span}: ${fault}`] : [];
      }),
    ),
  );
}
