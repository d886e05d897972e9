file deploy.state <<<READY

# The minutes that the site is up and down, in turn.
awk 'BEGIN {
  print "time,status"
  n = split("40 2 38 4 36 2 44 4 36 2 42 4 36 70 6 64 90", minutes, " ")
  at = 1767225600
  for (i = 1; i <= n; i++) { print at "," (i % 2 ? "up" : "down"); at += 60 * minutes[i] }
  print at ",up"
}' >uptime.csv

after() {
  case $1 in
    *'watchctl preflight'*) printed 'BLOCK volatile.*add --mask' ;;
    *replay*) diff "$OUT" <(sed -n '/^setting  /,/^Lateness/p' "$REPO/docs/guides/preflight.md") ;;
  esac
}
