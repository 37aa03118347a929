package rig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

// Chat is a chat that is open in a tab of its own.
type Chat struct {
	*Stream
	ID   string
	Path string // api/chats/ID

	client *Client
}

// NewChat makes a chat with these settings, which may be nil, and opens it.
func (c *Client) NewChat(settings Body) *Chat {
	c.t.Helper()
	body := Body{"requestId": uuid.NewString()}
	maps.Copy(body, settings)
	return c.Open(Decode[transcript.Chat](c.t, c.Post("api/chats", body).Text).ID)
}

// Open opens a chat in a new tab.
func (c *Client) Open(id string) *Chat {
	c.t.Helper()
	stream := c.Stream()
	stream.Watch(id)
	return &Chat{Stream: stream, ID: id, Path: "api/chats/" + id, client: c}
}

// Answer settles a request.
func (c *Client) Answer(request ask.Request, decision ask.Decision) {
	c.t.Helper()
	c.Post("api/requests/"+request.ID+"/answer", Body{"requestId": uuid.NewString(), "decision": decision})
}

// Send returns the id of the acknowledged message, which also names its turn.
func (c *Chat) Send(text string) string {
	c.t.Helper()
	return c.Submit(Body{"text": text})
}

// Submit is Send for a message with any fields.
func (c *Chat) Submit(message Body) string {
	c.t.Helper()
	id := uuid.NewString()
	body := Body{"requestId": id}
	maps.Copy(body, message)
	c.client.Post(c.Path+"/messages", body)
	return id
}

// Summary reads the chat's settings and state, which the stream may not have brought yet.
func (c *Chat) Summary() transcript.Chat {
	c.t.Helper()
	return Decode[transcript.Chat](c.t, c.client.Get(c.Path).Text)
}

// Stop stops the running turn.
func (c *Chat) Stop() {
	c.t.Helper()
	c.client.Post(c.Path+"/stop", nil)
}

// Ask sends text and returns the turn, which must complete.
func (c *Chat) Ask(text string) Items {
	c.t.Helper()
	return c.AwaitEnd(c.Send(text), "completed")
}

// AwaitEnd returns a turn's items once it has ended, which it must with this status.
func (c *Chat) AwaitEnd(turn string, status transcript.ItemStatus) Items {
	c.t.Helper()
	items := c.Await("the turn's end", func(v View) bool { return v.ended(turn) }).Items.Turn(turn)
	if got := items.Last("end").Status; got != status {
		c.t.Fatalf("the turn ended as %s, want %s:\n%s", got, status, items)
	}
	return items
}

// AwaitText waits until the turn's newest item of a kind holds text.
func (c *Chat) AwaitText(turn string, kind transcript.ItemKind, text string) {
	c.t.Helper()
	c.Await(fmt.Sprintf("%.80q in an item of kind %s", text, kind), func(v View) bool {
		return strings.Contains(v.Items.Turn(turn).Last(kind).Text, text)
	})
}

// AwaitRequest returns an open request of this chat, other than the given ones.
func (c *Chat) AwaitRequest(except ...ask.Request) ask.Request {
	c.t.Helper()
	return c.Await("a request", func(v View) bool { return len(v.requests(except)) > 0 }).requests(except)[0]
}

// AcceptAll accepts each request of the turn, one by one, until the turn has
// completed. It returns the turn and what was asked.
func (c *Chat) AcceptAll(turn string) (Items, []ask.Request) {
	c.t.Helper()
	var asked []ask.Request
	for {
		view := c.Await("a request or the turn's end", func(v View) bool { return v.ended(turn) || len(v.requests(asked)) > 0 })
		if view.ended(turn) {
			return c.AwaitEnd(turn, "completed"), asked
		}
		request := view.requests(asked)[0]
		c.client.Answer(request, ask.Accept)
		asked = append(asked, request)
	}
}

// History reads all of the chat as a reloaded tab would: a snapshot, then the older pages.
func (c *Chat) History() Items {
	c.t.Helper()
	tab := c.client.Open(c.ID)
	defer tab.Close()
	items := tab.View().Items
	for more := len(items) > 0; more; {
		page := Decode[transcript.ItemPage](c.t, c.client.Get(fmt.Sprintf("%s/items?before=%d", c.Path, items[0].Seq)).Text)
		items, more = append(page.Items, items...), page.More
	}
	return items
}

// Export returns the Markdown transcript.
func (c *Chat) Export() string {
	c.t.Helper()
	return c.client.Get(c.Path + "/export").Text
}

func (v View) ended(turn string) bool { return len(v.Items.Turn(turn).Of("end")) > 0 }

func (v View) requests(except []ask.Request) []ask.Request {
	return slices.DeleteFunc(slices.Clone(v.Requests), func(r ask.Request) bool {
		return r.ChatID != v.Chat.ID || slices.ContainsFunc(except, func(seen ask.Request) bool { return seen.ID == r.ID })
	})
}
