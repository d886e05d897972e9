export HOOK_SECRET=made-up-secret

after() { case $1 in *'run --once'*) printed 'CHANGE alerts: events: . ."state":"down"' ;; esac; }
