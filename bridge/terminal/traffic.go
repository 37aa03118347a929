package terminal

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"codexbridge/bridge/problem"
)

const (
	// MaxPiece is the most input that one message holds.
	MaxPiece = 16 << 10
	// maxAhead is how much input a client may send before it is told that some was taken.
	maxAhead = 4 * MaxPiece
	// maxUnseen is how much output is sent before the client has shown some. Then programs
	// wait, as for a slow screen, so that Ctrl+C is never far behind.
	maxUnseen  = 64 << 10
	replaySize = 256 << 10
)

// TerminalEvent is a text message to a terminal's client. Output comes as binary messages.
type TerminalEvent struct {
	Replay    *int             `json:"replay,omitempty" jsonschema:"the greeting: this many bytes of the output that follows are old, and their queries must not be answered"`
	Taken     int              `json:"taken,omitempty" jsonschema:"this many more bytes of input have been passed on"`
	Ended     *problem.Problem `json:"ended,omitempty" jsonschema:"the last message; with the code elsewhere, the terminal goes on for another client"`
	Heartbeat bool             `json:"heartbeat,omitempty" jsonschema:"every 15 seconds; answer it with any message"`
}

// TerminalControl is a text message from the client. Input goes as binary messages of up to 16 KiB.
type TerminalControl struct {
	Size *TerminalSize `json:"size,omitempty"`
	Seen int           `json:"seen,omitempty" jsonschema:"this many more bytes of output have been shown"`
}

// traffic is guarded by the shell's lock.
type traffic struct {
	moved   *sync.Cond // any of this, or the shell's life
	output  []byte     // the end of all that was written
	written int64
	drained bool // no more will be
	input   []byte
	client  *Client
}

func (sh *shell) announce(change func()) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	change()
	sh.moved.Broadcast()
}

func (sh *shell) busy() {
	sh.idle.Reset(sh.service.IdleLimit)
	sh.active.Raise()
}

func (sh *shell) readOutput() {
	buffer := make([]byte, 16<<10)
	for {
		n, err := sh.pty.Read(buffer)
		if err != nil {
			return
		}
		sh.busy()
		sh.mu.Lock()
		if len(sh.output) > replaySize+4*maxUnseen {
			sh.output = append(sh.output[:0], sh.output[len(sh.output)-replaySize-2*maxUnseen:]...)
		}
		sh.output, sh.written = append(sh.output, buffer[:n]...), sh.written+int64(n)
		sh.moved.Broadcast()
		for sh.client != nil && sh.written-sh.client.sent >= int64(len(buffer)) && sh.life.Err() == nil {
			sh.moved.Wait()
		}
		sh.mu.Unlock()
	}
}

func (sh *shell) writeInput() {
	for {
		sh.mu.Lock()
		for len(sh.input) == 0 && sh.life.Err() == nil {
			sh.moved.Wait()
		}
		piece, from := sh.input, sh.client
		sh.input = nil
		sh.mu.Unlock()
		if err := sh.exposed(); err != nil {
			sh.end(err)
		}
		if sh.life.Err() != nil {
			return
		}
		sh.busy()
		sh.stirred.Store(true)
		sh.pty.Write(piece) // it fails only when the shell has ended
		sh.stirred.Store(true)
		if from != nil {
			sh.announce(func() { from.taken += len(piece) })
		}
	}
}

// A Client is one attachment to a terminal. Its fields are guarded by the shell's lock.
type Client struct {
	shell   *shell
	greeted bool
	beat    bool
	sent    int64 // where in the output it has got to
	replay  int
	unseen  int
	taken   int
}

var (
	errElsewhere = refusal("elsewhere", "This terminal is now open in another window.")
	errFlood     = problem.New(problem.TooLarge, "too_much_input", "At most %d KiB of input can wait for a terminal.", maxAhead>>10)
)

// Attach takes the terminal over from any other client, and starts with the last 256 KiB of its output.
func (s *Service) Attach(id string) (*Client, error) {
	sh := s.find(func(sh *shell) bool { return sh.ID == id })
	if sh == nil {
		return nil, errGone
	}
	c := &Client{shell: sh}
	sh.announce(func() {
		old := sh.output[max(len(sh.output)-replaySize, 0):]
		if int64(len(old)) < sh.written { // begin at a line, and not inside a character or an escape
			old = old[bytes.IndexByte(old[:4<<10], '\n')+1:]
		}
		c.replay, c.sent = len(old), sh.written-int64(len(old))
		sh.client, sh.input = c, nil
		sh.detached.Stop()
	})
	return c, nil
}

// Leave detaches the client, and frees a Next that waits.
func (c *Client) Leave() {
	sh := c.shell
	sh.announce(func() {
		if sh.client == c {
			if sh.client = nil; sh.life.Err() == nil {
				sh.detached.Reset(sh.service.DetachedLimit)
			}
		}
	})
}

// Type queues input. It does not block.
func (c *Client) Type(input []byte) (err error) {
	sh := c.shell
	sh.announce(func() {
		if len(sh.input)+len(input) > maxAhead {
			err = errFlood
		} else if sh.client == c {
			sh.input = append(sh.input, input...)
		}
	})
	return err
}

// Control applies a client's message.
func (c *Client) Control(message TerminalControl) {
	c.shell.announce(func() {
		if c.unseen -= min(max(message.Seen, 0), c.unseen); message.Size != nil && c.shell.client == c {
			c.shell.resize(*message.Size)
		}
	})
}

// Beat has Next give a heartbeat.
func (c *Client) Beat() { c.shell.announce(func() { c.beat = true }) }

// Next waits for either output or an event. There is nothing after one that is Ended.
func (c *Client) Next() (output []byte, event TerminalEvent) {
	sh := c.shell
	sh.mu.Lock()
	defer sh.mu.Unlock()
	for ; ; sh.moved.Wait() {
		behind := int(min(sh.written-c.sent, int64(len(sh.output))))
		switch {
		case sh.client != c:
			return nil, TerminalEvent{Ended: errElsewhere}
		case !c.greeted:
			c.greeted = true
			return nil, TerminalEvent{Replay: &c.replay}
		case c.taken > 0 || c.beat:
			event = TerminalEvent{Taken: c.taken, Heartbeat: c.beat}
			c.taken, c.beat = 0, false
			return nil, event
		case behind > 0 && (c.unseen < maxUnseen || sh.drained):
			output = sh.output[len(sh.output)-behind:]
			output = slices.Clone(output[:min(behind, maxUnseen/2)])
			c.sent, c.unseen = sh.written-int64(behind-len(output)), c.unseen+len(output)
			sh.moved.Broadcast()
			return output, event
		case sh.drained:
			why, ok := errors.AsType[*problem.Problem](context.Cause(sh.life))
			if !ok {
				why = errGone
			}
			return nil, TerminalEvent{Ended: why}
		}
	}
}
