// Package codextest stands in for OpenAI's cloud, so that the real Codex can
// sign in and hold conversations with no account and no internet. It listens on
// loopback over TLS; give its URL and CAFile to `codex-bridge serve` as
// --cloud-url and --cloud-ca.
//
// # Scripts
//
//	cloud.Script("list the files",
//		codextest.Think("A listing will do."),
//		codextest.Run("ls"),
//		codextest.Say("Here they ").Hold("midway", "are."),
//	)
//
// A turn plays the script whose prompt its user message contains. The longest
// prompt wins, so the empty one replaces [DefaultAnswer]. A tool call ends a
// model response and the next request carries on from there. Each turn of each
// thread has its own place in the script, so chats may run it side by side and
// repeat it. Like a real model, the cloud waits for a slow command to finish.
//
// A new cloud approves device logins at once as [DefaultAccount], offers
// [DefaultModels], and reports a 5-hour window at 12% and a weekly one at 34%.
//
// # Control over HTTP
//
// [Cloud.Control] offers the same to other languages; `demo cloud` serves it.
// Bodies are JSON. A POST answers 204, or 400 with the cause in plain text.
//
//	POST /script         {"prompt": "hi", "steps": [Step, ...]}
//	POST /release        {"gate": "midway"}
//	POST /account        {"id": "other", "email": "other@example.com", "plan": "pro"}
//	POST /login          {"mode": "automatic" | "manual" | "disabled"}
//	POST /login/approve  {}
//	POST /expire         {"refuseRefresh": true}
//	POST /usage          {"windows": [{"minutes": 300, "usedPercent": 40, "resetsAt": RFC3339}]}
//	POST /models         {"models": [{"id", "name", "description", "efforts": ["low"], "codeMode": true}]}
//	GET  /requests       [{"thread", "turn", "account", "model", "effort", "prompt", "outputs", "body"}]
//	GET  /counts         {"logins", "refreshes", "revocations"}
//
// A Step is one of:
//
//	{"kind": "say", "text": "Hello ", "chunk": 6, "paceMs": 10, "gate": "midway", "rest": "world"}
//	{"kind": "think", "text": "..."}          with the same options as say
//	{"kind": "wait", "gate": "later"}
//	{"kind": "run", "text": "make", "codeMode": true, "escalate": "the reason", "background": true}
//	{"kind": "patch", "text": "*** Add File: a.txt\n+one", "codeMode": true}
//	{"kind": "item", "item": {"type": "web_search_call", ...}}
//	{"kind": "fail", "status": 429, "item": {"type": "usage_limit_reached", "resets_at": 1800000000}}
//	{"kind": "drop"}
//	{"kind": "search", "text": "the query", "codeMode": true}
//	{"kind": "call", "text": "server.tool", "item": {its arguments}, "codeMode": true}
//	{"kind": "draw", "text": "a sunset"}
//	{"kind": "propose", "text": "# Plan"}     in Plan mode
//	{"kind": "checklist", "text": "[x] Done\n[>] Under way\n[ ] To do"}
//	{"kind": "ask", "text": "Which?", "options": ["Red: warm", "Blue"]}     in Plan mode
//	{"kind": "askAsync", "text": "Which?", "options": ["Red", "Blue"]}
//	{"kind": "spawn", "agent": "scout", "text": "its task, which selects a script"}
//	{"kind": "followUp", "agent": "scout", "text": "its next task"}
//	{"kind": "createGoal", "text": "be tidy"}     each of its turns has the prompt "Goal: be tidy"
//	{"kind": "completeGoal"}
package codextest
