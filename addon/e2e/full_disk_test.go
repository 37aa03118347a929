package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/transcript"
)

// smallDiskLauncher runs the bridge in user and mount namespaces, with a tmpfs
// on its data directory. It drops the capabilities, which bubblewrap would refuse.
const smallDiskLauncher = `#!/bin/sh
exec unshare --map-user=1 --map-group=1 --keep-caps --mount sh -ec '
mount -t tmpfs -o size=200m,mode=755 none "$0"
exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' %q %q "$@"
`

// startOnSmallDisk returns a signed-in bridge whose data directory is a file system of its own. It cannot be restarted.
func startOnSmallDisk(t *testing.T, flags ...string) *rig.Bridge {
	b := prepared(t, flags...)
	rig.Check(t, os.Mkdir(b.Data, 0o755))
	b.Bridge = filepath.Join(rig.TempDir(t), "launcher")
	rig.Spawn(t, nil, nil, "sh", "-c", `printf %s "$1" >"$0" && chmod +x "$0"`, b.Bridge, fmt.Sprintf(smallDiskLauncher, b.Data, programs.Bridge)).Result()
	b.Start()
	b.Bridge = programs.Bridge
	b.Data = fmt.Sprintf("/proc/%d/root%s", b.Server.PID(), b.Data)
	return b.SignIn()
}

// fillDisk extends the file at path over every free block, and returns its size.
func fillDisk(t *testing.T, path string) int64 {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o644)
	rig.Check(t, err)
	defer file.Close()
	info, err := file.Stat()
	rig.Check(t, err)
	size := info.Size()
	for step := int64(32 << 20); step >= 4<<10; {
		if unix.Fallocate(int(file.Fd()), 0, size, step) == nil {
			size += step
		} else {
			step /= 2
		}
	}
	return size
}

func TestCleanupTurnRunsAfterACommandTookTheReleasedReserve(t *testing.T) {
	b := startOnSmallDisk(t)
	b.Cloud.Script("fill", run(`for size in 64M 4M 256K 4K; do for n in $(seq 70); do fallocate -l $size filler$size$n || break; done; done`), wait("never"))
	b.Cloud.Script("clean up", run(`rm filler*; echo "left: $(ls | wc -l)"`), say("Cleaned up."))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	equal(t, "the code", chat.AwaitEnd(chat.Send("fill"), "failed").Last("end").Code, "disk_full")

	// A command outlives its turn for a moment, in which it allocates the space that the turn's end released.
	fillDisk(t, b.Path("workspaces/default/filler-late"))
	contains(t, "the output", chat.Ask("clean up").Last("command").Text, "left: 0")
}

func TestTurnEndsOnAFullDiskWithoutReserveAndIsSavedLater(t *testing.T) {
	b := startOnSmallDisk(t, "--max-parallel-turns", "1")
	// An output of this size is stored as a file, for which bridge.db's preallocated space is no help.
	b.Cloud.Script("count", run("touch started; for _ in $(seq 600); do [ -e started ] || break; sleep 0.1; done; seq 9000"), wait("never"))
	chat, other := b.NewChat(rig.Body{"mode": "auto"}), b.NewChat(nil)
	// With so little free at the start, the watch does not stop the command before it has printed.
	chat.Ask("allocate the reserve")
	rig.Check(t, os.Remove(b.Path("bridge/bridge.db.reserve")))
	fillerSize := fillDisk(t, b.Path("filler"))
	rig.Check(t, os.Truncate(b.Path("filler"), fillerSize-8<<20))
	turn := chat.Send("count")
	rig.Eventually(t, "the command", func() bool { return exists(b.Path("workspaces/default/started")) })
	fillDisk(t, b.Path("filler"))
	rig.Check(t, os.Remove(b.Path("workspaces/default/started")))

	items := chat.AwaitEnd(turn, "failed")
	equal(t, "the code", items.Last("end").Code, "disk_full")
	equal(t, "the state", chat.Summary().State, transcript.Idle)
	equal(t, "a reloaded tab", chat.History(), chat.View().Items)
	otherTurn := other.Send("does this get the only slot?")
	other.Await("the end of the other chat's turn", func(v rig.View) bool { return len(v.Items.Turn(otherTurn).Of("end")) > 0 })

	rig.Check(t, os.Remove(b.Path("filler")))
	chat.Await("the output to be saved", func(v rig.View) bool { return v.Items.Last("command").FullSize > 0 })
	contains(t, "the whole output", b.Get(fmt.Sprint(chat.Path, "/items/", items.Last("command").Seq, "/text")).Text, "1\n2\n3\n", "9000\n")
	equal(t, "the saved end", chat.History().Last("end"), items.Last("end"))
	chat.Ask("and now?")
}
