package e2e

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/workspace"
)

func workspaceURL(name string) string { return "api/workspaces/" + workspace.Token(name) }

func fileURL(name, route, path string) string {
	return workspaceURL(name) + "/" + route + "?path=" + workspace.Token(path)
}

func TestWorkspaceKeepsItsChatsAndDefaultsThroughARename(t *testing.T) {
	b := signedIn(t)
	writeFile(t, b.Path("workspaces/dropped in/a.txt"), "1234")
	contains(t, "the list", b.CLI("workspace", "list").Result(), "default", "dropped in")
	equal(t, "the mode until it is changed", b.NewChat(rig.Body{"workspace": "dropped in"}).Summary().Mode, "edit")

	b.CLI("workspace", "new", "Jardín #1", "--mode", "Auto", "--effort", "high").Result()
	equal(t, "a second of that name", b.Do("POST", "api/workspaces", rig.Body{"name": "Jardi\u0301n #1"}).Refused(409).Code, "exists")
	c := b.NewChat(rig.Body{"workspace": "Jardín #1"})
	equal(t, "the defaults", fmt.Sprint(c.Summary().Mode, " ", c.Summary().Effort), "auto high")
	other := b.NewChat(rig.Body{"workspace": "Jardín #1", "mode": "observe", "model": "other"}).Summary()
	equal(t, "a chat's own choices", fmt.Sprint(other.Mode, " ", other.Effort), "observe ")

	b.Cloud.Script("sow", run("echo beans > seeds.txt"), say("sown"), wait("sown"))
	turn := c.Send("sow")
	c.AwaitText(turn, "answer", "sown")
	contains(t, "the refusal", b.Do("PATCH", workspaceURL("Jardín #1"), rig.Body{"name": "garden"}).Refused(409).Message, "at work", "sow")
	b.Do("DELETE", workspaceURL("Jardín #1"), nil).Refused(409)
	b.CLI("workspace", "rename", "dropped in", "shed").Result()
	b.Cloud.Release("sown")
	c.AwaitEnd(turn, "completed")

	b.CLI("workspace", "rename", "Jardín #1", "garden").Result()
	c.Await("the chat to follow", func(v rig.View) bool { return v.Chat.Workspace == "garden" })
	b.CLI("file", "put", b.Path("workspaces/shed/a.txt"), "new/a.txt", "--workspace", "garden").Result()
	b.Cloud.Script("reap", run("cat seeds.txt >> new/a.txt && cat new/a.txt && pwd"))
	contains(t, "the output", c.Ask("reap").Last("command").Text, "1234beans", "/workspaces/garden")
	equal(t, "what Codex remembers", remembered(t, b, "reap"), []string{"sow", "reap"})
	equal(t, "the details", rig.Decode[chat.WorkspaceDetails](t, b.CLI("workspace", "show", "garden", "--json").Result()), chat.WorkspaceDetails{
		Name: "garden", Mode: "auto", Effort: "high", Files: 2, Bytes: 16, Chats: 2,
	})

	for _, args := range [][]string{{"garden"}, {"", "--yes"}, {"nowhere", "--yes"}, {"..", "--yes"}} {
		equal(t, fmt.Sprint("the exit of deleting ", args), b.CLI(append([]string{"workspace", "delete"}, args...)...).Wait(), 1)
	}
	b.CLI("workspace", "delete", "garden", "--yes").Result()
	left, _ := filepath.Glob(b.Path("workspaces/*/new"))
	equal(t, "what is left", left, nil)
	equal(t, "the chat is archived", c.Summary().Archived, true)
	contains(t, "its export", c.Export(), "sown")
	equal(t, "going on", c.AwaitEnd(c.Send("more"), "failed").Last("end").Code, "workspace_missing")
	equal(t, "the mode under a name used again", b.NewChat(rig.Body{"workspace": "garden"}).Summary().Mode, "edit")
}

