package imagetest

import (
	"strings"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/skills/market/markettest"
)

// CheckPlugin installs a plugin from a folder, and has the model read its skill and run its script.
func (c *Container) CheckPlugin() {
	t := c.t
	t.Helper()
	chat := c.NewChat("plugins", "auto")
	rig.Check(t, markettest.Marketplace("shop", "garden").With(markettest.Files{
		"plugins/garden/.mcp.json": `{"mcpServers":{"pump":{"command":"/bin/sh"}}}`,
		"plugins/garden/water":     "#!/bin/sh\necho watered\n",
	}).Write(c.Workspace("plugins/market")))
	c.CLI("marketplace", "add", "market", "--workspace", "plugins")
	Contains(t, c.CLI("plugin", "install", "garden"), "Skill $garden:use", `Not used: mcpServer "pump"`)

	const prompt = "try the plugin"
	output := chat.Ask(prompt, codextest.Run("cd /data/codex/skills/.plugins/garden-* && ./water && cat skills/use/SKILL.md && ls -A"))
	Contains(t, output, "watered", "Steps of garden.")
	request, _ := c.Cloud.LastRequest(prompt)
	if Contains(t, string(request.Body), "garden:use: When garden comes up"); strings.Contains(output, ".mcp.json") {
		t.Fatalf("the plugin's servers were installed:\n%s", output)
	}
}
