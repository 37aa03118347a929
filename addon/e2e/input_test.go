package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
)

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("work", run("touch made"))
	chat := b.NewChat(nil)
	turn := chat.Send("work")
	answer := "api/requests/" + chat.AwaitRequest().ID + "/answer"
	queued := chat.Path + "/queue/" + chat.Submit(rig.Body{"intent": "compact"})
	empty := b.NewChat(nil).Path
	rig.Check(t, os.Symlink(b.Path("bridge"), b.Path("workspaces/link")))
	state := func() []any {
		view := b.Open(chat.ID).View()
		return []any{b.Get("api/chats").Text, b.Get("api/workspaces").Text, b.Get("api/settings").Text, b.Get("api/drafts/new").Text, view.Items, view.Queue, view.Requests}
	}
	before := state()

	const unknown = "api/chats/0198c0de-0000-7000-8000-000000000000"
	messages := chat.Path + "/messages"
	image := strings.Repeat("0", 32) + ".png"
	message := rig.Body{"requestId": "fine", "text": "fine"}
	for _, c := range []struct {
		method, path string
		body         any
		status       int
	}{
		{"POST", "api/chats", `{"requestId":`, 400},
		{"POST", "api/chats", `[]`, 400},
		{"POST", "api/chats", `{"requestId":"a"} trailing`, 400},
		{"POST", "api/chats", rig.Body{"requestId": "b", "mode": "root", "workspace": "unwanted"}, 400},
		{"POST", "api/chats", rig.Body{"requestId": "c", "workspace": "../bridge"}, 400},
		{"POST", "api/chats", rig.Body{"requestId": "d", "workspace": "link"}, 409},
		{"PATCH", chat.Path, `{"mode":`, 400},
		{"PATCH", chat.Path, rig.Body{"model": "demo-small", "mode": "root"}, 400},
		{"POST", messages, `not JSON`, 400},
		{"POST", messages, rig.Body{"requestId": "e", "text": 7}, 400},
		{"POST", messages, rig.Body{"requestId": "f", "text": " \n"}, 400},
		{"POST", messages, rig.Body{"requestId": "../g", "text": "fine"}, 400},
		{"POST", messages, rig.Body{"requestId": strings.Repeat("h", 65), "text": "fine"}, 400},
		{"POST", answer, `{`, 400},
		{"POST", answer, rig.Body{"requestId": "i", "decision": "acceptForSession"}, 400},
		{"GET", chat.Path + "/items?before=soon", nil, 400},
		{"GET", chat.Path + "/items?from=-1", nil, 400},
		{"PATCH", chat.Path, rig.Body{"pinned": true, "title": " \n"}, 400},
		{"PATCH", chat.Path, rig.Body{"title": strings.Repeat("é", 161)}, 400},
		{"PATCH", chat.Path, rig.Body{"pinned": "yes"}, 400},
		{"PATCH", chat.Path, rig.Body{"tier": "ludicrous"}, 400},
		{"PATCH", chat.Path, rig.Body{"daybreak": "maybe"}, 400},
		{"PATCH", chat.Path, rig.Body{"model": "two words"}, 400},
		{"POST", messages, rig.Body{"text": "fine", "intent": "dance"}, 400},
		{"POST", messages, rig.Body{"intent": "goal"}, 400},
		{"POST", messages, rig.Body{"intent": "goal", "text": strings.Repeat("x", 4001)}, 400},
		{"POST", messages, rig.Body{"intent": "goal", "text": "fine", "tokenBudget": -1}, 400},
		{"POST", messages, rig.Body{"intent": "goal", "text": "fine", "images": []string{image}}, 400},
		{"POST", messages, rig.Body{"intent": "compact", "steer": true}, 400},
		{"POST", messages, rig.Body{"text": "fine", "tokenBudget": 5}, 400},
		{"POST", messages, rig.Body{"text": "fine", "replaces": -1}, 400},
		{"POST", messages, rig.Body{"images": slices.Repeat([]string{image}, 9)}, 400},
		{"POST", empty + "/messages", rig.Body{"text": "fine", "replaces": 1}, 400},
		{"PATCH", queued, rig.Body{"steer": true}, 400},
		{"PATCH", queued, rig.Body{"text": 7}, 400},
		{"POST", empty + "/fork", rig.Body{}, 400},
		{"POST", empty + "/fork", rig.Body{"through": -1}, 400},
		{"POST", empty + "/fork", rig.Body{"requestId": "../m"}, 400},
		{"POST", answer, rig.Body{"decision": "accept", "answers": rig.Body{"1": "yes"}}, 400},
		{"POST", "api/search", rig.Body{"query": " "}, 400},
		{"POST", "api/search", rig.Body{"query": strings.Repeat("x", 257)}, 400},
		{"PUT", "api/drafts/new", rig.Body{"text": "fine", "images": slices.Repeat([]string{image}, 9)}, 400},
		{"PUT", "api/settings", rig.Body{"webSearch": "off"}, 400},
		{"POST", "api/images", "", 400},
		{"POST", "api/images", "<html><script>alert(1)</script>", 400},

		{"POST", messages, rig.Body{"requestId": "j", "text": strings.Repeat("x", 512<<10+1)}, 413},
		{"POST", "api/chats", rig.Body{"requestId": "k", "model": strings.Repeat("x", 8<<20)}, 413},
		{"PATCH", queued, rig.Body{"text": strings.Repeat("x", 512<<10+1)}, 413},
		{"PUT", "api/drafts/new", rig.Body{"text": strings.Repeat("x", 512<<10+1)}, 413},

		{"PATCH", unknown, rig.Body{"mode": "auto"}, 404},
		{"POST", unknown + "/messages", message, 404},
		{"POST", unknown + "/stop", nil, 404},
		{"POST", unknown + "/resume", nil, 404},
		{"GET", unknown + "/items", nil, 404},
		{"GET", unknown + "/export", nil, 404},
		{"GET", "api/chats/..%2F..%2Fbridge/export", nil, 404},
		{"GET", chat.Path + "/items/999/text", nil, 404},
		{"DELETE", chat.Path + "/queue/unknown", nil, 404},
		{"POST", "api/requests/unknown/answer", rig.Body{"requestId": "l", "decision": "accept"}, 404},
		{"PATCH", chat.Path + "/queue/unknown", rig.Body{"text": "fine"}, 404},
		{"GET", unknown, nil, 404},
		{"DELETE", unknown, nil, 404},
		{"DELETE", "api/chats/uploads", nil, 404},
		{"DELETE", unknown + "/goal", nil, 404},
		{"POST", unknown + "/fork", rig.Body{}, 404},
		{"GET", "api/drafts/unknown", nil, 404},
		{"PUT", "api/drafts/unknown", rig.Body{"text": "fine"}, 404},
		{"POST", messages, rig.Body{"images": []string{image}}, 404},
		{"POST", messages, rig.Body{"images": []string{"../../bridge.db"}}, 404},
		{"GET", "api/images/" + image, nil, 404},
		{"GET", chat.Path + "/images/..%2F..%2Fbridge.db", nil, 404},
		{"GET", "api/unknown", nil, 404},
	} {
		reply := b.Do(c.method, c.path, c.body)
		if reply.StatusCode != c.status {
			t.Errorf("%s; want %d for %.100v", reply, c.status, c.body)
			continue
		}
		reply.Refused(c.status)
	}

	equal(t, "the state", state(), before)
	chat.AcceptAll(turn)
	equal(t, "the waiting command ran", exists(b.Path("workspaces/default/made")), true)
}

func TestBadInputOnTheSocketHarmsNoOtherTab(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)

	lost := b.Stream()
	lost.Write(`{"watch":"unknown"}`)
	lost.Await("the problem", func(v rig.View) bool { return v.Problem.Code == "not_found" })
	lost.Watch(chat.ID)

	garbled := b.Stream()
	garbled.Write(`{"watch":`)
	garbled.Await("the problem", func(v rig.View) bool { return v.Problem.Message != "" })
	garbled.Write(strings.Repeat("x", 64<<10))
	garbled.AwaitClose()

	b.Patch(chat.Path, rig.Body{"mode": "auto"})
	for _, tab := range []*rig.Stream{lost, chat.Stream} {
		tab.Await("the change", func(v rig.View) bool { return v.Chat.Mode == "auto" })
	}
}
