file api.state <<<down
script restart.sh <<<'echo "restart $1" >>ran'
script rollback.sh <<<'echo rollback >>ran'
after() {
  case $1 in
    *'--subject worker'*) printed '^refused: restart worker is forbidden by backup: Do not restart during a backup\.' ;;
    *'sudo rm'*) printed '^deny: "rm -rf \./data/" is forbidden by keep-data' ;;
    *'--action rollback # exits 1') [[ $(<ran) == 'restart web' ]] ;;
    *'--action rollback') [[ $(<ran) == $'restart web\nrollback' ]] ;;
  esac
}
