/** The programs that run other commands, and how to find those commands among their arguments. */

import { programOf, setOf, unknown } from "../guard/shell.ts";
import { own } from "../json.ts";
import { runByFind } from "./find.ts";
import { readOptions } from "./options.ts";

/** Something that a program runs: a command, shell text, a file of shell text, or code in another language. */
export type Inner = (
  | { words: readonly string[] }
  | { script: string; args?: readonly string[] }
  | { file: string; args: readonly string[] }
  | { code: string }
) & {
  cwd?: string | undefined;
  /** Assignments, as `NAME=value`. */
  env?: readonly string[];
  /** The watch whose `intervene` runs it. */
  via?: string | undefined;
  /** The outer command matters in itself, as when it says on which machine. */
  isPartial?: boolean;
};

type Unwrap = (args: readonly string[], stdin: string) => Inner[];

interface Prefix {
  /** The options that take a value, besides those in `chdir` and `script`. */
  valued?: string;
  /** Options whose value is the folder to run in. */
  chdir?: string;
  /** Options whose value is shell text to run. */
  script?: string;
  /** Options with no value, under which nothing runs. */
  inert?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** The command's words are joined, and given to a shell. */
  joins?: boolean;
}

/** A program of the form `NAME [options] [operands] COMMAND…`. */
function prefix({ valued = "", chdir = "", script = "", inert = "", skip = 0, joins }: Prefix = {}): Unwrap {
  const all = `${valued} ${chdir} ${script}`;
  return (args) => {
    const before = readOptions(args, all);
    const after = readOptions(before.rest.slice(skip), all);
    const get = (names: string) => before.get(names) ?? after.get(names);
    if (get(inert) !== undefined) return [];
    const start = after.rest.findIndex((word) => !/^\w+=|^-$/.test(word));
    const [env, words] = start < 0 ? [after.rest, []] : [after.rest.slice(0, start), after.rest.slice(start)];
    const text = get(script);
    const where = { cwd: get(chdir), env };
    if (text !== undefined) return [{ script: [text, ...words].join(" "), ...where }];
    if (words.length === 0) return [];
    return [joins ? { script: words.join(" "), ...where } : { words, ...where }];
  };
}

/** A program whose first operand chooses what it does. */
function subcommands(valued: string, table: Record<string, Unwrap>, otherwise?: Unwrap): Unwrap {
  return (args, stdin) => {
    const { rest, get } = readOptions(args, valued);
    const inner = own(table, rest[0] ?? "")?.(rest.slice(1), stdin) ?? otherwise?.(rest, stdin) ?? [];
    return inner.map((one) => ({ ...one, cwd: one.cwd ?? get("-C --dir --cwd --directory") }));
  };
}

const partial =
  (unwrap: Unwrap): Unwrap =>
  (args, stdin) =>
    unwrap(args, stdin).map((inner) => ({ ...inner, isPartial: true }));

/** With no command, these start a shell, which reads its input. */
const orShell =
  (unwrap: Unwrap): Unwrap =>
  (args, stdin) => {
    const inner = unwrap(args, stdin);
    return inner.length > 0 || stdin === "" ? inner : [{ script: stdin }];
  };

const afterDashes: Unwrap = (args) =>
  args.includes("--") ? [{ words: args.slice(args.indexOf("--") + 1) }] : [];

const shell: Unwrap = (args, stdin) => {
  const { rest, get } = readOptions(
    args.map((word) => word.replace(/^\+(?=[a-zA-Z]+$)/, "-")),
    "-o -O --rcfile --init-file",
  );
  const [first = "-", ...others] = rest;
  if (get("-n --version --help") !== undefined) return [];
  if (get("-c") !== undefined) return [{ script: first, args: others.slice(1) }];
  if (get("-s") !== undefined) return [{ script: stdin, args: rest }];
  return [
    first === "-" || first === "/dev/stdin" ? { script: stdin, args: others } : { file: first, args: others },
  ];
};

/** Other languages' ways to say `rm`. */
const REMOVES = /rmtree|rmSync|rmdir|unlink|os\.remove|rm_r/;

/** A language whose code cannot be read here. A script that it is given counts as a program. */
function interpreter(inline: string, valued = ""): Unwrap {
  return (args, stdin) => {
    const { rest, get } = readOptions(args, `${inline} ${valued}`);
    const module = get("-m");
    if (module)
      return module === "py_compile" ? [] : [{ words: [module, ...args.slice(args.indexOf(module) + 1)] }];
    if (get("--check") !== undefined) return [];
    if (get(inline) === undefined && (rest[0] ?? "-") !== "-") return [{ words: rest }];
    const code = `${get(inline) ?? stdin} ${rest.join(" ")}`;
    return [{ code: REMOVES.test(code) ? `rm ${code}` : code, isPartial: true }];
  };
}

