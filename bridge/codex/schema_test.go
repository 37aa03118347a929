package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A protocol is the definitions of Codex's own schema, by name.
type protocol map[string]gjson.Result

func pinnedProtocol(t *testing.T) protocol {
	binary, err := first("../../addon/codex/node_modules/@openai", npmBinary)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	generate := exec.Command(binary, "app-server", "generate-json-schema", "--experimental", "--out", dir)
	generate.Env = []string{"CODEX_HOME=" + dir}
	output, err := generate.CombinedOutput()
	text, unread := os.ReadFile(filepath.Join(dir, "codex_app_server_protocol.schemas.json"))
	if err = cmp.Or(err, unread); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	p := protocol(gjson.GetBytes(text, "definitions").Map())
	for name, definition := range p["v2"].ForEach {
		p[name.Str] = definition
	}
	return p
}

// forms returns the schemas and all of their alternatives.
func (p protocol) forms(schemas ...gjson.Result) (forms []gjson.Result) {
	for _, schema := range schemas {
		forms = append(forms, schema)
		for key, value := range schema.ForEach {
			if key.Str == "$ref" {
				forms = append(forms, p.forms(p[filepath.Base(value.Str)])...)
			} else if strings.HasSuffix(key.Str, "Of") {
				forms = append(forms, p.forms(value.Array()...)...)
			}
		}
	}
	return forms
}

func (p protocol) property(name string, schemas ...gjson.Result) (found []gjson.Result) {
	for _, form := range p.forms(schemas...) {
		for key, value := range form.Get("properties").ForEach {
			if strings.EqualFold(key.Str, name) {
				found = append(found, value)
			}
		}
	}
	return found
}

// values returns the words that a property can hold.
func (p protocol) values(name string, schemas ...gjson.Result) (words []string) {
	for _, form := range p.forms(p.property(name, schemas...)...) {
		for _, word := range form.Get("enum").Array() {
			words = append(words, word.Str)
		}
	}
	return words
}

var jsonTypes = map[reflect.Kind][]string{
	reflect.String: {"string"}, reflect.Bool: {"boolean"}, reflect.Int: {"integer"}, reflect.Int64: {"integer"},
	reflect.Float64: {"integer", "number"}, reflect.Slice: {"array"}, reflect.Struct: {"object"},
}

// misfits returns the fields of a type that none of the schemas would ever fill.
func (p protocol) misfits(path string, of reflect.Type, schemas ...gjson.Result) (misfits []string) {
	if of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	forms := p.forms(schemas...)
	switch {
	case len(forms) > 0 && (of == reflect.TypeFor[json.RawMessage]() || of.Name() == "Failure" || of.Name() == "Step"): // not read field by field
	case !slices.ContainsFunc(forms, func(form gjson.Result) bool {
		return slices.ContainsFunc(form.Get("type").Array(), func(name gjson.Result) bool { return slices.Contains(jsonTypes[of.Kind()], name.Str) })
	}):
		return []string{path}
	case of.Kind() == reflect.Slice:
		for i, form := range forms {
			forms[i] = form.Get("items")
		}
		return p.misfits(path, of.Elem(), forms...)
	case of.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(of) {
			if name := cmp.Or(field.Tag.Get("json"), field.Name); field.IsExported() && !field.Anonymous && name != "-" {
				misfits = append(misfits, p.misfits(path+"."+name, field.Type, p.property(name, schemas...)...)...)
			}
		}
	}
	return misfits
}

// A field or a word that Codex has renamed would be left empty, or never match, in silence.
func TestWhatIsReadIsInCodexsSchema(t *testing.T) {
	p := pinnedProtocol(t)
	var params []gjson.Result
	heard := []string{
		TurnStarted, TurnCompleted, ItemStarted, ItemCompleted, AnswerDelta, PlanDelta, ChecklistUpdated, TokensUsed, GoalUpdated, GoalCleared,
		UserInput, SummaryDelta, SummaryPart, OutputDelta, Errored, Warned, ReviewerWarned, Rerouted, CommandApproval, PatchApproval,
		LoginCompleted, AccountUpdated, LimitsUpdated, ModelListChanged, StatusChanged, NameChanged, RequestResolved, Elicitation, PermissionApproval,
	}
	messages := append(p["ServerNotification"].Get("oneOf").Array(), p["ServerRequest"].Get("oneOf").Array()...)
	for _, message := range messages {
		if slices.Contains(heard, message.Get("properties.method.enum.0").Str) {
			params = append(params, message.Get("properties.params"))
		}
	}
	misspelt := reflect.TypeFor[struct{ ThreadsID, WillRetry string }]()
	if got := p.misfits("", misspelt, params...); len(got) != 2 {
		t.Fatalf("of a wrong name and a wrong type, the check finds %q", got)
	}

	misfits := p.misfits("News", reflect.TypeFor[News](), params...)
	for definition, read := range map[string]any{
		"ThreadItem": Item{}, "ThreadListItem": Item{}, "Thread": Thread{}, "ThreadResumeResponse": Subscription{}, "ThreadTurnsListResponse": page[PastTurn]{},
		"ModelListResponse": page[Model]{}, "ProjectListResponse": page[Project]{}, "PluginSummary": Plugin{}, "LoginAccountResponse": Login{},
	} {
		misfits = append(misfits, p.misfits(definition, reflect.TypeOf(read), p[definition])...)
	}
	if len(misfits) > 0 {
		t.Errorf("Codex sends no such fields, or not of these types: %q", misfits)
	}

	item := p["ThreadItem"]
	for _, c := range [][2][]string{
		{p.values("method", messages...), slices.Concat(heard, unheard, unheardShared)},
		{p.values("type", item), worded},
		{p.values("type", p["ThreadListItem"]), p.values("type", item)}, // past turns are read as live ones are
		{p.values("kind", item), {AgentStarted, AgentMessaged}},
		{p.values("tool", item), slices.Collect(maps.Keys(callNews))},
		{p.values("kind", params...), {RunCommand, WriteStdin}},
		{p.values("status", p["ThreadGoal"]), {GoalActive, GoalPaused, GoalComplete, "budgetLimited", "blocked"}},
		{p.values("status", p["Turn"]), {"inProgress", "completed", "interrupted"}},
		{p.values("codexErrorInfo", p["TurnError"]), {"unauthorized", "usageLimitExceeded", "contextWindowExceeded", "modelNotFound"}},
	} {
		for _, word := range c[1] {
			if !slices.Contains(c[0], word) {
				t.Errorf("Codex never says %q, only %q", word, c[0])
			}
		}
	}
}
