page=$REPO/docs/guides/measuring.md
grep '^{"type"' "$page" >rows.jsonl

after() { case $1 in *--evidence*) diff "$OUT" <(sed -n '/^4 of 5 measured/,/^cost:/p' "$page") ;; esac; }
