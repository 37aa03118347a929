package e2e

import (
	"net/http"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/account"
	"codexbridge/bridge/codex/codextest"
)

func TestStatusShowsTheVersionThatTheAppServerReports(t *testing.T) {
	t.Parallel()
	printed := rig.Spawn(t, nil, nil, programs.Codex, "--version").Result()
	version := strings.TrimSpace(strings.TrimPrefix(printed, "codex-cli "))
	contains(t, "the bridge's own Codex", pool.Lend(t).CLI("status").Result(), "Codex:     "+version+", ")

	b, server := share(t, "")
	contains(t, "before the server answers", b.Start().Get("api/status").Text, `"codexVersion":""`)
	server.Start()
	b.Post("api/wake", nil)
	awaitReady(t, b, true)
	contains(t, "an attached server", b.CLI("status").Result(), "Codex:     "+version+", attached to ")
}

func TestModelsAreReadAgainWhenTheCatalogueChanges(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	chat.Ask("before")
	b.Cloud.PublishModels(codextest.DefaultModels[0], codextest.Model{ID: "demo-new", Name: "Demo New", Efforts: []string{"low"}})
	chat.Ask("this response announces the change")
	rig.Eventually(t, "the new model to be listed", func() bool {
		models := rig.Decode[account.Account](t, b.Get("api/account").Text).Models
		return len(models) == 2 && models[1].ID == "demo-new"
	})
}

func TestRefusalOfAnOldClientSaysWhatToUpdate(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("use the newest model", codextest.Fail(http.StatusBadRequest, "invalid_request_error",
		"The 'demo-large' model requires a newer version of Codex. Please upgrade to the latest app or CLI and try again."))
	chat := b.NewChat(nil)
	end := chat.AwaitEnd(chat.Send("use the newest model"), "failed").Last("end")
	equal(t, "the code", end.Code, "codex_outdated")
	contains(t, "the text", end.Text, "Update the Codex Bridge add-on", "choose another model")
}
