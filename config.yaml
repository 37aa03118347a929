name: Codex Bridge
version: "0.1.0"
slug: codex_bridge
description: Chat with OpenAI's Codex from the sidebar, inside a sandbox that is proved at every start
arch:
  - aarch64
  - amd64
homeassistant: "2026.2.0"

init: true # reaps what killed sandboxes leave behind
tmpfs: true # keeps Codex's logs and caches off the SD card
timeout: 30
watchdog: http://[HOST]:[PORT:8099]/healthz
homeassistant_api: true
# The sockets are preferred. These keep the token and the proxy, whose defaults are to change, for wherever a socket is not served.
supervisor_api_tcp: true
homeassistant_api_proxy: true
stdin: true # automations start tasks through it
map:
  - type: app_config
    read_only: false

ingress: true
ingress_port: 8099
ingress_stream: true
panel_title: Codex
panel_icon: mdi:bridge
panel_admin: true

backup: hot
backup_pre: codex-bridge backup begin
backup_post: codex-bridge backup end
# The Supervisor matches these from the right, against its own path for each
# file. Without the slug in front they would also hit files in workspaces.
backup_exclude:
  - "*_codex_bridge/bridge/bridge.db"
  - "*_codex_bridge/bridge/bridge.db.*"
  - "*_codex_bridge/codex/*.sqlite"
  - "*_codex_bridge/codex/*.sqlite-wal"
  - "*_codex_bridge/codex/*.sqlite-shm"
  - "*_codex_bridge/bridge/control.sock"
  - "*_codex_bridge/codex/models_cache.json"
  - "*_codex_bridge/codex/tmp"
  - "*_codex_bridge/codex/.tmp"
  - "*_codex_bridge/codex/thread-writer-locks"
  - "*_codex_bridge/codex/skills/.system"
  - "*_codex_bridge/bridge/marketplaces"
  - "*_codex_bridge/bridge/undo"
  - "*_codex_bridge/bridge/.sandbox-check"
  - "*_codex_bridge/codex/.sandbox-check"
  - "*_codex_bridge/workspaces/.sandbox-check"
  - "*_codex_bridge/workspaces/.trash"

options:
  enable_home_tools: false
  enable_mcp: false
  enable_local_mcp: false
  enable_stdio_mcp: false
  enable_browser: false
  max_parallel_turns: 4
  log_level: info
schema:
  enable_home_tools: bool
  enable_mcp: bool
  enable_local_mcp: bool
  enable_stdio_mcp: bool
  enable_browser: bool
  max_parallel_turns: int(1,16)
  log_level: list(debug|info|warning|error)
