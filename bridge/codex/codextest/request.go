package codextest

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Request is one request that Codex made of the model.
type Request struct {
	Thread  string          `json:"thread"`
	Turn    string          `json:"turn"`
	Account string          `json:"account"` // the token's Account.ID; empty without a known token
	Model   string          `json:"model"`
	Effort  string          `json:"effort"`
	Prompt  string          `json:"prompt"`  // the latest user message or sub-agent's task, or "Goal: OBJECTIVE"
	Outputs []string        `json:"outputs"` // what tools have returned since, in order
	Body    json.RawMessage `json:"body"`    // all of it, the thread's history included

	compaction bool
}

// Requests returns the model requests so far, oldest first, refused ones included.
func (c *Cloud) Requests() []Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]Request{}, c.requests...)
}

// LastRequest returns the newest request whose user message contains prompt.
func (c *Cloud) LastRequest(prompt string) (Request, bool) {
	for _, request := range slices.Backward(c.Requests()) {
		if strings.Contains(request.Prompt, prompt) {
			return request, true
		}
	}
	return Request{}, false
}

// content is text that Codex sends either as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct {
		Text string
		Task string `json:"encrypted_content"` // a sub-agent's, as its parent gave it
	}
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text + part.Task)
	}
	return nil
}

// Codex's words around a goal or a task are left out of the prompt, or they would select scripts too.
const goalFrame = `<codex_internal_context source="goal">`

var taskFrame = regexp.MustCompile(`(?s)\AMessage Type: NEW_TASK\n.*?Payload:\n`)

func readRequest(r *http.Request) (Request, error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	type reasoning struct{ Effort string }
	var body struct {
		Model     string
		Reasoning reasoning
		Metadata  struct {
			Thread string `json:"thread_id"`
			Turn   string `json:"turn_id"`
		} `json:"client_metadata"`
		Input []struct {
			Type, Role, Name string
			Content, Output  content
			Reasoning        reasoning
		}
	}
	if err := json.Unmarshal(raw, &body); err != nil {
		return Request{}, err
	}
	request := Request{Thread: body.Metadata.Thread, Turn: body.Metadata.Turn, Model: body.Model, Effort: body.Reasoning.Effort, Body: raw}
	var objective content
	for _, item := range body.Input {
		switch {
		case item.Role == "user", item.Type == "agent_message" && taskFrame.MatchString(string(item.Content)):
			request.Prompt, request.Outputs = taskFrame.ReplaceAllString(string(item.Content), ""), []string{}
		case item.Name == "goal_objective":
			objective = item.Output
		case strings.HasSuffix(item.Type, "_output"):
			request.Outputs = append(request.Outputs, string(item.Output))
		case item.Type == "configuration_update" && item.Reasoning.Effort != "":
			request.Effort = item.Reasoning.Effort
		}
		request.compaction = item.Type == "compaction_trigger"
	}
	if strings.HasPrefix(request.Prompt, goalFrame) {
		request.Prompt = "Goal: " + string(objective)
	}
	return request, nil
}
