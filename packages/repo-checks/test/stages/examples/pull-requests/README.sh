example pull-requests
cd examples/pull-requests
export FORGE_URL=$SITE HOOK_URL=$SITE/hook
serve pulls <<<'[]'

after() { case $1 in 'watchctl run'*) eventually grep 'GET /pulls' "$REQUESTS" && keep ;; esac; }
