#!/bin/sh
# usage: unshare --mount container.sh DIR CODEX_PACKAGE SOCKET_DIR COMMAND...
#
# Runs COMMAND with the add-on's view of the file system: DIR/data at /data,
# DIR/config at /config, the rest of DIR at /opt/rig, SOCKET_DIR at /opt/rig/run,
# Codex at /opt/codex and an empty /tmp. Every other write lands in memory, above
# this machine's root.
set -eu
dir=$1 codex=$2 socket_dir=$3
shift 3

mount -t tmpfs layers "$dir/layers"
cd "$dir/layers"
mkdir upper work root
mount -t overlay root -o lowerdir=/,upperdir=upper,workdir=work root
cd root
mkdir -p data config opt/rig opt/codex
for system in proc dev sys; do mount --rbind "/$system" "$system"; done
mount --bind "$dir/data" data
mount --bind "$dir/config" config
mount --bind "$dir" opt/rig
mount --bind -o ro "$socket_dir" opt/rig/run
mount --bind -o ro "$codex" opt/codex
mount -t tmpfs tmp tmp
rm -f etc/hosts
printf '127.0.0.1 localhost\n172.30.32.2 supervisor hassio\n' >etc/hosts
pivot_root . .
umount --lazy .
cd /
exec "$@"
