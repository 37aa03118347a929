package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/skills/market/markettest"
	"codexbridge/bridge/transcript"
)

func TestUnknownMessagesFromCodexAreNeverFatal(t *testing.T) {
	t.Parallel()
	b := rig.New(t, relayed).Start().SignIn()
	b.Cloud.Script("surprise", say("Before, ").Hold("answered", "and after."))
	chat := b.NewChat(nil)
	chat.Ask("warm up")
	codex := b.AwaitProcess("codex-real", "app-server")

	writeFile(t, b.Path("codex", extrasFile), `{"method":"weather/changed","params":{$IDS,"sky":"green"}}
{"method":"weather/cleared"}
{"method":"item/started","params":{$IDS,"item":{"type":"hologram","id":"h1"}}}
{"method":"item/hologram/delta","params":{$IDS,"itemId":"h1","delta":{"depth":3}}}
{"method":"item/completed","params":{$IDS,"item":{"type":"hologram","id":"h1"}}}
{"method":"item/completed","params":{$IDS,"item":{"type":"sonnet","id":"s1","text":{"lines":14},"status":7}}}
{"method":"item/agentMessage/delta","params":{$IDS,"itemId":"never-started","delta":""}}
{"method":"item/completed","params":{"threadId":"elsewhere","turnId":"t","item":{"type":"agentMessage","id":"m","text":"stray"}}}
{"method":"turn/completed","params":"not an object"}
{"method":"turn/started","params":{"threadId":"0198c0de-0000-7000-8000-000000000000","turn":{"id":"unannounced"}}}
{"id":987654,"result":{}}
{"id":9001,"method":"item/teleport/requestApproval","params":{$IDS}}
`)
	turn := chat.Send("surprise")
	var reply message
	rig.Eventually(t, "a reply to the unknown request", func() bool {
		return slices.ContainsFunc(recorded(t, b, sentFile), func(m message) bool {
			reply = m
			return m.Method == "" && string(m.ID) == "9001"
		})
	})
	if reply.Error == nil {
		t.Errorf("the unknown request was not refused: %s", reply.line)
	}
	b.Cloud.Release("answered")

	items := chat.AwaitEnd(turn, "completed")
	equal(t, "answers", items.Of("answer").Texts(), []string{"Before, and after."})
	contains(t, "the plain lines", strings.ToLower(items.Of("other").String()), "hologram")
	awaitCall(t, b, "thread/unarchive") // the end of the turn that nobody listens to
	chat.Ask("and again")
	equal(t, "the same Codex runs", codex.Alive(), true)
}

func TestEveryMessageToCodexFitsItsSchema(t *testing.T) {
	t.Parallel()
	b := rig.New(t, relayed)
	useEveryCall(t, b)

	dir := t.TempDir()
	rig.Spawn(t, []string{"CODEX_HOME=" + dir}, nil, programs.Codex, "app-server", "generate-json-schema", "--experimental", "--out", dir).Result()
	requests, notifications := loadSchema(t, dir, "ClientRequest"), loadSchema(t, dir, "ClientNotification")
	replies := map[string]*jsonschema.Resolved{
		"item/commandExecution/requestApproval": loadSchema(t, dir, "CommandExecutionRequestApprovalResponse"),
		"item/fileChange/requestApproval":       loadSchema(t, dir, "FileChangeRequestApprovalResponse"),
		"item/tool/requestUserInput":            loadSchema(t, dir, "ToolRequestUserInputResponse"),
	}
	misspelt := `{"id":1,"method":"turn/start","params":{"threadId":"t","input":[],"efort":"low"}}`
	if requests.Validate(rig.Decode[any](t, misspelt)) == nil {
		t.Fatal("the schema lets a misspelt parameter pass")
	}

	asked, used := map[string][]string{}, map[string]bool{} // each run of Codex counts its ids from 0
	for _, m := range recorded(t, b, receivedFile) {
		if m.Method != "" && m.ID != nil {
			asked[string(m.ID)] = append(asked[string(m.ID)], m.Method)
		}
	}
	sent := append(recorded(t, b, sentFile), useAttachedCalls(t)...)
	for _, o := range optional {
		if !slices.ContainsFunc(sent, func(m message) bool { return m.Method == o[0] && gjson.Get(m.line, "params."+o[1]).Exists() }) {
			t.Errorf("useEveryCall makes no %s with %s", o[0], o[1])
		}
	}
	for _, m := range sent {
		schema, value, method := requests, m.line, m.Method
		if method == "" {
			method, asked[string(m.ID)] = asked[string(m.ID)][0], asked[string(m.ID)][1:]
			schema, value = replies[method], string(m.Result)
		} else if m.ID == nil {
			schema = notifications
		}
		used[method] = true
		if schema == nil {
			t.Errorf("this test knows no schema for the reply to %q: %s", method, m.line)
		} else if err := schema.Validate(rig.Decode[any](t, value)); err != nil {
			t.Errorf("%s%.500v", m.line, err)
		}
	}
	for _, method := range methodsInSource(t, readFile(t, filepath.Join(dir, "ClientRequest.json"))) {
		if !used[method] {
			t.Errorf("the bridge can send %s, but useEveryCall does not make it", method)
		}
	}
	for method := range replies {
		equal(t, "replied to "+method, used[method], true)
	}
}

