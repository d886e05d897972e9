/** What the matcher knows of common programs. One that is not listed here is matched by its words alone. */
import { setOf } from "./shell.ts";

/** Programs, and subcommands such as `git rm`, whose operands are files, so that a bare `data` names a path. */
export const TAKES_FILES = setOf(`rm rmdir unlink shred trash rimraf mv cp ln rsync truncate tee touch mkdir
  chmod chown chgrp cat less head tail tar zip gzip find ls`);
export const GIT_TAKES_FILES = setOf("rm mv add clean restore");

/** Programs whose first operand is a subcommand, and which only print help when given `--help`. */
export const HAS_SUBCOMMANDS =
  setOf(`git gh kubectl oc helm docker podman docker-compose terraform tofu pulumi npm
  pnpm yarn cargo aws gcloud az systemctl fly flyctl vercel heroku`);

/** Programs whose options are long words after one hyphen, and so are never bundled. */
export const NEVER_BUNDLES = setOf("find terraform tofu go java");

/** Under these subcommands a verb is data or something else, as in `git stash push` and `kubectl auth can-i delete`. */
export const OTHER_SUBCOMMANDS: Readonly<Record<string, ReadonlySet<string>>> = {
  git: setOf(
    "help log show grep diff blame status add commit checkout switch branch tag stash config remote",
  ),
  kubectl: setOf("help get describe logs explain auth config exec create label annotate"),
  helm: setOf("help get list history status search show diff"),
  docker: setOf("help ps logs inspect exec run"),
  terraform: setOf("help plan show output"),
  npm: setOf("help view search install"),
};
export const VERBS =
  setOf(`push pull reset clean rebase merge revert commit rm delete apply drain scale rollout
  uninstall rollback upgrade destroy publish stop kill restart`);

const FILE_OPTIONS = { "--force": "-f", "--recursive": "-r", "-R": "-r" };

/** Options that mean the same, each with the spelling that it is compared in. */
export const SAME_OPTIONS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  rm: FILE_OPTIONS,
  cp: FILE_OPTIONS,
  git: { "--force": "-f", "--delete": "-d" },
  kubectl: { "--namespace": "-n", "--all-namespaces": "-A", "--filename": "-f" },
  helm: { "--namespace": "-n" },
  docker: { "--force": "-f", "--volumes": "-v", "--all": "-a" },
};

/** Options whose value is prose. */
export const PROSE_OPTIONS: Readonly<Record<string, ReadonlySet<string>>> = {
  git: setOf("-m -am --message --grep"),
  gh: setOf("-t --title -b --body --notes --search"),
};

/** Commands that only steer a script, and so do not tell one action's command from another's. */
export const INCIDENTAL = setOf(
  "cd pushd popd echo printf sleep set export true false : test [ exit date pwd",
);
