file deploy.state <<<healthy

after() {
  case $1 in
  *'fleet worker'*) eventually bash -c "watchctl status --store postgres:DATABASE_URL | grep -E 'alive +[1-9]'" ;;
  esac
}
