package claude

import "github.com/tidwall/gjson"

// registerHook asks Claude Code for a hook_callback request before each tool call, whether or not the call needs permission.
func (x *exchange) registerHook() {
	hooks := object{"PreToolUse": []object{{"hookCallbackIds": []string{"before-write"}}}}
	x.send(object{"type": "control_request", "request_id": "initialize", "request": object{"subtype": "initialize", "hooks": hooks}})
}

// runHook handles a hook_callback request. Its response makes no decision about the call.
func (x *exchange) runHook(request gjson.Result) object {
	input := request.Get("input")
	if c := newCall(x.Dir, request.Get("tool_use_id").Str, input.Get("tool_name").Str, input.Get("tool_input")); c.writes() {
		x.BeforeWrite(c.id, c.path())
	}
	return object{"subtype": "success", "response": object{}}
}
