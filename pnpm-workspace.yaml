packages:
  - packages/*
  - examples/*

engineStrict: true
linkWorkspacePackages: true
onlyBuiltDependencies:
  - esbuild

# The root names each package with `file:` so that npm can install them all from a git URL.
# Inside the repository they are workspace links.
overrides:
  "@watch/agent": "workspace:*"
  "@watch/cli": "workspace:*"
  "@watch/core": "workspace:*"
  "@watch/fleet": "workspace:*"
  "@watch/measure": "workspace:*"
  "@watch/ping": "workspace:*"
  "@watch/probe": "workspace:*"
  "@watch/runtime": "workspace:*"
  "@watch/testing": "workspace:*"
  # The OpenAI Agents SDK asks for version 7, which declares Node 22. The tests run on Node 20, and never use this client.
  openai: "^6"
