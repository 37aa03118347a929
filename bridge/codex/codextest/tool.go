package codextest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// longestYieldMs is the longest that Codex waits for a command before it reports back.
const longestYieldMs = 30000

// outputItem turns a step that is not streamed into what the model would send.
func (s Step) outputItem() object {
	switch s.Kind {
	case "run":
		arguments := object{"cmd": s.Text, "yield_time_ms": longestYieldMs}
		if s.Background {
			arguments["yield_time_ms"] = 250
		}
		if s.Escalate != "" {
			arguments["sandbox_permissions"], arguments["justification"] = "require_escalated", s.Escalate
		}
		if !s.CodeMode {
			return functionCall("exec_command", arguments)
		}
		return customCall("exec", fmt.Sprintf(commandScript, encode(arguments), !s.Background))
	case "patch":
		patch := "*** Begin Patch\n" + s.Text + "\n*** End Patch"
		if !s.CodeMode {
			return customCall("apply_patch", patch)
		}
		return customCall("exec", fmt.Sprintf("text(await tools.apply_patch(%s))", encode(patch)))
	}
	if ability := abilities[s.Kind]; ability != nil {
		return ability(s)
	}
	var item object
	json.Unmarshal(s.Item, &item) // Script has checked it
	return item
}

const commandScript = `let result = await tools.exec_command(%s);
text(result);
while (%t && result.session_id) {
  result = await tools.write_stdin({session_id: result.session_id});
  text(result);
}`

// functionCall takes a tool's name, after its namespace and a dot if it has one.
func functionCall(tool string, arguments object) object {
	call := object{"type": "function_call", "name": tool, "arguments": string(encode(arguments))}
	if namespace, name, found := strings.Cut(tool, "."); found {
		call["namespace"], call["name"] = namespace, name
	}
	return call
}

func customCall(name, input string) object {
	return object{"type": "custom_tool_call", "name": name, "input": input}
}

// identify gives an item the unique ids that it lacks, and reports whether it
// is a call that Codex will answer in a further request.
func identify(item object) (call bool) {
	if item["id"] == nil {
		item["id"] = newID("item")
	}
	call = item["type"] == "function_call" || item["type"] == "custom_tool_call"
	if call && item["call_id"] == nil {
		item["call_id"] = newID("call")
	}
	return call
}

func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()) }

var (
	runningCommand = regexp.MustCompile(`\A(?:.*\n){0,2}Process running with session ID (\d+)`)
	runningScript  = regexp.MustCompile(`\AScript running with cell ID (\S+)`)
)

// followUp returns the call that goes on waiting for a tool which has reported
// that it is still running, or nil.
func followUp(outputs []string) object {
	if len(outputs) == 0 {
		return nil
	}
	last := outputs[len(outputs)-1]
	if match := runningCommand.FindStringSubmatch(last); match != nil {
		return functionCall("write_stdin", object{"session_id": json.Number(match[1]), "yield_time_ms": longestYieldMs})
	}
	if match := runningScript.FindStringSubmatch(last); match != nil {
		return functionCall("wait", object{"cell_id": match[1]})
	}
	return nil
}
