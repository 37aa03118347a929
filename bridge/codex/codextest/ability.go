package codextest

import (
	"fmt"
	"strings"
)

// SearchResult is what a Search in code mode finds.
const SearchResult = "A scripted search result."

// Search searches the web.
func Search(query string) Step { return Step{Kind: "search", Text: query} }

// Draw has an image generated, which is always Picture.
func Draw(prompt string) Step { return Step{Kind: "draw", Text: prompt} }

// Propose streams a plan. Only in Plan mode does Codex tell it from a message.
func Propose(plan string) Step { return Step{Kind: "propose", Text: plan} }

// Checklist sets the checklist. A line begins with "[x] " if it is done, "[>] "
// if it is under way, and otherwise "[ ] ".
func Checklist(lines ...string) Step { return Step{Kind: "checklist", Text: strings.Join(lines, "\n")} }

// Ask puts the question "choice" and waits. Codex allows that only in Plan mode, and with options.
func Ask(question string, options ...string) Step {
	return Step{Kind: "ask", Text: question, Options: options}
}

// AskAsync puts a question and goes on.
func AskAsync(question string, options ...string) Step {
	return Step{Kind: "askAsync", Text: question, Options: options}
}

// Spawn starts a sub-agent, whose task selects a script as a prompt does.
func Spawn(agent, task string) Step { return Step{Kind: "spawn", Agent: agent, Text: task} }

// FollowUp gives a sub-agent another task.
func FollowUp(agent, task string) Step { return Step{Kind: "followUp", Agent: agent, Text: task} }

// CreateGoal has the model set itself a goal, with no budget. Each turn of a
// goal plays, from its start, the script that "Goal: OBJECTIVE" selects.
func CreateGoal(objective string) Step { return Step{Kind: "createGoal", Text: objective} }

// CompleteGoal declares the goal reached.
func CompleteGoal() Step { return Step{Kind: "completeGoal"} }

// Call calls a tool behind the bridge's door, named as "server.tool", with arguments in JSON.
func Call(tool, arguments string) Step {
	return Step{Kind: "call", Text: tool, Item: []byte(arguments)}
}

// abilities turn the steps above into what the model would send.
var abilities = map[string]func(Step) object{
	"search": func(s Step) object {
		if s.CodeMode {
			return customCall("exec", fmt.Sprintf("text(await tools.web__run({search_query: [%s]}))", encode(object{"q": s.Text})))
		}
		return object{"type": "web_search_call", "status": "completed", "action": object{"type": "search", "query": s.Text}}
	},
	"call": func(s Step) object {
		server, tool, _ := strings.Cut(s.Text, ".")
		name := "mcp__" + strings.ReplaceAll(server, "-", "_")
		if tool = strings.ReplaceAll(tool, "-", "_"); s.CodeMode {
			return customCall("exec", fmt.Sprintf("text(await tools.%s__%s(%s))", name, tool, s.Item))
		}
		return object{"type": "function_call", "namespace": name, "name": tool, "arguments": string(s.Item)}
	},
	"draw": func(s Step) object { return functionCall("image_gen.imagegen", object{"prompt": s.Text}) },
	"checklist": func(s Step) object {
		plan := []object{}
		for line := range strings.SplitSeq(s.Text, "\n") {
			box, text, _ := strings.Cut(line, "] ")
			plan = append(plan, object{"step": text, "status": map[string]string{"[x": "completed", "[>": "in_progress", "[ ": "pending"}[box]})
		}
		return functionCall("update_plan", object{"plan": plan})
	},
	"ask": func(s Step) object {
		options := []object{}
		for _, option := range s.Options {
			label, description, _ := strings.Cut(option, ": ")
			options = append(options, object{"label": label, "description": description})
		}
		return functionCall("message_user.request_user_input", object{"questions": []object{{"id": "choice", "header": "Choice", "question": s.Text, "options": options}}})
	},
	"askAsync": func(s Step) object {
		return functionCall("request_user_input_async", object{"questions": []object{{"title": s.Text, "options": s.Options}}})
	},
	"spawn": func(s Step) object {
		return functionCall("collaboration.spawn_agent", object{"task_name": s.Agent, "message": s.Text})
	},
	"followUp": func(s Step) object {
		return functionCall("collaboration.followup_task", object{"target": s.Agent, "message": s.Text})
	},
	"createGoal":   func(s Step) object { return functionCall("goals.create_goal", object{"objective": s.Text}) },
	"completeGoal": func(Step) object { return functionCall("goals.update_goal", object{"status": "complete"}) },
}