func TestFilesComeAndGoByTheCommandLineAndThroughACappedProxy(t *testing.T) {
	b := prepared(t).Start()
	const odd = "50% #1 café?.txt"
	source := rig.TempDir(t)
	writeFile(t, source+"/trip/"+odd, "\ufeffone\r\n")
	writeFile(t, source+"/trip/day 1/b", "b")
	rig.Check(t, os.Symlink(odd, source+"/trip/link"))
	put := b.CLI("file", "put", source+"/trip/")
	contains(t, "what was added", put.Result(), "trip/"+odd, "trip/day 1/b")
	contains(t, "what was not", put.Stderr.String(), "left out", "link")
	writeFile(t, source+"/b", "newer")
	again := b.CLI("file", "put", source+"/b", "trip/day 1")
	equal(t, "the exit of overwriting", again.Wait(), 1)
	contains(t, "its message", again.Stderr.String(), "already exists", "--replace")
	b.CLI("file", "put", source+"/b", "trip/day 1", "--replace").Result()
	rig.Spawn(t, nil, strings.NewReader("piped"), b.Bridge, "--data", b.Data, "file", "put", "-", "trip/c").Result()
	b.CLI("file", "mkdir", "old").Result()
	b.CLI("file", "rename", "trip", "old/trip").Result()
	contains(t, "the search", b.CLI("file", "find", "CAFE").Result(), "old/trip/"+odd)
	equal(t, "the download", b.CLI("file", "get", "old/trip/"+odd).Result(), "\ufeffone\r\n")
	packed := b.CLI("file", "get", "old").Result()
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	rig.Check(t, err)
	for name, want := range map[string]string{"trip/day 1/b": "newer", "trip/c": "piped"} {
		got, _ := fs.ReadFile(archive, name)
		equal(t, name+" in the zip", string(got), want)
	}
	for _, args := range [][]string{{"delete", "old"}, {"delete", "", "-y"}, {"delete", "old/..", "-y"}, {"get", "/etc/passwd"}, {"list", "nothing"}} {
		equal(t, fmt.Sprint("the exit of ", args), b.CLI(append([]string{"file"}, args...)...).Wait(), 1)
	}
	b.CLI("file", "delete", "old", "--yes").Result()
	equal(t, "the listing", b.CLI("file", "list", "--json").Result(), "[]\n")

	// Like ingress, it passes on a POST with no length and caps every other body.
	target, _ := url.Parse(b.URL)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.SetURL(target); r.Out.Body != nil && r.In.Method == http.MethodPost {
			r.Out.ContentLength = -1
		} else if r.Out.Body != nil {
			r.Out.Body = http.MaxBytesReader(nil, r.Out.Body, 16<<20)
		}
	}})
	defer proxy.Close()
	browser := *b.Client
	browser.URL = proxy.URL
	film := strings.Repeat("0123456789", 4_000_000)
	upload := fileURL("default", "files", odd) + "&size=40000000"
	equal(t, "a body cut short", browser.Do("POST", upload, film[:1<<20]).Refused(400).Code, "incomplete")
	browser.Post(upload, film)
	back := browser.Get(fileURL("default", "download", odd))
	equal(t, "it is whole", back.Text == film, true)
	contains(t, "its headers", fmt.Sprint(back.Header), "attachment", "application/octet-stream", "nosniff", "sandbox")
	equal(t, "one too large", b.Do("GET", fileURL("default", "room", "a")+"&size=104857601", nil).Refused(413).Code, "too_large")
	b.With("Origin", "http://elsewhere.test").Do("POST", fileURL("default", "files", "a"), "x").Refused(401)
	rig.NewClient(t, b.URL).Do("GET", fileURL("default", "download", odd), nil).Refused(401)

	// A crash leaves a draft, which no listing shows and the next start removes.
	body, feed := io.Pipe()
	defer feed.Close()
	request, _ := http.NewRequest("POST", b.URL+"/"+fileURL("default", "files", odd)+"&existing=replace", body)
	request.Header = b.Header.Clone()
	go http.DefaultClient.Do(request)
	feed.Write([]byte(film[:1<<20]))
	drafts := func() int { found, _ := filepath.Glob(b.Path("workspaces/.codex-bridge-draft-*")); return len(found) }
	rig.Eventually(t, "the draft", func() bool { return drafts() == 1 })
	equal(t, "the entries listed", rig.Decode[workspace.FileListing](t, b.Get(fileURL("default", "files", "")).Text).Total, 1)
	b.Kill()
	b.Start()
	rig.Eventually(t, "the draft to go", func() bool { return drafts() == 0 })
	equal(t, "the old file is whole", readFile(t, b.Path("workspaces/default", odd)) == film, true)
}

// The server runs in a namespace of its own, where its workspaces are on a disk of 8 MiB.
func TestFullDiskRefusesFilesCleanlyAndRecovers(t *testing.T) {
	b := prepared(t)
	rig.Check(t, os.MkdirAll(b.Path("workspaces"), 0o755))
	wrapper := filepath.Join(rig.TempDir(t), "bridge")
	writeFile(t, wrapper, fmt.Sprintf(`#!/bin/sh
exec unshare --map-user=1 --map-group=1 --keep-caps --mount sh -c 'mount -t tmpfs -o size=8m none "$0" && exec "$@"' %q %q "$@"
`, b.Path("workspaces"), b.Bridge))
	b.Bridge = wrapper
	b.Start()
	disk := fmt.Sprintf("/proc/%d/root%s", b.Server.PID(), b.Path("workspaces/default"))
	b.Post(fileURL("default", "files", "note"), "kept")
	version := rig.Decode[workspace.FileText](t, b.Get(fileURL("default", "text", "note")).Text).Version
	save := func() rig.Reply {
		return b.Do("PUT", fileURL("default", "text", "note"), rig.Body{"text": "changed", "version": version})
	}

	// This would fit on the disk, but not beside the 5% that stays free. No size announces it.
	piped := rig.Spawn(t, nil, strings.NewReader(strings.Repeat("x", 8<<20-200<<10)), programs.Bridge, "--data", b.Data, "file", "put", "-", "new/big")
	equal(t, "the exit", piped.Wait(), 1)
	contains(t, "the message", piped.Stderr.String(), "disk is nearly full")

	writeFile(t, disk+"/filler", strings.Repeat("x", 8<<20-100<<10))
	for _, reply := range []rig.Reply{save(), b.Do("POST", fileURL("default", "files", "note")+"&existing=replace", "other")} {
		equal(t, "the code", reply.Refused(503).Code, "disk_full")
	}
	left, _ := filepath.Glob(disk + "/*")
	equal(t, "the files", left, []string{disk + "/filler", disk + "/note"})
	equal(t, "the note", readFile(t, disk+"/note"), "kept")

	b.Delete(fileURL("default", "files", "filler") + "&permanent=true")
	save().OK()
	b.Post(fileURL("default", "files", "new/big"), strings.Repeat("x", 4<<20))
	equal(t, "the note", readFile(t, disk+"/note"), "changed")
}
