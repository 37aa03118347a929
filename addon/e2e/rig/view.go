package rig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"codexbridge/bridge/account"
	"codexbridge/bridge/api"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// View is what a panel would show after the events so far.
type View struct {
	Health   codex.Health
	Account  account.Account
	Requests []ask.Request
	Chats    map[string]transcript.Chat
	Problem  problem.Problem // the latest

	// The watched chat.
	Chat  transcript.Chat
	Items Items
	Queue []transcript.Message
}

func (v View) clone() View {
	v.Chats, v.Items = maps.Clone(v.Chats), slices.Clone(v.Items)
	return v
}

// Fold applies the next event. It fails on one that cannot follow those before it.
func (v *View) Fold(e api.Event) error {
	switch {
	case e.Health != nil:
		v.Health = *e.Health
	case e.Account != nil:
		v.Account = *e.Account
	case e.Requests != nil:
		v.Requests = e.Requests
	case e.Problem != nil:
		v.Problem = *e.Problem
	case e.Chats != nil:
		v.Chats = map[string]transcript.Chat{}
		for _, chat := range e.Chats.Chats {
			v.Chats[chat.ID] = chat
		}
	case e.Chat != nil:
		if v.Chats == nil {
			return fmt.Errorf("chat %s came before the list", e.Chat.ID)
		}
		v.Chats[e.Chat.ID] = *e.Chat
		if e.Chat.ID == v.Chat.ID {
			v.Chat = *e.Chat
		}
	case e.Removed != "":
		delete(v.Chats, e.Removed)
	case e.Transcript != nil:
		v.Chat, v.Items, v.Queue = e.Transcript.Chat, e.Transcript.Items, e.Transcript.Queue
	case e.Queue != nil:
		v.Queue = e.Queue
	case e.Item != nil:
		if i, found := v.Items.find(e.Item.Seq); found {
			v.Items[i] = *e.Item
		} else {
			v.Items = slices.Insert(v.Items, i, *e.Item)
		}
	case e.Delta != nil:
		i, found := v.Items.find(e.Delta.Seq)
		if !found {
			return fmt.Errorf("a delta came for unknown item %d", e.Delta.Seq)
		}
		v.Items[i].Text += e.Delta.Text
	}
	return nil
}

// Items are a chat's items, or some of them, oldest first.
type Items []transcript.Item

func (items Items) find(seq int) (int, bool) {
	return slices.BinarySearchFunc(items, seq, func(item transcript.Item, seq int) int { return item.Seq - seq })
}

func (items Items) where(keep func(transcript.Item) bool) Items {
	return slices.DeleteFunc(slices.Clone(items), func(item transcript.Item) bool { return !keep(item) })
}

// Turn keeps the items of the turn that the message began.
func (items Items) Turn(messageID string) Items {
	return items.where(func(item transcript.Item) bool { return item.Turn == messageID })
}

// Of keeps the items of one kind.
func (items Items) Of(kind transcript.ItemKind) Items {
	return items.where(func(item transcript.Item) bool { return item.Kind == kind })
}

// Last returns the newest item of a kind, or the zero Item.
func (items Items) Last(kind transcript.ItemKind) transcript.Item {
	if found := items.Of(kind); len(found) > 0 {
		return found[len(found)-1]
	}
	return transcript.Item{}
}

// Texts returns the text of each item.
func (items Items) Texts() (texts []string) {
	for _, item := range items {
		texts = append(texts, item.Text)
	}
	return texts
}

// String outlines the newest items, for failure messages.
func (items Items) String() string {
	var outline strings.Builder
	for _, item := range items[max(0, len(items)-30):] {
		fmt.Fprintf(&outline, "%d %s %s %s %.80q %.300q\n", item.Seq, item.Kind, item.Status, item.Code, item.Title, item.Text)
	}
	return outline.String()
}
