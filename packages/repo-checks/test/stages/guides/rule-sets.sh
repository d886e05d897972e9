file logs/audit.log <<<'signed in'
after() { if [[ $1 == *'ledger add'* ]]; then printed 'Added audit-logs \(standing, legal-hold\)'; fi; }
