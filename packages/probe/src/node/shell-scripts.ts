/**
 * The long-lived shell that launches polls. `$1` is its private folder and `$2` the prelude.
 * For each poll it reads a folder and a command, prints the exit status, and at the next empty
 * field ends whatever is left of the poll's group.
 *
 * Descriptor 3 is a lifeline: Node never writes to it, and the system closes it however Node ends.
 * Each signal cleans up for itself, because one can arrive in the middle of the EXIT trap.
 *
 * Output goes through named pipes, because a program cannot open `/dev/stdout` on Node's sockets,
 * and because the end of a pipe proves that nothing is left to write into the next poll.
 */
export const LAUNCHER = `
trap '[ -z "$__watch_busy" ] || kill -KILL -- "-$!"; command -p rm -rf -- "$1"; exit' EXIT TERM HUP INT PIPE
{ read -r -u 3; kill -TERM $$; } >/dev/null &
exec 3<&-
command -p mkfifo "$1/out" "$1/err" || exit
set -m
echo ready
while IFS= read -r -d '' __watch_dir && IFS= read -r -d '' __watch_command; do
  __watch_busy=1
  {
    cd -- "$__watch_dir" || exit 126
    unset OLDPWD
    exec "$BASH" -c "$2$__watch_command" bash
  } </dev/null >"$1/out" 2>"$1/err" &
  wait $!
  echo $?
  read -r -d '' || exit
  kill -KILL -- "-$!"
  __watch_busy=
done
`;

/**
 * The line that runs before a command, and writes to the file `note` if a program could not be run.
 *
 * A pipeline's status hides its earlier stages, and `pipefail` would change what the command means.
 * So traps look at every stage, before each command and at the end of each subshell. The ERR trap
 * keeps bash from replacing a subshell with its last program, which would skip the look at its end.
 * Passing `$_` last leaves it as it was.
 */
export function prelude(note: string): string {
  const file = `'${note.replaceAll("'", "'\\''")}'`;
  const look = `'__watch_look "\${PIPESTATUS[@]}" "$_"'`;
  return `${[
    `__watch_note() { [[ -e ${file} ]] || builtin printf %.200s "$1" >${file}; }`,
    `command_not_found_handle() { __watch_note "$1: command not found"; return 127; }`,
    "__watch_look() { while (($# > 1)); do case $1 in" +
      ` 126) __watch_note "a program could not be executed";;` +
      ` 127) __watch_note "a program was not found";; esac; shift; done;` +
      ` [[ $__watch_level == "$BASH_SUBSHELL" ]] || { __watch_level=$BASH_SUBSHELL; trap ${look} EXIT; }; }`,
    "__watch_level=",
    "set -ET",
    `trap ${look} ERR DEBUG`,
  ].join("; ")}\n`;
}
