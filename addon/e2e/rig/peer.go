package rig

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

// A Peer is another client of a shared app-server, as an editor or the terminal UI is.
type Peer struct {
	t    T
	conn *websocket.Conn

	mu    sync.Mutex
	calls int
	heard []gjson.Result // and not yet awaited
}

// Join connects a new client.
func (s *Shared) Join() *Peer {
	s.t.Helper()
	conn, _, err := websocket.Dial(context.Background(), s.URL, nil)
	Check(s.t, err)
	s.t.Cleanup(func() { conn.CloseNow() })
	conn.SetReadLimit(-1)
	p := &Peer{t: s.t, conn: conn}
	go func() {
		for {
			_, message, err := conn.Read(context.Background())
			if err != nil {
				return
			}
			p.mu.Lock()
			p.heard = append(p.heard, gjson.ParseBytes(message))
			p.mu.Unlock()
		}
	}()
	p.Call("initialize", Body{"clientInfo": Body{"name": "editor", "version": "1"}, "capabilities": Body{"experimentalApi": true}})
	return p
}

// Call returns the result of a call, which must succeed.
func (p *Peer) Call(method string, params Body) gjson.Result {
	p.t.Helper()
	p.calls++
	p.send(Body{"id": p.calls, "method": method, "params": params})
	reply := p.await("the reply to "+method, func(m gjson.Result) bool { return !m.Get("method").Exists() && m.Get("id").Int() == int64(p.calls) })
	if reply.Get("error").Exists() {
		p.t.Fatalf("%s: %s", method, reply.Raw)
	}
	return reply.Get("result")
}

// Say starts a turn and returns its id.
func (p *Peer) Say(thread, text string) string {
	p.t.Helper()
	return p.Call("turn/start", Body{"threadId": thread, "input": []Body{{"type": "text", "text": text}}}).Get("turn.id").Str
}

// Await returns the next notification or request with this method.
func (p *Peer) Await(method string) gjson.Result {
	p.t.Helper()
	return p.await(method, func(m gjson.Result) bool { return m.Get("method").Str == method })
}

// Reply answers a request.
func (p *Peer) Reply(request gjson.Result, result Body) {
	p.t.Helper()
	p.send(Body{"id": request.Get("id").Value(), "result": result})
}

func (p *Peer) await(what string, wanted func(gjson.Result) bool) (found gjson.Result) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		i := slices.IndexFunc(p.heard, wanted)
		if i >= 0 {
			found = p.heard[i]
			p.heard = slices.Delete(p.heard, i, i+1)
		}
		return i >= 0
	})
	return found
}

func (p *Peer) send(message Body) {
	p.t.Helper()
	encoded, err := json.Marshal(message)
	Check(p.t, err)
	Check(p.t, p.conn.Write(context.Background(), websocket.MessageText, encoded))
}
