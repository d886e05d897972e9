file deploy.state <<<healthy
script rollback.sh <<<'echo healthy >deploy.state'

after() {
  case $1 in
  *'run --ack'*)
    eventually bash -c "watchctl status | grep -E 'alive +[1-9]'"
    file deploy.state <<<failed
    watchctl trigger deploy >/dev/null
    printed 'CHANGE deploy: healthy → failed'
    ;;
  *'pass begin'*) printed 'Keep the deploy healthy' ;;
  *intervene*) printed '^done: rollback was done\.$' ;;
  esac
}
