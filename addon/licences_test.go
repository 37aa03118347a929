package addon

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
)

func TestLicencePageNamesAllThatIsBuiltIn(t *testing.T) {
	page, err := os.ReadFile("../docs/licences.md")
	rig.Check(t, err)
	modules, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", ".").Output()
	rig.Check(t, err)
	manifest, err := os.ReadFile("../panel/package.json")
	rig.Check(t, err)
	var panel struct{ Dependencies map[string]string }
	rig.Check(t, json.Unmarshal(manifest, &panel))
	names := slices.AppendSeq(strings.Fields(string(modules)), maps.Keys(panel.Dependencies))
	if !slices.Contains(names, "go.etcd.io/bbolt") || !slices.Contains(names, "lit") {
		t.Fatalf("these cannot be all that is built in: %s", names)
	}
	for _, name := range slices.Compact(names) {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/licences.md does not name %s", name)
		}
	}
}
