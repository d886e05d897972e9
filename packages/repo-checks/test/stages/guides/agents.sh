program claude <<<'[[ $1 == plugin ]]'

before() {
  case $1 in
  'watchctl guard'*) watchctl arm db --probe 'ls' >/dev/null ;;
  esac
}
after() {
  case $1 in
  'watchctl guard'*) printed '"allow"' ;;
  esac
}