// useEveryCall makes the bridge send each kind of message that it has.
func useEveryCall(t *testing.T, b *rig.Bridge) {
	b.Cloud.SetModels(append(slices.Clone(codextest.DefaultModels), codextest.Model{ID: "blue", Efforts: []string{"low"}, Programs: []string{"daybreak_blue"}})...)
	home := httptest.NewServer(http.NotFoundHandler()) // its tools are offered though it does not answer
	t.Cleanup(home.Close)
	b.Flags, b.Env = []string{"--enable-home-tools", "--home-url", home.URL}, []string{"CODEX_BRIDGE_HOME_TOKEN=token"}
	b.Start()
	b.Cloud.SetLogin(codextest.LoginManual)
	b.Post("api/account/login", nil)
	b.Delete("api/account/login")
	b.Cloud.SetLogin(codextest.LoginAutomatic)
	b.SignIn()

	b.Cloud.Script("work", run("touch a"), addFile("b", "b"), say("Done."))
	b.Cloud.Script("hesitate", run("touch c"), addFile("d", "d"))
	chat := b.NewChat(rig.Body{"model": "demo-small", "effort": "medium"})
	chat.AcceptAll(chat.Send("work"))
	turn := chat.Send("hesitate")
	command := chat.AwaitRequest()
	b.Answer(command, ask.Decline)
	chat.AwaitRequest(command)
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")

	b.Stop()
	chat = b.Start().Open(chat.ID)
	for _, mode := range []string{"observe", "auto"} {
		b.Patch(chat.Path, rig.Body{"mode": mode, "model": "", "effort": ""})
		chat.Ask("hello")
	}
	useConversationCalls(t, b, chat)
	useSkillsAndTasks(t, b)
	b.Post("api/account/logout", nil)
	b.Stop()
}

func useConversationCalls(t *testing.T, b *rig.Bridge, chat *rig.Chat) {
	b.Cloud.Script("choose", codextest.Ask("Which?", "This: one", "That: other"), spawn("scout", "look about"))
	b.Patch(chat.Path, rig.Body{"plan": true, "tier": "fast", "daybreak": "on"})
	b.Do(http.MethodPut, "api/settings", rig.Body{"webSearch": false}).OK()
	upload := rig.Decode[transcript.Upload](t, b.Post("api/images", webP).Text)
	turn := chat.Submit(rig.Body{"text": "choose", "images": []string{upload.ID}, "replaces": chat.History().Last("user").Seq})
	reply(b, chat.AwaitRequest(), rig.Body{"choice": "This"}).OK()
	chat.AwaitEnd(turn, "completed")

	b.Patch(chat.Path, rig.Body{"plan": false})
	turn = pursue(b, chat, "persist")
	b.Cloud.Script("harder", say("Harder").Hold("never", ""))
	steer(chat, "harder")
	chat.AwaitText(turn, "answer", "Harder")
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "compact"}), "completed")

	b.Delete(fork(b, chat.ID, "--through", fmt.Sprint(chat.History().Of("end")[0].Seq)).Path)
	awaitCall(t, b, "thread/delete")
}

