#!/bin/sh
# Usage: gather.sh FOLDER, from the top of the checkout, once the panel is built.
# Fills FOLDER with the licences of all that is built into codex-bridge, and those of Codex's package.
set -eu

mkdir -p "$1"
cp docs/licences.md "$1/README.md"
cp addon/licences/*.txt "$1"
cp panel/dist/licences.txt "$1/panel.txt"
modules=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./addon/cmd/codex-bridge)
printf 'Go %s\n%s\n' "$(go env GOROOT)" "$modules" | sort -u | while read -r name folder; do
	printf '\n=== %s ===\n\n' "$name"
	cat "$folder"/LICEN[CS]E*
	test ! -e "$folder/NOTICE" || cat "$folder/NOTICE"
done >"$1/go.txt"
