#!/bin/sh
# Usage: install.sh FOLDER
# Installs each manifest beside this script, ID@REVISION.txt, as a worker for
# the system's Python. A manifest is a pip requirements file in which every
# package has its hashes; its first lines name and describe the server. An
# ID@REVISION.py beside it is installed as the module "launcher".
set -eu
python=/usr/bin/python3
mkdir -p "$1"
into=$(realpath "$1")
umask 022

for manifest in "$(dirname "$(realpath "$0")")"/*@*.txt; do
	worker=$into/$(basename "$manifest" .txt)
	if cmp -s "$manifest" "$worker/manifest.txt" && [ -e "$worker/SHA256SUMS" ]; then continue; fi
	rm -rf "$worker"
	# Wheels only, so that none of a package's code runs here.
	python3 -m pip --python $python install --quiet --root-user-action ignore --require-hashes --only-binary :all: --no-deps --no-compile --target "$worker" --requirement "$manifest"
	cd "$worker"
	rm -rf bin
	if [ -e "${manifest%.txt}.py" ]; then cp "${manifest%.txt}.py" launcher.py; fi
	# Compiled now, as the folder is read-only later; and with no times or paths, so that the digest repeats.
	$python -I -m compileall -q --invalidation-mode unchecked-hash .
	cp "$manifest" manifest.txt
	sums=$(find . -type f -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum)
	echo "$sums" >SHA256SUMS
done

# Revisions share the files that they have in common.
hardlink --quiet --ignore-time "$into"
