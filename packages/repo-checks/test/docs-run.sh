# Plays one page, in a network that has only loopback. See docs-run.test.ts for the convention.
# $1 is a scratch folder with the page's steps in it, and $2 is the page's stage file.
_scratch=$1 _count=0 _where=stage _command= _fills=(-e '')
declare -A _staying
exec 8>&2
set -m -o pipefail # Each background command leads a group, so its id ends its children too.
trap 'for _pid in $(pgrep -P $$); do kill -KILL -- "-$_pid"; done 2>/dev/null; echo "Stopped at $_where." >&8' EXIT

# For stage files.

fail() {
  printf '%s: %s\n%s\n' "$_where" "$1" "$_command" >&8
  cat "$OUT" "$ERR" >&8 2>/dev/null
  exit 1
}
file() { mkdir -p "$(dirname "$1")" && cat >"$1"; }
script() { { echo '#!/bin/bash' && cat; } | file "$1" && chmod +x "$1"; }
program() { script "$_scratch/bin/$1"; }
serve() { file "$_scratch/site/$1"; }
site_on() { _bridge "$1" site; }
fill() { _fills=(-e "s|\\b${1//./\\.}\\b|${2//&/\\&}|g" "${_fills[@]}"); }
stays() { _expected=stays; }
example() { mkdir -p examples && tar -C "$REPO" -c --exclude node_modules --exclude .kit "examples/$1" | tar -x; }
keep() { _keep=1; }
eventually() {
  local limit=$((SECONDS + 90))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < limit)) || fail "waited in vain for: $*"
    sleep 0.1
  done
}
printed() {
  if [[ $_running ]]; then eventually grep -qE -- "$1" "$OUT" "$ERR"; fi
  grep -qE -- "$1" "$OUT" "$ERR" || fail "did not print $1"
}
stop() {
  local pid
  for pid in ${1:-${!_staying[@]}}; do
    _check "$pid"
    kill -TERM -- "-$pid"
    eventually _ended "$pid"
    unset "_staying[$pid]"
  done
}
before() { :; }
after() { :; }

# For the steps.

_ended() { ! pgrep -g "$1" -r R,S,D >/dev/null; }
_accepts() { (: <>"/dev/tcp/127.0.0.1/$1"); }
_bridge() {
  node -e 'const net = require("node:net"), { pipeline } = require("node:stream"), [, port, path] = process.argv;
    net.createServer((near) => pipeline(near, net.connect(path), near, () => {})).listen(port, "127.0.0.1");' \
    "$1" "$_scratch/$2.sock" &
  eventually _accepts "$1"
}

# Sets _text to the given text, with placeholders filled and example.com pointed at the site.
_localise() {
  _text=$(sed -E "${_fills[@]}" -e "s#https?://([a-z0-9-]+\.)*example\.com([^a-z0-9.-]|\$)#$SITE\\2#g" <<<"$1")
  local host
  for host in $(grep -oP '\w://([^/@\s]*@)?\K[\w.-]+' <<<"$_text"); do
    [[ $host == 127.0.0.1 || $host == localhost ]] || fail "names the host $host; use example.com"
  done
}

_hook() {
  local -
  trap '[[ $FUNCNAME == _hook ]] || fail "the stage failed at: $BASH_COMMAND"' ERR
  set -E
  "$@"
  trap - ERR
}

_check() {
  local _where _command= OUT ERR
  read -r _where OUT ERR <<<"${_staying[$1]}"
  if _ended "$1"; then fail "did not stay"; fi
  if [[ -s $ERR ]]; then fail "wrote to stderr"; fi
}

# _write WHERE PATH TEXT
_write() {
  _where=$1 _command=$2
  _localise "$3"
  file "$2" <<<"$_text"
  if [[ $3 == '#!'* ]]; then chmod +x "$2"; fi
}

# _run WHERE EXPECTED COMMAND, where EXPECTED is an exit status, "stays", "background" or "elsewhere".
_run() {
  local _expected=$2 _keep= _running= _pid _status _tries
  _where=$1 _command=$3
  if [[ $_expected == elsewhere ]]; then
    [[ $3 =~ ^npm\ (test|start) ]] && grep -qs "\"${BASH_REMATCH[1]}\":" package.json || return 0
    _expected=0
  fi
  _hook before "$3"
  _localise "$3"
  OUT=$_scratch/$((++_count)).out ERR=$_scratch/$_count.err
  touch "$OUT" "$ERR"
  if [[ $_expected == stays || $_expected == background ]]; then
    eval "$_text" <>"$_scratch/silence" >"$OUT" 2>"$ERR" &
    _pid=$! _running=1
    _staying[$_pid]="$_where $OUT $ERR"
    for _tries in {1..20}; do [[ -s $OUT || -s $ERR ]] || sleep 0.1; done
    _check "$_pid"
    _hook after "$3"
    [[ $_keep || $_expected == background ]] || stop "$_pid"
  else
    eval "$_text" </dev/null >"$OUT" 2>"$ERR"
    _status=$?
    ((_status == _expected)) || fail "exited $_status, not $_expected"
    _hook after "$3"
  fi
}

mkfifo "$_scratch/silence"
for _name in claude sudo apt-get systemctl launchctl crontab docker gh kubectl; do
  program "$_name" <<<"echo 'The stage file has no stand-in for $_name.' >&2; exit 127"
done
program npx <<<'while [[ $1 == -* ]]; do shift; done; exec "$@"'
site_on 80
if [[ $DATABASE_URL ]]; then _bridge 5432 postgres; fi
if [[ $REDIS_URL ]]; then _bridge 6379 redis; fi
if [[ -e $2 ]]; then _hook source "$2"; fi
source "$_scratch/steps"
stop
touch "$_scratch/finished"
