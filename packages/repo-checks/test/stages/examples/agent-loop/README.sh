example agent-loop
git init -q ~/myrepo
git -C ~/myrepo -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m Start

after() { printed 'The model is woken'; }
