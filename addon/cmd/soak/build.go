package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"codexbridge/addon/e2e/rig"
)

const program = "codexbridge/addon/cmd/codex-bridge"

var (
	clockCall     = regexp.MustCompile(`\b(?:time\.(Now|Since|Until)|unix\.(TimerfdSettime))\b`)
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
)

// build compiles the bridge into dir, through an overlay in which each of its
// own readings of the clock goes to package inside. The checkout stays as it is.
func build(t rig.T, dir string) string {
	const ownFiles = `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`
	overlay := map[string]string{}
	for path := range strings.Lines(rig.Go(t, "list", "-deps", "-f", ownFiles, program)) {
		if path = strings.TrimSpace(path); path == "" {
			continue
		}
		source, err := os.ReadFile(path)
		rig.Check(t, err)
		if clockCall.Match(source) {
			overlay[path] = filepath.Join(dir, fmt.Sprint(len(overlay), ".go"))
			rig.Check(t, os.WriteFile(overlay[path], []byte(redirect(string(source))), 0o644))
		}
	}
	described, _ := json.Marshal(rig.Body{"Replace": overlay})
	rig.Check(t, os.WriteFile(filepath.Join(dir, "overlay.json"), described, 0o644))
	binary := filepath.Join(dir, "codex-bridge")
	rig.Go(t, "build", "-buildvcs=false", "-ldflags=-w", "-overlay", filepath.Join(dir, "overlay.json"), "-o", binary, program)
	return binary
}

// redirect keeps every line's number, and every import in use.
func redirect(source string) string {
	clause := packageClause.FindStringIndex(source)[1]
	moved := source[:clause] + `; import soak "codexbridge/addon/cmd/soak/inside"` + clockCall.ReplaceAllString(source[clause:], "soak.$1$2")
	if strings.Contains(source, "\t\"time\"\n") {
		moved += "\nvar _ time.Time\n"
	}
	return moved
}
