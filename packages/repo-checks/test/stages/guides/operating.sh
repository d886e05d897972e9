file deploy.state <<<healthy
watchctl arm deploy --file deploy.state >/dev/null
watchctl run --once
file deploy.state <<<failed
watchctl run --once --now >/dev/null

after() {
  case $1 in
  'watchctl status') printed 'deploy +alive +2 +1' && printed 'budget: 11 of 12 wakes left' ;;
  *--serve*) printed '127.0.0.1:9470' ;;
  esac
}
