package attach

import (
	"fmt"
	"maps"
	"slices"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/retell"
)

// A request is one that the server has put to all of a thread's clients. It
// stays until the server says that it is settled, whatever becomes of the turn here.
type request struct {
	*codex.News
	withdraw func() // nil until it is on the board
}

// asked passes over the kinds that only other clients can answer, and over repeats.
func (t *thread) asked(n *codex.News) {
	known := []string{codex.CommandApproval, codex.PatchApproval, codex.PermissionApproval, codex.UserInput, codex.Elicitation}
	if slices.Contains(known, n.Method) && !slices.ContainsFunc(t.requests, func(r *request) bool { return r.Request == n.Request }) {
		t.requests = append(t.requests, &request{News: n})
	}
}

func (t *thread) withdraw(id string) {
	t.requests = slices.DeleteFunc(t.requests, func(r *request) bool {
		if r.Request == id && r.withdraw != nil {
			r.withdraw()
		}
		return r.Request == id
	})
}

func (t *thread) withdrawAll() {
	for len(t.requests) > 0 {
		t.withdraw(t.requests[0].Request)
	}
}

// post puts the thread's new requests on the board, once it has a chat. A card
// may need the disk or the server, so it is made without the link's lock.
func (l *link) post(t *thread) {
	var fresh []*request
	var patches map[string]*codex.Item
	var dir string
	l.locked(func() {
		fresh = slices.DeleteFunc(slices.Clone(t.requests), func(r *request) bool { return r.withdraw != nil })
		patches, dir = maps.Clone(t.patches), t.dir
	})
	for _, r := range fresh {
		card := l.cardOf(r.News, patches[r.ItemID], dir)
		l.locked(func() {
			if card.ChatID, card.Relayed = t.chat, true; t.agent {
				card.Agent = t.name
			}
			if slices.Contains(t.requests, r) && l.ctx.Err() == nil {
				r.withdraw = l.Requests.Post(card, r.deliver)
			}
		})
	}
}

func (r *request) deliver(answer ask.Answer) (err error) {
	accept := answer.Decision != ask.Decline
	switch {
	case r.Method == codex.Elicitation:
		err = r.Elicited(accept, answer.Content, lasting[answer.Decision])
	case r.Method == codex.UserInput && accept:
		err = r.Answer(answer.Answers)
	case r.Method == codex.UserInput:
		err = r.Answer(nil)
	default:
		err = r.Decide(accept)
	}
	if err != nil {
		return problem.New(problem.Unavailable, "detached", "The connection to the app-server was lost. It asks again when the bridge is back.")
	}
	return nil
}

// An approval here is not bounded by the bridge's sandbox, so there is no "allow all".
const unconfined = "The attached server's rules apply: what you allow may reach outside its sandbox."

func (l *link) cardOf(n *codex.News, patch *codex.Item, dir string) ask.Request {
	card := ask.Request{Reason: n.Reason, Offers: []ask.Decision{ask.Accept, ask.Decline}, Notes: []string{unconfined}}
	switch n.Method {
	case codex.Elicitation:
		return l.elicitationOf(n, dir)
	case codex.PermissionApproval:
		card.Kind, card.Title, card.Arguments = ask.Tool, "Grant more access for this turn", retell.Indented(string(n.Permissions))
	case codex.UserInput:
		card.Notes = nil
		retell.Request(&card, &n.Event, nil, dir)
	case codex.CommandApproval:
		retell.Request(&card, &n.Event, nil, dir)
		if network := n.NetworkApprovalContext; network != nil {
			card.Title = "Reach " + network.Host + " over the network"
		}
		if more := string(n.AdditionalPermissions); more != "null" {
			card.Arguments = retell.Indented(more)
		}
	case codex.PatchApproval:
		if patch == nil {
			card.Kind, card.Title = ask.Patch, "Change files"
			return card.Refused("The server did not say what would change, so allow it on the computer.")
		}
		if retell.Request(&card, &n.Event, patch, dir); len(card.Diff) > chat.MaxReviewed {
			card.Diff = ""
			return card.Refused(fmt.Sprintf("Its diff is over %d MiB, so review and allow it on the computer.", chat.MaxReviewed>>20))
		}
		if n.GrantRoot != "" {
			card.Notes = append(card.Notes, "It also asks to write anywhere in "+n.GrantRoot+".")
		}
	}
	return card
}

// keepIcon returns the id of an upload, or nothing for what is not a small, plain picture.
func (l *link) keepIcon(url string) string {
	if len(url) > 256<<10 {
		return ""
	}
	upload, _ := l.Transcripts.Upload(retell.Decoded(url))
	return upload.ID
}
