package e2e

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/workspace"
)

func getNewestTrashID(t *testing.T, b *rig.Bridge) string {
	return rig.Decode[[]workspace.TrashEntry](t, b.CLI("trash", "list", "--json").Result())[0].ID
}

func TestRestoredWorkspaceHasItsSettingsChatsTasksAndUndo(t *testing.T) {
	b := signedIn(t)
	b.CLI("workspace", "new", "garden", "--mode", "auto", "--encoding", "cp1250").Result()
	writeFile(t, b.Path("workspaces/garden/secret.txt"), "\xa3azienka")
	b.Cloud.Script("sow", run("echo beans > seeds.txt"), say("sown"))
	activeChat := b.NewChat(rig.Body{"workspace": "garden"})
	activeChat.Ask("sow")
	archivedChat := b.NewChat(rig.Body{"workspace": "garden"})
	b.Patch("api/chats/"+archivedChat.ID, rig.Body{"archived": true})
	taskURL := "api/tasks/" + gjson.Get(b.Post("api/tasks", rig.Body{"title": "Check", "instructions": "Check", "workspace": "garden"}).Text, "id").Str
	getTaskState := func() string { return gjson.Get(b.Get(taskURL).Text, `[workspace,paused.@tostr,problem.@tostr]`).Raw }
	b.CLI("workspace", "delete", "garden", "--yes").Result()
	contains(t, "the task", getTaskState(), `["garden","true"`, "was deleted")
	equal(t, "whether the chat is archived", activeChat.Summary().Archived, true)

	b.Cloud.Script("search", run("ls -A ..; ls ../.trash; cat ../.trash/*/seeds.txt; echo end"))
	output := b.NewChat(rig.Body{"workspace": "garden", "mode": "auto"}).Ask("search").Last("command").Text
	contains(t, "a command's output", output, "No such file", "end")
	lacks(t, "a command's output", output, "beans", getNewestTrashID(t, b))

	contains(t, "the restore", b.CLI("trash", "restore", getNewestTrashID(t, b)).Result(), `workspace "garden (2)"`)
	contains(t, "the settings", b.CLI("workspace", "show", "garden (2)").Result(), "auto", "Chats: 2", "Windows-1250")
	equal(t, "which chats are archived", []bool{activeChat.Summary().Archived, archivedChat.Summary().Archived}, []bool{false, true})
	contains(t, "the task", getTaskState(), `["garden (2)"`)
	lacks(t, "the task", getTaskState(), "true", "was deleted")
	b.CLI("chat", "undo", activeChat.ID).Result()
	lacks(t, "the files after Undo", b.CLI("file", "list", "--workspace", "garden (2)").Result(), "seeds.txt")

	b.CLI("file", "delete", "secret.txt", "--workspace", "garden (2)", "--yes").Result()
	b.CLI("trash", "restore", getNewestTrashID(t, b)).Result()
	equal(t, "the restored file", b.CLI("file", "get", "secret.txt", "--workspace", "garden (2)", "--encoding", "windows-1250").Result(), "Łazienka")
	rig.Check(t, os.Truncate(b.Path("workspaces/garden (2)/secret.txt"), 3<<30))
	equal(t, "deleting more than fits", b.Do("DELETE", workspaceURL("garden (2)"), nil).Refused(409).Code, "trash_full")
	b.CLI("workspace", "delete", "garden (2)", "--yes", "--permanent").Result()
	equal(t, "the trash", b.CLI("trash", "list").Result(), "")
}

func TestDirectoryNamesWithSymbolsWorkAsWorkspaces(t *testing.T) {
	b := signedIn(t)
	writeFile(t, b.Path("workspaces/Q2 o/private.txt"), "sibling content") // matches "Q2 [old]" as a glob
	for _, name := range []string{"Q2 [old]", "Küche 🏠", `Q2 * {a,b}? "50%20": $HOME\x`} {
		writeFile(t, b.Path("workspaces", name, "a.txt"), "own content")
		b.Post(workspaceURL(name)+"/skills", rig.Body{"name": "watering", "description": "For dry beds", "text": "Do it early."})
		b.Cloud.Script(name, patch("*** Add File: patched.txt", "+patched"), run("cat a.txt ../*/private.txt; echo written > b.txt; touch .agents/forbidden; pwd"), say("done"))
		chat := b.NewChat(rig.Body{"workspace": name, "mode": "auto"})
		output := chat.Ask(name).Last("command").Text
		contains(t, "the output", output, "own content", "Read-only file system", "/workspaces/"+name)
		lacks(t, "the output", output, "sibling content")
		equal(t, "the new files", b.Get(fileURL(name, "download", "b.txt")).Text+b.Get(fileURL(name, "download", "patched.txt")).Text, "written\npatched\n")
		b.CLI("chat", "undo", chat.ID).Result()
		b.Do("GET", fileURL(name, "download", "b.txt"), nil).Refused(404)
	}
	equal(t, "an upload to a directory path", b.Do("POST", fileURL("default", "files", "archive/"), "x").Refused(400).Code, "bad_path")
}

func TestHomeMarkAndSkillsSurviveTheTrash(t *testing.T) {
	b := prepared(t).Start()
	isMarked := func() bool { return gjson.Get(b.Get(workspaceURL("garden")).Text, "homeData").Bool() }
	writeFile(t, b.Path("workspaces/garden/report.md"), "home data")
	b.Patch(workspaceURL("garden"), rig.Body{"homeData": true})
	b.Delete(workspaceURL("garden"))
	b.CLI("trash", "restore", getNewestTrashID(t, b)).Result()
	equal(t, "the mark of the restored workspace", isMarked(), true)

	b.Delete(fileURL("garden", "files", "report.md"))
	b.Patch(workspaceURL("garden"), rig.Body{"homeData": false})
	equal(t, "the cleared mark", isMarked(), false)
	b.CLI("trash", "restore", getNewestTrashID(t, b)).Result()
	equal(t, "the mark after restoring a file that was trashed under it", isMarked(), true)

	b.Post(workspaceURL("garden")+"/skills", rig.Body{"name": "watering", "description": "For dry beds", "text": "Do it early."})
	b.Delete(workspaceURL("garden") + "/skills/" + workspace.Token("watering"))
	b.CLI("trash", "restore", getNewestTrashID(t, b)).Result()
	contains(t, "the skills", b.CLI("skill", "list", "--workspace", "garden").Result(), "watering")
}