const awk: Unwrap = (args) =>
  args.filter((word) => /system\s*\(|\|\s*(getline|")/.test(word)).map((code) => ({ code, isPartial: true }));

/** A database's client. Its statements are read with its name, so that `psql DROP TABLE` has something to match. */
const client =
  (name: string): Unwrap =>
  (args, stdin) => [{ code: `${name} ${args.join(" ")} ${stdin}`, isPartial: true }];

const fill = (words: readonly string[], mark: string, item: string) =>
  words.map((word) => word.split(mark).join(item));
const linesIn = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "");

const xargs: Unwrap = (args, stdin) => {
  const { rest, get } = readOptions(
    args,
    "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs",
  );
  const mark = get("-I -J -i --replace");
  const file = get("-a --arg-file");
  const input = file === undefined ? stdin : unknown(file);
  if (rest.length === 0) return [{ words: ["echo", input.trim()] }];
  if (mark !== undefined)
    return linesIn(input || unknown("")).map((line) => ({ words: fill(rest, mark || "{}", line) }));
  return [{ words: [...rest, ...(input.match(/[^\s"']+/g) ?? [])] }];
};

const parallel: Unwrap = (args, stdin) => {
  const { rest } = readOptions(args, "-j -P -n -N -S -a --jobs --halt --delay --timeout --joblog --colsep");
  const at = rest.indexOf(":::");
  const command = (at < 0 ? rest : rest.slice(0, at)).join(" ");
  const items = at < 0 ? linesIn(stdin || unknown("")) : rest.slice(at + 1).filter((word) => word !== ":::");
  return items.map((item) => ({
    script: command.includes("{}") ? command.split("{}").join(item) : `${command} ${item}`,
  }));
};

/** Runs a package's program, which may be written with a version, as in `prisma@5`. */
const packageRunner: Unwrap = (args, stdin) =>
  prefix({ valued: "-p --package -w --workspace --from --with --python --spec", script: "-c --call" })(
    args,
    stdin,
  ).map((inner) => {
    if (!("words" in inner)) return inner;
    const [name = "", ...rest] = inner.words;
    return {
      ...inner,
      words: [name.replace(/(?<=.)@[^/]*$/, ""), ...(rest[0] === "--" ? rest.slice(1) : rest)],
    };
  });

const PACKAGE_COMMANDS = setOf(
  "add install i remove rm uninstall unlink link run test why list ls info view update up publish",
);
const packageManager = subcommands(
  "-C --dir --cwd --prefix -F --filter --workspace",
  { exec: packageRunner, dlx: packageRunner, x: packageRunner },
  // `pnpm prisma …` runs the program of that name.
  (rest) =>
    rest.length === 0 || PACKAGE_COMMANDS.has(rest[0] ?? "") ? [] : [{ words: rest, isPartial: true }],
);

const inContainer = partial(
  prefix({
    valued:
      `-e --env --env-file -u --user -v --volume -p --publish --name --network --net --mount --platform --entrypoint
      -l --label -m --memory --cpus --gpus --restart --pull --add-host --cap-add --index -h --hostname`.replace(
        /\s+/g,
        " ",
      ),
    chdir: "-w --workdir",
    skip: 1,
  }),
);
const containers = { exec: inContainer, run: inContainer };
const compose = subcommands("-f --file -p --project-name --profile --env-file", containers);
const docker = subcommands("-H --host -c --context --config", {
  ...containers,
  compose,
  container: subcommands("", containers),
});

const kubectl: Unwrap = (args, stdin) =>
  args.some((word) => /^(exec|run|debug)$/.test(word)) ? partial(afterDashes)(args, stdin) : [];

const watchctl: Unwrap = (args, stdin) => {
  const at = args.indexOf("intervene");
  if (at < 0) return [];
  const valued =
    "--action --subject --input --limit --per --token --afterwards --removes --approved-by --affects --dir";
  const [via] = readOptions(args.slice(at + 1), valued).rest;
  return afterDashes(args, stdin).map((inner) => ({ ...inner, via, isPartial: true }));
};

const sudo: Unwrap = (args, stdin) => {
  const unwrap = prefix({
    valued: "-u -g -h -p -C -R -T -U -r -t --user --group --host --prompt",
    chdir: "-D --chdir",
    inert: "-l -v -e --list",
  });
  return (args.includes("-i") || args.includes("-s") ? orShell(unwrap) : unwrap)(args, stdin);
};

const su: Unwrap = (args, stdin) => {
  const at = args.findIndex((word) => /^(-l?c|--command)$/.test(word));
  return at < 0 ? orShell(afterDashes)(args, stdin) : [{ script: args[at + 1] ?? "" }];
};

/** A cloud tool's `ssh`, which takes its command as an option. */
const remoteShell: Unwrap = (args) => {
  const at = args.findIndex((word) => /^(-[cC]$|--command)/.test(word));
  const script = readOptions(args.slice(at), "-c -C --command").get("-c -C --command");
  return args.includes("ssh") && script ? [{ script, isPartial: true }] : [];
};

const runs = (valued = "") =>
  subcommands("--directory --project", { run: prefix({ valued }), exec: prefix({ valued }) });
const tmuxCommand = prefix({ valued: "-s -n -t -x -y -e", chdir: "-c", joins: true });

const BY_NAMES: Record<string, Unwrap> = {
  "sh bash zsh dash ksh ash fish": shell,
  "sudo doas": sudo,
  "su runuser": su,
  env: prefix({ valued: "-u --unset", chdir: "-C --chdir", script: "-S --split-string" }),
  "timeout gtimeout": prefix({ valued: "-s -k --signal --kill-after", skip: 1 }),
  "nohup setsid busybox toybox unbuffer chronic caffeinate cross-env corepack unshare microk8s k3s": prefix(),
  "nice ionice": prefix({ valued: "-n -c --adjustment --class --classdata" }),
  time: prefix({ valued: "-f -o --format --output" }),
  exec: prefix({ valued: "-a" }),
  "command builtin": prefix({ inert: "-v -V" }),
  stdbuf: prefix({ valued: "-i -o -e" }),
  "strace ltrace": prefix({ valued: "-e -o -p -s -u" }),
  "chroot taskset chrt gosu su-exec": prefix({ skip: 1 }),
  nsenter: prefix({ valued: "-t --target" }),
  "systemd-run": prefix({ valued: "-u --unit -p --property" }),
  sshpass: prefix({ valued: "-p -f" }),
  dotenv: prefix({ valued: "-e -v" }),
  watch: prefix({ valued: "-n --interval", joins: true }),
  flock: prefix({ valued: "-w -E --timeout --wait", script: "-c --command", skip: 1 }),
  script: prefix({ script: "-c --command", skip: 1 }),
  screen: prefix({ valued: "-S" }),
  tmux: subcommands("-L -S", {
    new: tmuxCommand,
    "new-session": tmuxCommand,
    "new-window": tmuxCommand,
    "send-keys": tmuxCommand,
  }),
  trap: (args) => [{ script: readOptions(args).rest[0] ?? "" }],
  "at batch": (_, stdin) => [{ script: stdin, isPartial: true }],
  xargs,
  parallel,
  find: (args) => runByFind(args).map((words) => ({ words, isPartial: true })),
  "npx pnpx bunx uvx": packageRunner,
  npm: subcommands("--prefix -w --workspace", { exec: packageRunner, x: packageRunner }),
  "pnpm yarn bun": packageManager,
  "uv poetry pipenv pipx pdm hatch bundle": runs(
    "--with --python -p --project --env-file --extra --group --package --spec",
  ),
  "conda mamba micromamba": runs("-n --name -p --prefix"),
  direnv: subcommands("", { exec: prefix({ skip: 1 }) }),
  "aws-vault doppler op mise infisical": afterDashes,
  ssh: partial(
    orShell(
      prefix({ valued: "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w", skip: 1, joins: true }),
    ),
  ),
  "docker podman nerdctl": docker,
  minikube: subcommands("-p --profile", {
    kubectl: (args) => [{ words: ["kubectl", ...args] }],
    ssh: prefix({ joins: true }),
  }),
  "gcloud fly flyctl vagrant": remoteShell,
  deno: subcommands("", { eval: (args) => [{ code: args.join(" "), isPartial: true }] }),
  "docker-compose": compose,
  "kubectl oc": kubectl,
  git: partial(
    subcommands("-C -c", {
      submodule: subcommands("", { foreach: prefix({ joins: true }) }),
      bisect: subcommands("", { run: prefix() }),
      rebase: (args) =>
        args.filter((_, at) => /^(-x|--exec)$/.test(args[at - 1] ?? "")).map((script) => ({ script })),
    }),
  ),
  "watchctl watchctl.cjs": watchctl,
  python: interpreter("-c", "-m -W -X"),
  "node tsx ts-node": interpreter("-e -p --eval --print", "-r --require --import"),
  "perl ruby": interpreter("-e -E", "-I -M -r"),
  php: interpreter("-r"),
  "awk gawk": awk,
  ...Object.fromEntries(
    ["psql", "mysql", "sqlite3", "mongosh", "redis-cli"].map((name) => [name, client(name)]),
  ),
};

const WRAPPERS = new Map(
  Object.entries(BY_NAMES).flatMap(([names, unwrap]) => names.split(" ").map((name) => [name, unwrap])),
);

/** What a command runs besides itself. */
export function runBy(words: readonly string[], stdin: string): Inner[] {
  return WRAPPERS.get(programOf(words[0] ?? ""))?.(words.slice(1), stdin) ?? [];
}
