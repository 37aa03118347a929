package addon

import (
	"encoding/json"
	"fmt"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"codexbridge/addon/e2e/rig"
	"codexbridge/addon/imagetest"
	"codexbridge/bridge/backup"
)

const checkout = ".."

func manifest(t *testing.T) imagetest.Manifest {
	return imagetest.ReadYAML[imagetest.Manifest](t, checkout, "config.yaml")
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func TestManifestDescribesThisProgram(t *testing.T) {
	m := manifest(t)
	same(t, "version", m.Version, Version)
	same(t, "architectures", m.Arch, []string{"aarch64", "amd64"})
	same(t, "folders", m.Map, []imagetest.Mapping{{Type: "app_config", ReadOnly: new(false)}})
	same(t, "watchdog", m.Watchdog, fmt.Sprintf("http://[HOST]:[PORT:%d]/healthz", m.IngressPort))
	same(t, "backup", m.Backup, "hot")
	same(t, "init, tmpfs, Core's API, streamed uploads", []bool{m.Init, m.Tmpfs, m.HomeAssistantAPI, m.IngressStream}, []bool{true, true, true, true})
	same(t, "supervisor_api_tcp, homeassistant_api_proxy", []bool{m.SupervisorAPITCP, m.CoreAPIProxy}, []bool{true, true})
	same(t, "the first Core that opens /app/SLUG links", m.HomeAssistant, "2026.2.0")
	if m.Timeout < 10 || m.Timeout > 300 {
		t.Errorf("a timeout of %d s takes the add-on out of the store", m.Timeout)
	}
}

func TestManifestHasTheOptionsAndTheirDefaults(t *testing.T) {
	asJSON := func(value any) (fields map[string]any) {
		encoded, err := json.Marshal(value)
		rig.Check(t, err)
		rig.Check(t, json.Unmarshal(encoded, &fields))
		return fields
	}
	m := manifest(t)
	same(t, "defaults", asJSON(m.Options), asJSON(defaults().Options))
	same(t, "schema", keys(m.Schema), keys(m.Options))
}

// An option that the Supervisor accepts and the bridge refuses would stop the add-on at start.
func TestSchemaAllowsWhatStartUpAllows(t *testing.T) {
	for option, rule := range manifest(t).Schema {
		accepted := func(value any) bool {
			settings := defaults()
			encoded, _ := json.Marshal(map[string]any{option: value})
			return json.Unmarshal(encoded, &settings.Options) == nil && settings.check() == nil
		}
		values := map[any]bool{}
		var least, most int
		if _, err := fmt.Sscanf(rule, "int(%d,%d)", &least, &most); err == nil {
			values = map[any]bool{least - 1: false, least: true, most: true, most + 1: false}
		} else if choices, ok := strings.CutPrefix(rule, "list("); ok {
			values["unlisted"] = false
			for choice := range strings.SplitSeq(strings.TrimSuffix(choices, ")"), "|") {
				values[choice] = true
			}
		} else if rule == "bool" {
			values = map[any]bool{false: true, true: true}
		} else {
			t.Errorf("%s: this test cannot read the rule %q", option, rule)
		}
		for value, want := range values {
			same(t, fmt.Sprintf("%s accepts %v", option, value), accepted(value), want)
		}
	}
	same(t, "number of log levels", strings.Count(manifest(t).Schema["log_level"], "|")+1, len(logLevels))
}

func TestEachLanguageExplainsEachOption(t *testing.T) {
	type translation struct {
		Configuration map[string]struct{ Name, Description string }
	}
	files, err := os.ReadDir(checkout + "/translations")
	rig.Check(t, err)
	var names []string
	for _, file := range files {
		names = append(names, file.Name())
		options := imagetest.ReadYAML[translation](t, checkout, "translations", file.Name()).Configuration
		same(t, file.Name(), keys(options), keys(manifest(t).Options))
		for option, text := range options {
			if text.Name == "" || text.Description == "" {
				t.Errorf("%s: %s needs a name and a description", file.Name(), option)
			}
		}
	}
	same(t, "languages", names, []string{"de.yaml", "en.yaml", "es.yaml", "fr.yaml", "ja.yaml", "nl.yaml"})
}

func TestBackupsLeaveOutWhatTheBridgeExpects(t *testing.T) {
	m := manifest(t)
	var want []string
	for _, path := range backup.Excluded {
		want = append(want, "*_"+m.Slug+"/"+path)
	}
	same(t, "backup_exclude", m.BackupExclude, want)

	for file, excluded := range map[string]bool{
		"bridge/bridge.db": true, "codex/state_5.sqlite-wal": true, "codex/tmp": true,
		"snapshot/bridge/bridge.db": false, "snapshot/codex/state_5.sqlite": false, "codex/auth.json": false, "workspaces/codex/tmp": false,
	} {
		same(t, "excludes "+file, m.Excludes("/data/apps/data/"+m.InstalledSlug()+"/"+file), excluded)
	}
}

func TestSecurityRatingIsEight(t *testing.T) {
	m := imagetest.ReadYAML[map[string]any](t, checkout, "config.yaml")
	rating := 5
	if m["ingress"] == true {
		rating += 2
	}
	if _, err := os.Stat(checkout + "/apparmor.txt"); err == nil && m["apparmor"] != false {
		rating++
	}
	same(t, "rating", rating, 8)
	for key := range strings.FieldsSeq("privileged kernel_modules hassio_role host_network host_pid host_uts docker_api full_access") {
		if _, set := m[key]; set {
			t.Errorf("%s can lower the rating", key)
		}
	}
}

// A clone or an archive that does not keep links would turn one into a file that holds its target's name.
func TestProfileIsARegularFile(t *testing.T) {
	info, err := os.Lstat(checkout + "/apparmor.txt")
	rig.Check(t, err)
	same(t, "type of apparmor.txt", info.Mode().Type(), fs.FileMode(0))
}

func TestProfileSurvivesTheSupervisorsRenaming(t *testing.T) {
	content, err := os.ReadFile(checkout + "/apparmor.txt")
	rig.Check(t, err)
	slug, rules := manifest(t).Slug, strings.TrimSpace(regexp.MustCompile(`(?m)^\s*# .*$|^#$`).ReplaceAllString(string(content), ""))
	same(t, "profiles at the margin", regexp.MustCompile(`(?m)^profile [^ ]+`).FindAllString(rules, -1), []string{"profile " + slug})
	same(t, "mentions of the name", strings.Count(rules, slug), 1)
	same(t, "first rule", strings.SplitN(rules, "\n", 2)[0], "abi <abi/3.0>,")
	same(t, "rules that the host cannot read, or that loosen the profile",
		regexp.MustCompile(`\b(include|userns|complain|unconfined|[PpCc]?[Uu]x)\b`).FindAllString(rules, -1), []string(nil))
}

// The store takes every config.* at any depth for an add-on, and one that holds an array ends its scan.
func TestStoreFindsOneAddon(t *testing.T) {
	var found []string
	rig.Check(t, fs.WalkDir(os.DirFS(checkout), ".", func(path string, entry fs.DirEntry, err error) error {
		name := filepath.Base(path)
		// The store passes over dot folders, and the other two are not in a clone.
		if err == nil && entry.IsDir() && path != "." && (name[0] == '.' || name == "node_modules" || path == "dist") {
			return fs.SkipDir
		}
		if strings.HasPrefix(name, "config.") && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			found = append(found, path)
		}
		return err
	}))
	same(t, "manifests", found, []string{"config.yaml"})
	same(t, "repository", imagetest.ReadYAML[struct{ Name, URL string }](t, checkout, "repository.yaml").Name, manifest(t).Name)
}

func TestBuildFileNamesTheImagesBase(t *testing.T) {
	bases := imagetest.BaseImages(t, checkout)
	same(t, "build.yaml", imagetest.ReadYAML[map[string]string](t, checkout, "build.yaml"), map[string]string{"build_from": bases[len(bases)-1]})

	module, err := os.ReadFile(checkout + "/go.mod")
	rig.Check(t, err)
	release := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindSubmatch(module)[1]
	imagetest.Contains(t, strings.Join(bases, " "), fmt.Sprintf("/golang:%s-", release))
}

func TestPicturesHaveTheStoresSizes(t *testing.T) {
	for name, want := range map[string][2]int{"icon.png": {128, 128}, "logo.png": {250, 100}} {
		file, err := os.Open(filepath.Join(checkout, name))
		rig.Check(t, err)
		defer file.Close()
		picture, err := png.DecodeConfig(file)
		rig.Check(t, err)
		same(t, name, [2]int{picture.Width, picture.Height}, want)
	}
}
