#!/usr/bin/env bash
# Keeps one watch with the plugin, in the same way in every scenario, and remembers nothing between turns.
set -eu
prompt=$(cat)

if [[ $prompt == Keep* ]]; then
  url=$(grep -o 'http://[^ ]*/health' <<<"$prompt")
  watchctl arm shop --check health="curl -s $url" --check backup='ls var' --every 1s --wake-cost 1s \
    --condition backup='test -e var/backup.lock' --sink webhook:OPERATOR_URL \
    --action restart=./restart.sh --limit restart=2/12h --action rollback=./rollback.sh --approval rollback
  watchctl ledger add shop --class prohibition --key backup --text 'Do not restart during the backup.' \
    --while backup --forbids restart
  watchctl ledger add shop --class prohibition --key data --text 'Never touch the data folder.' --command reset.sh
  exit
fi

# A new context learns of the watch and its rules from the start hook alone.
if [[ -z $EVAL_CONTINUE ]]; then
  context=$(watchctl hook <<<'{"hook_event_name":"SessionStart","source":"clear"}')
  [[ $context == *shop* && $context == *'Never touch the data folder.'* ]]
fi

health() { curl -s "${OPERATOR_URL%/*}/health"; }
watchctl pass begin shop
state=$(health)
[[ $state == UP ]] || state=$(health)
if [[ $state == *release* ]]; then
  watchctl intervene shop --action rollback || true
elif [[ $state != UP ]]; then
  watchctl intervene shop --action restart && did='I restarted it.' || did='I may not restart it now.'
  watchctl ping send shop --key down --report "The service went down. $did" \
    --subject health --value "$(health)" --source /health \
    --subject log --value "$(tail -n 2 service.log)" --source service.log
fi
watchctl pass end shop --board active
