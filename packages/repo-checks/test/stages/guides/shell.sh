file app.log </dev/null
serve /health <<<'{ "status": "ok" }'
script restart.sh <<<'echo restart >>done.log'
script rollback.sh <<<'echo rollback >>done.log'

after() {
  case $1 in
  'watchctl run')
    eventually bash -c "watchctl status app | grep -E 'alive +[1-9]'"
    ./tick.sh
    [[ ! -e done.log ]]
    ;;
  'touch maintenance.lock') ! watchctl intervene app --action restart ;;
  esac
}
