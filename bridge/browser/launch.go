package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"codexbridge/bridge/direct"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/tools"
)

// The page's visible area, in pixels.
const viewportWidth, viewportHeight = 1280, 800

// startTimeout allows for a small board that must first read Chromium from its SD card.
const startTimeout = 2 * time.Minute

var flags = strings.Fields(fmt.Sprintf(`--remote-debugging-pipe --user-data-dir=/tmp/profile --disk-cache-size=%d
	--proxy-server=http://%s --proxy-bypass-list=<-loopback> --disable-quic
	--disable-background-networking --disable-component-update --disable-sync --disable-breakpad --no-pings
	--disable-gpu --disable-dev-shm-usage --mute-audio --autoplay-policy=user-gesture-required
	--block-new-web-contents --deny-permission-prompts --disable-features=BackForwardCache
	--window-size=%d,%d --hide-scrollbars`, 16<<20, sandbox.OutletAddress, viewportWidth, viewportHeight))

// locate finds the headless shell, by Debian's name for it or by Google's.
func locate() (string, error) {
	for _, name := range []string{"chromium-headless-shell", "chrome-headless-shell"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.EvalSymlinks(path)
		}
	}
	return "", errors.New("neither chromium-headless-shell nor chrome-headless-shell is on the PATH; install one of them")
}

func (s *Service) cell(program string) sandbox.Cell {
	// Chromium writes to /proc to set up its own sandbox.
	cell := sandbox.Cell{Bwrap: s.options.Bwrap, Mounts: []sandbox.Mount{
		{From: "/proc", Writable: true}, {From: "/etc/fonts", Optional: true}, {From: "/var/cache/fontconfig", Optional: true},
	}}
	if !strings.HasPrefix(program, "/usr/") {
		cell.Mounts = append(cell.Mounts, sandbox.Mount{From: filepath.Dir(program)})
	}
	return cell
}

// launch takes the slot from its caller, proves the cell and starts a session
// that lasts no longer than turn. There is no session if a check has failed.
func (s *Service) launch(ctx context.Context, turn *tools.Turn) (*session, []sandbox.Check) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	program, err := locate()
	checks := []sandbox.Check{sandbox.Verdict("chromium", err)}
	if err == nil {
		checks = append(checks, s.options.Sandbox.ProveCell(ctx, s.options.Places, s.cell(program))...)
	}
	if sandbox.Failed(checks) != nil {
		<-s.slot
		return nil, checks
	}
	session := s.newSession(turn)
	pid, err := s.start(ctx, session, program)
	if err == nil {
		err = session.openTab(ctx)
	}
	if checks = append(checks, sandbox.Verdict("start", err)); err != nil {
		session.close(err)
		checks[len(checks)-1].Detail = strings.TrimSpace(session.complaint.String() + "\n" + whyNotStarted(ctx, err))
		return nil, checks
	}
	if !sandbox.Nested(pid, "--type=renderer") {
		err = errors.New("pages would run outside Chromium's own sandbox")
		session.close(err)
		session = nil
	}
	return session, append(checks, sandbox.Verdict("chromium-sandbox", err))
}

func whyNotStarted(ctx context.Context, err error) string {
	switch {
	case ctx.Err() != nil:
		return fmt.Sprintf("Chromium did not start within %.0f minutes.", startTimeout.Minutes())
	case errors.Is(err, errCrashed):
		return "Chromium exited."
	case errors.Is(err, errMemory):
		return "This machine is short of memory."
	}
	return err.Error()
}

// newSession's slot is freed when the session has ended, and all its work too.
func (s *Service) newSession(turn *tools.Turn) *session {
	life, end := context.WithCancelCause(turn.Life)
	session := &session{
		pipe: &pipe{life: life, waiting: map[int]chan<- message{}},
		end:  end, done: make(chan struct{}), page: page{changed: feed.NewSignal()},
	}
	session.proxy = &proxy{dial: s.dial, note: session.page.note, end: end, limit: s.limits.transfer}
	timeLimit := s.limits.life
	session.work.Go(func() { end(s.waitForExpiry(life, timeLimit, &turn.ApprovalWait)) })
	session.starting.Lock()
	context.AfterFunc(life, func() {
		session.starting.Lock()
		session.work.Wait()
		<-s.slot
		close(session.done)
		direct.Shed() // a screenshot is many times the size of the bridge's heap, and a session runs code that nothing else needs
	})
	return session
}

// start runs Chromium, and all that serves it, until the session ends.
func (s *Service) start(ctx context.Context, session *session, program string) (pid int, err error) {
	defer session.starting.Unlock()
	defer context.AfterFunc(ctx, func() { session.end(ctx.Err()) })()
	commands, out, errOut := os.Pipe()
	in, replies, errIn := os.Pipe()
	defer commands.Close()
	defer replies.Close()
	context.AfterFunc(session.life, func() { in.Close(); out.Close() })
	if err := errors.Join(errOut, errIn); err != nil {
		return 0, err
	}
	cmd, outlet, err := s.options.Sandbox.StartWithOutlet(session.life, s.cell(program), func(cmd *exec.Cmd) {
		cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{commands, replies}, &session.complaint, patience
	}, append([]string{program}, flags...)...)
	if err != nil {
		return 0, err
	}
	session.out = out
	session.work.Go(func() { cmd.Wait(); session.end(errCrashed) })
	session.work.Go(func() { session.read(in, session.hear); session.end(errCrashed) })
	session.work.Go(func() { session.proxy.serve(session.life, outlet) })
	session.work.Go(func() {
		if sandbox.Hoards(session.life, cmd.Process.Pid, s.limits.memory) {
			session.end(errMemory)
		}
	})
	return cmd.Process.Pid, nil
}

// A complaint keeps the beginning of what Chromium prints, which says why it could not start.
type complaint struct {
	mu   sync.Mutex
	text []byte
}

func (c *complaint) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.text = append(c.text, text[:min(len(text), 1000-len(c.text))]...)
	return len(text), nil
}

func (c *complaint) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimSpace(string(c.text))
}
