package hass

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"time"
	"unsafe"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"
)

const (
	// patience bounds the handshake, each write, and each request to the Supervisor.
	patience = 30 * time.Second
	// maxMessage is the most that the Supervisor's proxy passes on.
	maxMessage = 64 << 20
)

// Error is Core's refusal of a command.
type Error struct {
	Code    string `json:"code"` // such as unauthorized or not_found
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message + " (" + e.Code + ")" }

type message struct {
	ID     int
	Result json.RawMessage
	Event  json.RawMessage
	Error  *Error
}

// A link is one authenticated connection.
type link struct {
	conn *websocket.Conn
	lost chan struct{}

	writing sync.Mutex // Core refuses ids that do not rise
	lastID  int

	mu        sync.Mutex
	receivers map[int]func(message)
}

func dial(ctx context.Context, core *Core) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, response, err := websocket.Dial(ctx, core.URL, &websocket.DialOptions{HTTPClient: cmp.Or(core.HTTP, direct)})
	if err != nil && core.address != "" {
		return nil, explain(response, err)
	} else if err != nil {
		return nil, err
	}
	if err := authenticate(ctx, conn, core.Token); err != nil {
		conn.CloseNow()
		return nil, err
	}
	conn.SetReadLimit(maxMessage)
	return &link{conn: conn, lost: make(chan struct{}), receivers: map[int]func(message){}}, nil
}

func authenticate(ctx context.Context, conn *websocket.Conn, token string) error {
	for {
		var m struct{ Type string }
		if err := wsjson.Read(ctx, conn, &m); err != nil {
			return err
		}
		switch m.Type {
		case "auth_ok":
			return nil
		case "auth_invalid":
			return errRefused
		case "auth_required":
			if err := wsjson.Write(ctx, conn, Args{"type": "auth", "access_token": token}); err != nil {
				return err
			}
		default:
			return fmt.Errorf("the server began with a message of type %.40q, as Home Assistant does not", m.Type)
		}
	}
}

// read hands each message to its receiver until the connection or ctx ends.
func (l *link) read(ctx context.Context) error {
	defer close(l.lost)
	defer l.conn.CloseNow()
	for {
		// Not wsjson, which would keep a buffer as large as the largest answer.
		_, data, err := l.conn.Read(ctx)
		if err != nil {
			return err
		}
		m := split(data)
		l.mu.Lock()
		receive := l.receivers[m.ID]
		l.mu.Unlock()
		if receive != nil {
			receive(m)
		}
	}
}

// split finds a message's parts in one quick pass, and does not check
// them: an answer can be megabytes long, and its receiver reads it anyway.
func split(data []byte) (m message) {
	text := unsafe.String(unsafe.SliceData(data), len(data)) // ParseBytes would copy it
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		raw := data[value.Index:][:len(value.Raw):len(value.Raw)]
		switch key.Str {
		case "id":
			m.ID = int(value.Int())
		case "result":
			m.Result = raw
		case "event":
			m.Event = raw
		case "error":
			json.Unmarshal(raw, &m.Error)
		}
		return true
	})
	return m
}

// send writes a command. Every message with its id goes to receive, if that is
// not nil, until the id is forgotten.
func (l *link) send(kind string, args Args, receive func(message)) (id int, err error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.lastID++
	command := Args{}
	maps.Copy(command, args)
	command["id"], command["type"] = l.lastID, kind
	data, err := json.Marshal(command)
	if err != nil {
		return 0, err
	}
	if receive != nil {
		l.mu.Lock()
		l.receivers[l.lastID] = receive
		l.mu.Unlock()
	}
	// Not the caller's context: a write that is abandoned closes the connection for everyone.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if l.conn.Write(ctx, websocket.MessageText, data) != nil {
		err = ErrDown
	}
	return l.lastID, err
}

func (l *link) forget(id int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.receivers, id)
}

func (l *link) call(ctx context.Context, kind string, args Args) (json.RawMessage, error) {
	answered := make(chan struct{})
	var answer message
	var first sync.Once
	id, err := l.send(kind, args, func(m message) {
		first.Do(func() {
			answer = m
			close(answered)
		})
	})
	defer l.forget(id)
	if err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.lost:
		first.Do(func() { err = ErrDown }) // unless the answer came just before
	case <-answered:
	}
	if answer.Error != nil {
		return nil, answer.Error
	}
	return answer.Result, err
}
