//go:build system

package homeassistant

import (
	"mime"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/workspace"
)

func TestLargeFilesAndAwkwardNamesPassIngress(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	const space, name = "concat(a) #2", "50% #1 café?.txt"
	panel.Post("api/workspaces", rig.Body{"name": space})
	own := "api/workspaces/" + workspace.Token(space)
	at := func(route, path string) string { return own + "/" + route + "?path=" + workspace.Token(path) }

	film := strings.Repeat("0123456789", 4_000_000)
	panel.With("Content-Type", "application/octet-stream").Post(at("files", name)+"&size=40000000", film)
	back := panel.Get(at("download", name))
	_, disposition, err := mime.ParseMediaType(back.Header.Get("Content-Disposition"))
	if err != nil || disposition["filename"] != name || back.Text != film {
		t.Errorf("%d bytes came back as %q, %v", len(back.Text), disposition, err)
	}
	// Ingress streams a reply of this size, too late for its own headers.
	contains(t, "the guards", back.Header.Get("X-Content-Type-Options")+back.Header.Get("Content-Security-Policy"), "nosniff", "sandbox")

	panel.Post(at("files", "<script>/new")+"&size=0", nil)
	panel.Patch(at("files", "<script>/new"), rig.Body{"path": "<script>/" + name})
	text := at("text", "<script>/"+name)
	panel.Do("PUT", text, rig.Body{"text": "../thé", "version": rig.Decode[workspace.FileText](t, panel.Get(text).Text).Version}).OK()
	contains(t, "the saved text", panel.Get(text).Text, "../thé")
	panel.Delete(own)
}
