after() { if [[ $1 == *'ledger show'* ]]; then printed '^- `cache` Warming the cache does not fix cold starts\.$'; fi; }
