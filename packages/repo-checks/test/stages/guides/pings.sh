file deploy.state <<<failed
file build.state <<<passed

before() {
  case $1 in
  *'arm deploy --file deploy.state')
    for state in passed failed; do
      file build.state <<<$state
      watchctl run build --once --now >/dev/null
    done
    grep -q 'The build failed' "$REQUESTS"
    ;;
  esac
}
after() { case $1 in *'ping resolve'*) printed 'Sent its recovery notice' ;; esac; }
