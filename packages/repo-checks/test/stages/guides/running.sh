file deploy.state <<<healthy
script handle-wake.sh <<<'cat >wake.json'

after() {
  case $1 in
  'watchctl run')
    eventually bash -c "watchctl status | grep -E 'alive +[1-9]'"
    file deploy.state <<<failed
    watchctl trigger deploy >/dev/null
    printed 'CHANGE deploy: healthy → failed'
    ;;
  *--tick-cmd*)
    file deploy.state <<<stuck
    watchctl run --once --now >/dev/null
    grep -q '"brief"' wake.json
    ;;
  esac
}
