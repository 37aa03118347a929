#!/bin/sh
# Usage: unpack.sh FOLDER [amd64|arm64]
# Makes FOLDER the Codex that the lock file pins, without its voice resources.
set -eu

cpu=${2:-$(node --print process.arch)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp "$(dirname "$0")"/package.json "$(dirname "$0")"/package-lock.json "$work"
npm ci --prefix "$work" --ignore-scripts --no-audit --no-fund --os linux --cpu "$(echo "$cpu" | sed s/amd64/x64/)"
mkdir -p "$(dirname "$1")"
mv -T "$work"/node_modules/@openai/codex-linux-*/vendor/* "$1"
rm -rf "$1/codex-resources/voice"
