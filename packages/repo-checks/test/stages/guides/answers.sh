file deploy.state <<<failed
script rollback.sh <<<'echo healthy >deploy.state'

after() {
  watchctl intervene deploy --action rollback >/dev/null 2>&1 || true
  grep -q 'sendMessage.*inline_keyboard' "$REQUESTS"
}
