package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

func TestChatsCanBeOrderedAndFoundAgain(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("Boiler", say("Ask the Café about ../x and concat(a)."))
	b.Cloud.Script("Garage", codextest.Fail(http.StatusBadRequest, "invalid_request_error", "Not today."))
	b.Cloud.Script("Porch", run("touch lit"))
	command := func(args ...string) string { return b.CLI(append([]string{"chat"}, args...)...).Result() }
	titles := func(args ...string) (titles []string) {
		for _, chat := range rig.Decode[[]transcript.Chat](t, command(append(args, "--json")...)) {
			titles = append(titles, chat.Title)
		}
		return titles
	}
	search := func(args ...string) []transcript.Match {
		return rig.Decode[[]transcript.Match](t, command(append([]string{"search", "--json"}, args...)...))
	}
	porch, boiler, garage := b.NewChat(nil), b.NewChat(nil), b.NewChat(nil)
	porch.Send("Porch")
	porch.AwaitRequest()
	answer := boiler.Ask("Boiler").Last("answer")
	garage.AwaitEnd(garage.Send("Garage"), "failed")
	equal(t, "the inbox", titles("inbox"), []string{"Porch", "Garage", "Boiler"})
	command("read", boiler.ID)
	command("read", porch.ID)
	equal(t, "the inbox after reading", titles("inbox"), []string{"Porch", "Garage"})
	porch.Stop()
	porch.Await("the stop", func(v rig.View) bool { return v.Chat.State == "idle" && noRequests(v) })
	contains(t, "the inbox", command("inbox"), garage.ID+"  failed")

	command("rename", boiler.ID, " Crème\nbrûlée ")
	command("pin", boiler.ID)
	command("archive", garage.ID)
	command("draft", "set", boiler.ID, "half a thought")
	b.Do(http.MethodPut, "api/drafts/new", rig.Body{"text": "a first thought"}).OK()
	porch.Await("another tab to follow", func(v rig.View) bool { return v.Chats[boiler.ID].Pinned && v.Chats[garage.ID].Archived })

	garage = killBridge(t, b, garage)
	equal(t, "the list", titles("list"), []string{"Crème brûlée", "Porch"})
	equal(t, "the archive", titles("list", "--archived"), []string{"Garage"})
	equal(t, "the inbox", titles("inbox"), []string{"Garage"})
	equal(t, "the drafts", command("draft", "show", boiler.ID)+command("draft", "show", "new"), "half a thought\na first thought\n")
	command("draft", "set", boiler.ID, "")
	equal(t, "an emptied draft", rig.Decode[transcript.Draft](t, b.Get("api/drafts/"+boiler.ID).Text), transcript.Draft{})

	for query, seq := range map[string]int{"CREME": 0, "concat(a) cafe\u0301 ../x": answer.Seq} {
		if matches := search(query); len(matches) != 1 || matches[0].Chat.ID != boiler.ID || matches[0].Seq != seq {
			t.Errorf("%q found %+v", query, matches)
		}
	}
	equal(t, "the page at the match", rig.Decode[transcript.ItemPage](t, b.Get(fmt.Sprint(boiler.Path, "/items?from=", answer.Seq)).Text).Items[0], answer)
	equal(t, "matches without and with the archive", []int{len(search("garage")), len(search("--archived", "garage"))}, []int{0, 2})
	equal(t, "the exported items", rig.Decode[rig.Items](t, command("export", "--json", boiler.ID)), b.Open(boiler.ID).History())

	command("unpin", boiler.ID)
	garage.Ask("back from the archive")
	command("archive", porch.ID)
	command("restore", porch.ID)
	equal(t, "the list", titles("list"), []string{"Garage", "Porch", "Crème brûlée"})
}
