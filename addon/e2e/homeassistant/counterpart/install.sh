#!/bin/sh
# Installs Home Assistant into the user's cache, once for each set of
# requirements, and prints the path of its Python.
set -eu
cd "$(dirname "$0")"
python=$(cat ../../../../.python-version)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/codex-bridge/homeassistant-$python-$(sha256sum requirements.txt | cut -c1-12)

mkdir -p "$(dirname "$prefix")"
exec 9>"$prefix.lock"
flock 9
if [ ! -e "$prefix/installed" ]; then
	command -v micromamba >/dev/null || {
		echo "Home Assistant needs Python $python, which micromamba fetches from conda-forge. Install micromamba." >&2
		exit 1
	}
	echo "Installing Home Assistant in $prefix" >&2
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "python=$python" uv >&2
	"$prefix/bin/uv" pip install --quiet --python "$prefix/bin/python" --no-deps --requirements requirements.txt
	touch "$prefix/installed"
fi
echo "$prefix/bin/python"
