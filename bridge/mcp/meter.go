package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"reflect"
	"sync"
)

// What a server may cause from the start of one step to that of the next.
const (
	maxBytes    = 12 << 20 // the door's largest result, with its files in base64
	maxMessages = 10_000
	maxRequests = 200
	// remembered holds the largest form that can be shown.
	remembered = 64 << 10
)

var (
	errOversized = failure("oversized", "The server sent more than %d MiB for one call. Ask it for less.", maxBytes>>20)
	errFlooded   = failure("flooded", "The server flooded the connection with messages, so it was closed.")
)

// A meter sees all that a session reads, below the SDK, which queues without bound.
type meter struct {
	trip context.CancelCauseFunc

	mu                        sync.Mutex
	bytes, messages, requests int
	recent                    []byte
}

func (m *meter) reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bytes, m.messages, m.requests, m.recent = 0, 0, 0, nil
}

func (m *meter) reader(r io.Reader) io.Reader { return io.TeeReader(r, m) }

// Write counts what has been read.
func (m *meter) Write(read []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bytes += len(read)
	m.messages += bytes.Count(read, []byte(`"method"`))
	if len(m.recent) > 2*remembered {
		m.recent = append(m.recent[:0], m.recent[len(m.recent)-remembered:]...)
	}
	m.recent = append(m.recent, read...)
	return len(read), m.check()
}

// request counts one that is about to be sent, as each of a server's own is answered with one.
func (m *meter) request() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests++
	return m.check()
}

func (m *meter) check() (err error) {
	switch {
	case m.messages > maxMessages || m.requests > maxRequests:
		err = errFlooded
	case m.bytes > maxBytes:
		err = errOversized
	default:
		return nil
	}
	m.trip(err)
	return err
}

// asWritten returns a form's schema with its fields in the server's order, which the SDK's maps have lost.
func (m *meter) asWritten(schema any) json.RawMessage {
	m.mu.Lock()
	defer m.mu.Unlock()
	const key = `"requestedSchema"`
	for end, tries := len(m.recent), 0; tries < maxAsks; tries++ {
		if end = bytes.LastIndex(m.recent[:end], []byte(key)); end < 0 {
			break
		}
		var written json.RawMessage
		var value any
		json.NewDecoder(bytes.NewReader(bytes.TrimLeft(m.recent[end+len(key):], ": \t\r\n"))).Decode(&written)
		if json.Unmarshal(written, &value) == nil && reflect.DeepEqual(value, schema) {
			return written
		}
	}
	sorted, _ := json.Marshal(schema) // it came from JSON
	return sorted
}
