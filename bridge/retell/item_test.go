package retell

import (
	"encoding/json"
	"fmt"
	"testing"

	"codexbridge/bridge/codex"
)

// The items are as Codex's schema has them, nulls included.
func TestEveryKindOfStepIsRetold(t *testing.T) {
	for _, c := range []struct {
		step, want string
		images     int
	}{
		{`"userMessage","clientId":null,"content":[{"type":"text","text":"Hi"},{"type":"image","url":"data:image/png;base64,AAAA"},{"type":"image","fileId":"f"},{"type":"skill","name":"s","path":"/s"}]`, "user completed ||Hi\n\n[image]", 1},
		{`"hookPrompt","fragments":[{"hookRunId":"h","text":"Run the tests."}]`, "other completed |Hook prompt|Run the tests.", 0},
		{`"agentMessage","text":"Done.","questions":null,"moderation":null`, "answer completed ||Done.", 0},
		{`"functionCallOutput","name":"note","namespace":null,"output":"plain"`, "tool completed Codex|note|plain", 0},
		{`"functionCallOutput","name":"note","output":[{"type":"input_text","text":"parts"},{"type":"input_image","image_url":"data:image/png;base64,AAAA"}]`, "tool completed Codex|note|parts", 1},
		{`"reasoning","summary":["a","b"],"content":["raw"]`, "reasoning completed ||a\n\nb", 0},
		{`"commandExecution","command":"/bin/zsh -lc ls","aggregatedOutput":null,"exitCode":null,"status":"declined"`, "command declined |ls|", 0},
		{`"mcpToolCall","server":"s","tool":"t","arguments":{},"status":"failed","result":null,"error":{"message":"No."}`, "tool failed s|t|No.", 0},
		{`"mcpToolCall","server":"s","tool":"t","status":"completed","result":{"content":[{"type":"text","text":"Yes."}]},"error":null`, "tool completed s|t|Yes.", 0},
		{`"dynamicToolCall","namespace":"app","tool":"open","status":"completed","contentItems":[{"type":"inputText","text":"Opened."},{"type":"inputImage","imageUrl":"data:image/png;base64,AAAA"}]`, "tool completed app|open|Opened.", 1},
		{`"collabAgentToolCall","tool":"sendInput","status":"completed","receiverThreadIds":["0198-3f2a"]`, "agent completed |Sub-agent 3f2a was sent a message|", 0},
		{`"collabAgentToolCall","tool":"wait","status":"interrupted","receiverThreadIds":["0198-3f2a"]`, "agent stopped |Working with sub-agents|", 0},
		{`"subAgentActivity","agentPath":"/root/scout","agentThreadId":"t","kind":"completed"`, "agent completed |Sub-agent scout finished|", 0},
		{`"webSearch","query":"","action":{"type":"openPage","url":"https://example.com"}`, "search completed |https://example.com|", 0},
		{`"imageView","path":"/work/a.png"`, "other completed |Looked at an image|a.png", 0},
		{`"imageGeneration","status":"completed","result":"AAAA","revisedPrompt":"A cat","failure":null`, "image completed ||A cat", 1},
		{`"imageGeneration","status":"failed","result":"","failure":{"type":"usageLimitExceeded","limitId":"i"}`, "notice failed ||No image was made: the account's allowance for images is used up.", 0},
		{`"exitedReviewMode","review":"Two faults."`, "other completed |Ended a review|Two faults.", 0},
		{`"sleep","durationMs":5`, "other completed |Sleep|", 0},
	} {
		var step codex.Step
		if err := json.Unmarshal([]byte(`{"id":"i","type":`+c.step+`}`), &step); err != nil {
			t.Fatal(err)
		}
		item, images := Step(&step, "/work")
		if got := fmt.Sprintf("%s %s %s|%s|%s", item.Kind, item.Status, item.Server, item.Title, item.Text); got != c.want || len(images) != c.images {
			t.Errorf("%s\nis %q with %d images, want %q with %d", c.step, got, len(images), c.want, c.images)
		}
	}
}
