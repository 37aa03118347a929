package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/skills/market/markettest"
	"codexbridge/bridge/workspace"
)

func (w world) workspace() []operation {
	large := strings.Repeat(w.line(100_000)[:100_000], 30*w.times)
	files := w.tree("tree", 1000*w.times).With(markettest.Files{
		"notes.md": w.markdown(15_000 * w.times), "readings.csv": w.table(40_000*w.times, ","), "large.bin": large,
	})
	for i := range 500 * w.times {
		files["wide/"+w.fileName(i)] = ""
	}
	rig.Check(w, files.Write(w.Path("workspaces/files")))
	local := filepath.Join(rig.TempDir(w), "upload.bin")
	rig.Check(w, os.WriteFile(local, []byte(large), 0o644))

	route := func(name, path string) string {
		return filesOf("files") + "/" + name + "?path=" + workspace.Token(path)
	}
	file := func(line string, more ...string) []string { return args("file --workspace files "+line, more...) }
	entry := func(name string) string { return `cb-folder .entry:has(.name:text-is("` + name + `"))` }
	top := []step{visit("#workspaces=" + workspace.Token("files")), see(entry("tree"))}
	preview := func(name, size, path, shown string) operation {
		return operation{name: name, size: size, from: top, panel: []step{click(entry(path)), see(shown)}, api: w.get(route("text", path))}
	}
	download := func(name, size, path string) operation {
		return operation{name: name, size: size,
			from: append(top, click(labelled("Actions for "+path))), panel: []step{{"download", menuItem("Download")}},
			api: w.get(route("download", path)), cli: file("get", path)}
	}
	query := w.words[40] + " .md"
	return []operation{
		{name: "List a folder", size: "500 entries",
			from: top, panel: []step{click(entry("wide")), see("cb-folder cb-more")}, api: w.get(route("files", "wide")), cli: file("list wide")},
		{name: "Find a file", size: "1,500 files",
			from: top, panel: []step{fill(labelled("Find files"), query), see(labelled("Found files") + " li")},
			api: w.post(route("search", ""), rig.Body{"query": query}), cli: file("find", query)},
		preview("Preview Markdown", "15 kB", "notes.md", "cb-file .prose > p"),
		preview("Preview CSV", "40 kB", "readings.csv", "cb-table td"),
		{name: "Upload", size: "3 MB",
			prepare: func() string {
				rig.Check(w, os.RemoveAll(w.Path("workspaces/files/upload.bin")))
				return ""
			},
			from: append(top, click(labelled("Upload or create"))), panel: []step{{"upload", menuItem("Upload files"), local}, see(entry("upload.bin"))},
			api: w.post(route("files", "upload.bin"), large), cli: file("put", local)},
		download("Download", "3 MB", "large.bin"),
		download("Download a folder", "1,000 files", "tree"),
	}
}

// changes are those of a turn that edits a tenth of the tree that workspace made.
func (w world) changes() []operation {
	chat := w.NewChat(rig.Body{"mode": "auto", "workspace": "files"})
	w.Cloud.Script("edit", codextest.Run(`find tree -name '*0.*' -type f -print0 | xargs -0 sed -i '1i edited'`), codextest.Say("Done."))
	route := fmt.Sprint(chat.Path, "/changes/", chat.Ask("edit").Last("changes").Seq)
	listed := []step{visit("#chat=" + chat.ID), see("cb-changed-file")}
	undone := false
	return []operation{
		{name: "List a turn's changes", size: "100 of 1,500 files", panel: listed, api: w.get(route), cli: args("chat changes", chat.ID)},
		{name: "Undo them", size: "100 of 1,500 files",
			prepare: func() string {
				if undone {
					w.Post(route+"/undo", rig.Body{"redo": true})
				}
				undone = true
				return ""
			},
			from:  listed,
			panel: []step{click(`cb-changes button:has-text("Undo")`), click("cb-undo button.primary"), see(`cb-changes .tag:text-is("Undone")`)},
			api:   w.post(route+"/undo", rig.Body{}), cli: args("chat undo", chat.ID)},
	}
}

func (w world) teaching() []operation {
	names := make([]string, 500*w.times)
	for i := range names {
		names[i] = fmt.Sprint("plugin-", i)
	}
	files := markettest.Marketplace("shop", names...)
	for _, name := range names {
		files["plugins/"+name+"/.codex-plugin/plugin.json"] = fmt.Sprintf(`{"name":%q,"description":"%s"}`, name, w.line(w.around(120)))
	}
	for i := range 20 * w.times {
		name := fmt.Sprint("skill-", i)
		files[".agents/skills/"+name+"/SKILL.md"] = markettest.Skill(name, w.line(w.around(100)), w.markdown(w.around(3000)))
	}
	rig.Check(w, files.Write(w.Path("workspaces/taught")))
	w.Post("api/marketplaces", rig.Body{"workspace": "taught"})
	query := "plugin-42 " + w.words[0]
	return []operation{
		{name: "List skills", size: "20 skills",
			panel: []step{visit("#skills=" + workspace.Token("taught")), see("cb-skill-list li")},
			api:   w.get(filesOf("taught") + "/skills"), cli: args("skill list --workspace taught")},
		{name: "Search plugins", size: "500 plugins",
			from:  []step{visit("#plugins"), see("cb-catalogue cb-more")},
			panel: []step{fill(labelled("Search plugins"), query), see(`cb-catalogue li:first-child:has-text("plugin-42")`)},
			api:   w.post("api/catalogue/search", rig.Body{"query": query}), cli: args("plugin search", query)},
		{name: "Review one", size: "500 plugins",
			from:  []step{visit("#plugins"), see("cb-catalogue li")},
			panel: []step{click("cb-catalogue .entry"), see("cb-plugin-review button.primary")},
			api:   w.post("api/catalogue/review", rig.Body{"marketplace": "shop", "name": names[0]}), cli: args("plugin review", names[0])},
	}
}
