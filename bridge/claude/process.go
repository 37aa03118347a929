package claude

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

const (
	// stopLimit is how long Claude Code may take to end before it is killed.
	stopLimit = 5 * time.Second
	// maxLine bounds a line of its output or of a saved session. One may hold a message's images.
	maxLine = 64 << 20
)

// A Turn is one message to Claude Code, and where its doings go.
type Turn struct {
	Dir     string
	Session string // to be resumed; empty for a new one
	Model   string
	Text    string
	Note    string   // told to the model beside the message
	Images  []string // as data URLs

	Items   Items
	Began   func(session string)               // may be called again, with the same session or another
	Working func(call, path string, done bool) // a command, with no path, or an edit
	// BeforeWrite is called on a goroutine of its own before each such call, which waits until it returns.
	BeforeWrite func(callID, path string)
	// Ask is called on a goroutine of its own. An edit comes with its path.
	Ask func(ctx context.Context, request ask.Request, path string) ask.Answer
}

type object = map[string]any

// An exchange is a turn's conversation with the process.
type exchange struct {
	Turn
	story  *story
	asking sync.WaitGroup
	asked  map[string]context.CancelFunc // by request

	writing sync.Mutex
	stdin   io.WriteCloser
}

// Run carries the turn out, and returns why it did not complete, or nil. The
// end of ctx stops it. Either way, what it started has been ended.
func (p *Program) Run(ctx context.Context, turn Turn) error {
	path, err := p.Locate()
	if err != nil {
		return err
	}
	args := slices.Clone(arguments)
	if turn.Session != "" {
		args = append(args, "--resume="+turn.Session)
	}
	if turn.Model != "" {
		args = append(args, "--model="+turn.Model)
	}
	alive, kill := context.WithCancel(context.Background())
	defer kill()
	mark := p.mark() + uuid.NewString()
	cmd := p.User.Command(alive, []string{turn.Dir, p.Home, filepath.Dir(path)}, path, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = turn.Dir, append(p.environment(os.Environ()), mark), time.Second
	var complaint excerpt
	output, stdout := io.Pipe()
	cmd.Stdout, cmd.Stderr = stdout, &complaint
	x := &exchange{Turn: turn, story: newStory(turn.Dir, turn.Items), asked: map[string]context.CancelFunc{}}
	x.story.working = turn.Working
	if x.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return failure("claude_error", "Claude Code could not be started: %v.", err)
	}
	go func() {
		cmd.Wait()
		stdout.Close()
	}()
	asking, withdraw := context.WithCancel(ctx)
	x.asking.Go(func() {
		x.registerHook()
		x.send(object{"type": "user", "message": object{"role": "user", "content": turn.content()}})
		if <-asking.Done(); ctx.Err() != nil {
			x.send(object{"type": "control_request", "request_id": "stop", "request": object{"subtype": "interrupt"}})
		}
	})
	context.AfterFunc(asking, func() { time.AfterFunc(stopLimit, kill) })

	result, unread := x.listen(asking, output)
	withdraw()
	x.stdin.Close() // it saves the session and exits
	io.Copy(io.Discard, output)
	x.asking.Wait()
	end(mark)

	switch {
	case result.Exists() && !result.Get("is_error").Bool():
		return nil // a Stop that came too late spoils nothing
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case result.Exists():
		return x.story.failure(result)
	case unread != nil:
		return failure("claude_error", "Claude Code's output could not be read: %v.", unread)
	}
	return failure("claude_stopped", "Claude Code stopped unexpectedly (%s). %s", cmd.ProcessState, strings.TrimSpace(string(complaint)))
}

func (t Turn) content() (blocks []object) {
	if t.Note != "" {
		blocks = append(blocks, object{"type": "text", "text": reminder + t.Note + "</system-reminder>"})
	}
	for _, image := range t.Images {
		media, data, _ := strings.Cut(strings.TrimPrefix(image, "data:"), ";base64,")
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": media, "data": data}})
	}
	if strings.TrimSpace(t.Text) != "" {
		blocks = append(blocks, object{"type": "text", "text": t.Text})
	}
	return blocks
}

// send ignores a failure, which the end of the output will tell of.
func (x *exchange) send(message object) {
	x.writing.Lock()
	defer x.writing.Unlock()
	json.NewEncoder(x.stdin).Encode(message)
}

// listen returns the line that ends the turn, if one comes.
func (x *exchange) listen(ctx context.Context, output io.Reader) (gjson.Result, error) {
	lines := scan(output)
	for lines.Scan() {
		line := gjson.Parse(lines.Text())
		switch id := line.Get("request_id"); line.Get("type").Str {
		case "result":
			return line, nil
		case "control_request":
			x.answer(ctx, id.Str, line.Get("request"))
		case "control_cancel_request":
			if withdraw := x.asked[id.Str]; withdraw != nil {
				withdraw()
			}
		case "system":
			if line.Get("subtype").Str == "init" {
				x.Began(line.Get("session_id").Str)
			}
			fallthrough
		default:
			x.story.hear(line)
		}
	}
	return gjson.Result{}, lines.Err()
}

func scan(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	return lines
}

func failure(code, format string, args ...any) error {
	return problem.New(problem.Unavailable, code, format, args...)
}

// failure explains a result that is an error.
func (s *story) failure(result gjson.Result) error {
	said := transcript.Excerpt(cmp.Or(result.Get("result").Str, result.Get("errors.0").Str, result.Get("subtype").Str))
	if s.fault == "authentication_failed" {
		return failure("claude_signed_out", "Claude Code is not signed in. Run `claude auth login` on the computer, or give it an API key. It said: %s", said)
	}
	return failure("claude_error", "%s", said)
}

// An excerpt keeps the start of what is written to it.
type excerpt []byte

func (e *excerpt) Write(p []byte) (int, error) {
	*e = append(*e, p[:min(len(p), 1000-len(*e))]...)
	return len(p), nil
}

// mark begins the variable that all of a turn's processes inherit. Its commands
// leave its process group, and those in the background their parent too.
func (p *Program) mark() string { return "CLAUDE_BRIDGE_TURN=" + p.Owner + ":" }

// Sweep ends what the turns of a bridge that crashed have left running. Call it before any turn.
func (p *Program) Sweep() { end(p.mark()) }

// end kills the processes that bear the mark. It looks again, since one may have forked meanwhile.
func end(mark string) {
	for round, found := 0, true; found && round < 20; round++ {
		found = false
		files, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, file := range files {
			if env, _ := os.ReadFile(file); bytes.Contains(env, []byte(mark)) {
				pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
				found = pid != os.Getpid() && syscall.Kill(pid, syscall.SIGKILL) == nil || found
			}
		}
	}
}
