file api.state <<<up
script restart.sh <<<'true'
program claude <<'END'
cat >wake.json
echo '{ "type": "result", "total_cost_usd": 0.01 }'
END
after() {
  if [[ $1 == 'watchctl run' ]]; then
    eventually grep -q baseline .kit/watch/api/journal.jsonl
    file api.state <<<down
    eventually grep -q '"brief"' wake.json
  fi
}
# The page polls every two minutes, which is too long to wait for the change.
fill tick-cmd 'every 200ms --tick-cmd'
