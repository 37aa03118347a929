package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// maxMessage holds the largest screenshot, in base64.
const maxMessage = maxScreenshot*4/3 + 4096

var errOversized = errors.New("the browser's answer is too large")

// An object is a command's parameters.
type object = map[string]any

// A message is a reply, which has an ID, or an event.
type message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error          *refusal

	oversized bool
}

// A refusal is Chromium's own word on a command.
type refusal struct{ Message string }

func (r *refusal) Error() string { return "the browser says: " + r.Message }

// A pipe speaks the DevTools protocol: JSON messages, each ended by a zero byte.
type pipe struct {
	life context.Context // its cause fails every call
	out  *os.File

	mu      sync.Mutex
	last    int
	tab     string // the DevTools session that commands go to; at first the browser itself
	waiting map[int]chan<- message
}

// call sends a command and decodes its reply into result, unless that is nil.
func (p *pipe) call(ctx context.Context, method string, params object, result any) error {
	reply := make(chan message, 1)
	id := p.send(method, params, reply)
	select {
	case m := <-reply:
		switch {
		case m.oversized:
			return errOversized
		case m.Error != nil:
			return m.Error
		case result == nil:
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-p.life.Done():
		return context.Cause(p.life)
	case <-ctx.Done():
		p.take(id)
		return ctx.Err()
	}
}

// send does not wait for the reply. If the write fails, none will come.
func (p *pipe) send(method string, params object, reply chan<- message) (id int) {
	p.mu.Lock()
	p.last++
	id = p.last
	command := object{"id": id, "method": method, "params": params}
	if params == nil {
		delete(command, "params")
	}
	if p.tab != "" {
		command["sessionId"] = p.tab
	}
	if reply != nil {
		p.waiting[id] = reply
	}
	p.mu.Unlock()
	encoded, _ := json.Marshal(command)
	p.out.SetWriteDeadline(time.Now().Add(patience))
	p.out.Write(append(encoded, 0)) // a File lets one Write finish before the next
	return id
}

func (p *pipe) attach(tab string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tab = tab
}

func (p *pipe) take(id int) chan<- message {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.waiting, id)
	return p.waiting[id]
}

// read hands out replies and events, in order, until in ends.
func (p *pipe) read(in io.Reader, event func(message)) {
	buffered := bufio.NewReaderSize(in, 64<<10)
	for {
		m, err := readMessage(buffered)
		if err != nil {
			return
		}
		if m.ID == 0 {
			event(m)
		} else if reply := p.take(m.ID); reply != nil {
			reply <- m
		}
	}
}

// readMessage keeps only the id of one that is over maxMessage.
func readMessage(in *bufio.Reader) (m message, err error) {
	var text []byte
	for err = bufio.ErrBufferFull; err == bufio.ErrBufferFull; {
		var part []byte
		part, err = in.ReadSlice(0)
		if m.oversized = m.oversized || len(text)+len(part) > maxMessage; !m.oversized {
			text = append(text, part...)
		}
	}
	switch {
	case err != nil:
	case m.oversized:
		fmt.Sscanf(string(text[:32]), `{"id":%d`, &m.ID) // Chromium puts it first
	default:
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	return m, err
}
