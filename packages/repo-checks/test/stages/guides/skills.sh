ln -sfn "$REPO/examples/release-freeze" node_modules/example-release-freeze
file release.json <<<'{ "candidate": "v1", "live": "v1" }'
after() { if [[ $1 == *'page shop'* ]]; then printed release-freeze; fi; }