func useSkillsAndTasks(t *testing.T, b *rig.Bridge) {
	rig.Check(t, markettest.Marketplace("shop", "garden").With(markettest.Files{
		"AGENTS.md": "Be brief.", ".agents/skills/own/SKILL.md": markettest.Skill("own", "Never", ""),
	}).Write(b.Path("workspaces/taught")))
	b.Post("api/marketplaces", rig.Body{"workspace": "taught"})
	b.Post("api/plugins", rig.Body{"marketplace": "shop", "name": "garden"})
	b.CLI("skill", "off", "own", "--workspace", "taught").Result()

	b.Cloud.Script("count the lamps", say(`{"lamps":3}`))
	task := b.CLI("task", "new", "Lamps", "count the lamps", "--workspace", "taught", "--repeat", "none",
		"--schema", `{"type":"object","properties":{"lamps":{"type":"integer"}},"required":["lamps"]}`).Result()
	b.CLI("task", "run", strings.TrimSpace(task), "--wait").Result()

	chat := b.NewChat(rig.Body{"workspace": "taught"})
	b.Cloud.Script("Goal: finish", wait("cut off"))
	b.Cloud.Script("take note of the workspace", codextest.CompleteGoal(), say("Finished."))
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "goal", "text": "finish"}), "completed")
}

// optional are parameters that only some calls have, each of which useEveryCall must make.
var optional = [][2]string{
	{"thread/start", "config.mcp_servers.*.url"}, {"thread/resume", "config.mcp_servers.*.url"}, {"thread/start", "config.skills.config.0.path"},
	{"turn/start", "additionalContext.task"}, {"turn/start", "additionalContext.agents_md_01"}, {"turn/steer", "additionalContext.agents_md_01"},
	{"turn/start", "outputSchema.properties"}, {"skills/extraRoots/set", "extraRoots.0"},
}

func awaitCall(t *testing.T, b *rig.Bridge, method string) {
	t.Helper()
	rig.Eventually(t, "a call of "+method, func() bool {
		return slices.ContainsFunc(recorded(t, b, sentFile), func(m message) bool { return m.Method == method })
	})
}

// loadSchema reads one of Codex's schemas and closes its parameter objects,
// because Codex itself passes over a misspelt parameter in silence.
func loadSchema(t *testing.T, dir, name string) *jsonschema.Resolved {
	t.Helper()
	var schema jsonschema.Schema
	rig.Check(t, json.Unmarshal([]byte(readFile(t, filepath.Join(dir, name+".json"))), &schema))
	for name, definition := range schema.Definitions {
		if (strings.HasSuffix(name, "Params") || name == "AdditionalContextEntry") && definition.Properties != nil && definition.OneOf == nil {
			definition.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		}
	}
	resolved, err := schema.Resolve(nil)
	rig.Check(t, err)
	return resolved
}

// methodsInSource lists the schema's methods that the bridge's code names.
func methodsInSource(t *testing.T, schema string) (methods []string) {
	t.Helper()
	method := regexp.MustCompile(`"(\w+(?:/\w+)+)"`)
	source := os.DirFS(filepath.Join(rig.Checkout(t), "bridge"))
	rig.Check(t, fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		for _, match := range method.FindAllStringSubmatch(string(code), -1) {
			if strings.Contains(schema, match[0]) {
				methods = append(methods, match[1])
			}
		}
		return err
	}))
	if !slices.Contains(methods, "turn/start") {
		t.Fatalf("the search of the source misses turn/start: %q", methods)
	}
	return methods
}
