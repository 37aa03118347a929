package worker

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
)

// inside is where a worker finds its own files.
const inside = "/tmp/package"

// Start launches a revision, if it still has the digest that the user reviewed,
// and returns its standard input and output. Closing them ends it; ctx bounds only the start.
func (c *Catalogue) Start(ctx context.Context, id, revision, digest string) (io.ReadWriteCloser, error) {
	refuse := func(code, format string, args ...any) (io.ReadWriteCloser, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, problem.New(problem.Unavailable, code, format, args...)
	}
	dir := filepath.Join(c.Dir, id+"@"+revision)
	if _, err := os.Stat(dir); err != nil || filepath.Dir(dir) != filepath.Clean(c.Dir) {
		return refuse("worker_missing", "Revision %s of this server is not in this version of Codex Bridge. Choose one that is.", revision)
	}
	verifyStart := time.Now()
	sums, err := os.ReadFile(filepath.Join(dir, sumsFile))
	if err == nil && digestOf(sums) != digest {
		return refuse("worker_changed", "The server's package is not the one that was reviewed. Review it again.")
	}
	if err == nil {
		err = verify(ctx, dir, sums)
	}
	if err != nil {
		return refuse("worker_damaged", "The server's package is damaged: %v. Rebuild or update Codex Bridge.", err)
	}
	proofStart := time.Now()
	cell := sandbox.Cell{Mounts: []sandbox.Mount{{From: dir, To: inside}}, Env: []string{"PYTHONPATH=" + inside, "LANG=C.UTF-8"}}
	if err := c.Prove(ctx, cell); err != nil {
		return refuse("worker_unconfined", "The server's sandbox failed its check, so it was not started: %v.", err)
	}
	slog.Debug("worker checked", "package", id, "verify", proofStart.Sub(verifyStart), "proof", time.Since(proofStart))
	argv := append([]string{"prlimit", fmt.Sprint("--data=", 512<<20), "--"}, strings.Fields(readManifest(dir)["command"])...)
	return launch(c.Sandbox.Confine(context.WithoutCancel(ctx), cell, argv...))
}

// A process is a running worker. What it writes to its error stream is dropped.
type process struct {
	io.Reader
	io.Writer
	end func()
}

func launch(cmd *exec.Cmd) (io.ReadWriteCloser, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a worker: %w", err)
	}
	return process{stdout, stdin, sync.OnceFunc(func() {
		cmd.Cancel() // it has nothing to save
		cmd.Wait()
	})}, nil
}

func (p process) Close() error {
	p.end()
	return nil
}
