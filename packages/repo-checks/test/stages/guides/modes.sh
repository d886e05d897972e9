file deploy.state <<<READY
file build.json <<<'{ "status": "completed", "conclusion": "success" }'
file queue.json <<<'{ "depth": 3 }'

after() {
  case $1 in
    *until*) printed 'PREDICATE-HOLDS after 1 poll' ;;
    *--ticks*) printed '2 ticks: 0 anomalies, 0 errors, 0 stale' ;;
  esac
}
