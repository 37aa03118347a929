package imagetest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// Chat is a chat, used through the command line inside a container.
type Chat struct {
	*Container
	ID string
}

// NewChat makes a chat in a workspace.
func (c *Container) NewChat(workspace, mode string) Chat {
	c.t.Helper()
	return Chat{c, c.CLI("chat", "new", "--workspace", workspace, "--mode", mode)}
}

// Send starts a turn in which the model takes these steps, and returns the client at once.
func (c Chat) Send(prompt string, steps ...codextest.Step) *rig.Command {
	c.t.Helper()
	c.Cloud.Script(prompt, append(steps, codextest.Say("Done with: "+prompt))...)
	return rig.Spawn(c.t, nil, nil, c.inside("codex-bridge", "chat", "send", c.ID, prompt)...)
}

// Finish waits for a client that Send returned, and reports whether its turn completed.
func (c Chat) Finish(client *rig.Command) bool {
	c.t.Helper()
	return finish(c.t, client) == 0
}

// Ask runs a turn that must complete, and returns what its tools told the model.
func (c Chat) Ask(prompt string, steps ...codextest.Step) string {
	c.t.Helper()
	if client := c.Send(prompt, steps...); !c.Finish(client) {
		c.t.Fatalf("the turn %q did not complete: %s", prompt, &client.Stderr)
	}
	request, _ := c.Cloud.LastRequest(prompt)
	return strings.Join(request.Outputs, "\n")
}

// Occupy starts a turn in the workspace's chat, and returns while its command
// runs. The command waits until release is called.
func (c Chat) Occupy(workspace string) (client *rig.Command, release func()) {
	c.t.Helper()
	marker := c.Workspace(workspace + "/busy")
	client = c.Send("stay busy", codextest.Run(fmt.Sprintf("touch busy; for _ in {1..%.0f}; do test -e busy || break; sleep 1; done", patience.Seconds())))
	Await(c.t, "the command to start", func() bool {
		if !client.Running() {
			c.t.Fatalf("the turn ended early")
		}
		_, err := os.Stat(marker)
		return err == nil
	})
	return client, func() { rig.Check(c.t, os.Remove(marker)) }
}

// End returns the item that closed the chat's last turn.
func (c Chat) End() transcript.Item {
	c.t.Helper()
	var items []transcript.Item
	rig.Check(c.t, json.Unmarshal([]byte(c.CLI("chat", "export", "--json", c.ID)), &items))
	if len(items) == 0 || items[len(items)-1].Kind != transcript.End {
		c.t.Fatalf("the chat has no finished turn at its end: %+v", items)
	}
	return items[len(items)-1]
}

// Contains fails unless text holds every part.
func Contains(t rig.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
