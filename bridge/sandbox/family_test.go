package sandbox

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"testing"
)

// unshare stands in for a bubblewrap that is killed before its child has asked to die with it.
func TestOnlyOurOrphanedSandboxesAreEnded(t *testing.T) {
	box := &Sandbox{ShimDir: t.TempDir()}
	// start returns a function that reports whether the sandbox still echoes.
	start := func(argument string, orphaned bool) func() bool {
		cmd := exec.Command("unshare", "--user", "--pid", "--fork", "sh", "-c", `while read -r line; do echo "$line"; done`, argument)
		stdin, in, _ := os.Pipe()
		out, stdout, _ := os.Pipe()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, os.Stderr
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		stdin.Close()
		stdout.Close()
		t.Cleanup(func() {
			in.Close()
			out.Close()
			cmd.Wait()
		})
		echoes := func() bool {
			io.WriteString(in, "hello\n")
			_, err := bufio.NewReader(out).ReadString('\n')
			return err == nil
		}
		if !echoes() {
			t.Fatal("this test needs user and PID namespaces")
		}
		if orphaned {
			cmd.Process.Kill()
			cmd.Wait()
		}
		return echoes
	}
	orphan, watched, foreign := start(box.ShimDir, true), start(box.ShimDir, false), start("/another/program", true)
	box.EndOrphans()
	// A process that has been sent SIGKILL starts no further system call.
	if orphan() || !watched() || !foreign() {
		t.Errorf("alive are: the orphan %t, the one with a parent %t, another program's %t", orphan(), watched(), foreign())
	}
}

func TestCancellingACommandEndsTheChildThatItLeavesBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := User(0).Command(ctx, nil, "/bin/sh", "-c", "(echo; /bin/sleep 20; echo survived) & wait")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer cmd.Wait()
	out.Read(make([]byte, 1))
	cancel()
	if rest, _ := io.ReadAll(out); len(rest) > 0 {
		t.Errorf("the child %s", rest)
	}
}
