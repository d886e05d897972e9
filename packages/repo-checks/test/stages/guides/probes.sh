serve /api/v2/components.json <<<'{ "components": [{ "name": "API", "status": "operational" }] }'
serve /pricing <<<'<main><p>Pro is $10</p><p>Updated January 3, 2026</p></main>'
serve /releases.atom <<<'<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>Version 1</title></entry></feed>'
serve /metrics <<<'up{job="api"} 1'
file logs/app-1.log <<<'INFO started'
program kubectl <<'END'
echo '{ "items": [{ "metadata": { "name": "web-1" }, "status": { "phase": "Running" } }] }'
END
program gh <<'END'
echo '{ "status": "completed", "conclusion": "success" }'
END
