package imagetest

import (
	"errors"
	"os/exec"

	"codexbridge/bridge/codex/codextest"
)

// CheckPurge deletes a chat, and waits until no file under /data holds its text,
// the backup's snapshot included. The purge is a child process that runs as Codex's user.
func (c *Container) CheckPurge() {
	t := c.t
	t.Helper()
	const marker = "text-of-the-deleted-chat"
	chat := c.NewChat("purge", "observe")
	chat.Ask("say "+marker, codextest.Run("echo "+marker))
	grep := []string{"grep", "--recursive", "--files-with-matches", "--devices=skip", marker, c.Data}
	Contains(t, Run(t, grep...), "/bridge/bridge.db", "/codex/sessions/")

	c.CLI("chat", "delete", "--yes", chat.ID)
	Await(t, "the deleted chat's text to leave "+c.Data, func() bool {
		const noMatchStatus = 1
		exit, failed := errors.AsType[*exec.ExitError](exec.Command(grep[0], grep[1:]...).Run())
		return failed && exit.ExitCode() == noMatchStatus
	})
}
