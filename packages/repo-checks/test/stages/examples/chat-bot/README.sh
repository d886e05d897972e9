example chat-bot
site_on 8080
fill https://api.telegram.org "$SITE"
fill botTOKEN bot1:secret
fill ID 4711

before() { case $1 in *main.ts*) stays ;; esac; }
after() { case $1 in *main.ts*) eventually grep 'GET /health' "$REQUESTS" ;; esac; }
