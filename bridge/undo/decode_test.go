package undo

import (
	"strings"
	"testing"

	"codexbridge/bridge/workspace"
)

func TestDiffUsesTheChosenEncoding(t *testing.T) {
	r := newRig(t)
	r.write("rooms.csv", "\xa3azienka;1\r\n")
	turn, _ := r.turn("chat", func() { r.write("rooms.csv", "Łazienka;2\n") })
	getDiff := func(encoding string) ChangeDiff {
		result, err := r.Diff(ws, turn.ID, DiffQuery{Tokens: []string{workspace.Token("rooms.csv")}, Encoding: encoding})
		r.check(err)
		return result
	}
	if result := getDiff(""); !result.Undecodable || !strings.Contains(result.Diff, "Line 1 of this file is not valid UTF-8") {
		t.Errorf("with no encoding chosen, the result is %+v", result)
	}
	preview := getDiff("cp1250")
	r.check(r.workspaces.SetEncoding(ws, "windows-1250"))
	if stored := getDiff(""); stored != preview || stored.Encoding != "Windows-1250" || !strings.HasSuffix(stored.Diff, "-Łazienka;1\n+Łazienka;2\n") {
		t.Errorf("the preview is %+v, and with the encoding stored the result is %+v", preview, stored)
	}
}
