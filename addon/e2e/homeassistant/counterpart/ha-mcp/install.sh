#!/bin/sh
# Installs HA-MCP into the user's cache, once for each set of requirements, and
# prints its folder. It runs on the system's Python, since it does not take Core's.
set -eu
cd "$(dirname "$0")"
folder=${XDG_CACHE_HOME:-$HOME/.cache}/codex-bridge/ha-mcp-$({ cat requirements.txt; /usr/bin/python3 -V; } | sha256sum | cut -c1-12)
if [ ! -d "$folder" ]; then
	/usr/bin/python3 -m pip install --quiet --no-compile --no-deps --target "$folder.$$" --requirement requirements.txt >&2
	mv -T "$folder.$$" "$folder"
fi
echo "$folder"
