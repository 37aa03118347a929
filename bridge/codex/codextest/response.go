package codextest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// Delta is a piece of a message or of reasoning, as it leaves the cloud.
type Delta struct {
	Thread string
	Text   string
	At     time.Time // just before it was written
}

// OnDelta has f called for each delta of later responses, in order and before
// the delta is written. A slow f delays the response.
func (c *Cloud) OnDelta(f func(Delta)) { c.locked(func() { c.onDelta = f }) }

// response is the SSE reply to one model request.
type response struct {
	ctx     context.Context // ends when Codex hangs up
	w       http.ResponseWriter
	cloud   *Cloud
	id      string
	thread  string
	onDelta func(Delta)
	begun   bool
}

func (c *Cloud) respond(w http.ResponseWriter, r *http.Request) {
	request, err := readRequest(r)
	if err != nil {
		http.Error(w, "codextest cannot read the request (is compression off?): "+err.Error(), http.StatusBadRequest)
		return
	}
	account, ok := c.bearer(r)
	request.Account = account.ID
	out := &response{ctx: r.Context(), w: w, cloud: c, id: newID("resp"), thread: request.Thread}
	c.locked(func() { c.requests, out.onDelta = append(c.requests, request), c.onDelta })
	if !ok {
		refuse(w, "token_expired")
		return
	}
	if out.play(request) {
		out.send("response.completed", object{"response": object{
			"id": out.id, "usage": object{"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100},
		}})
	}
}

// play sends steps up to the first tool call, and reports whether the response ends well.
func (r *response) play(request Request) bool {
	if request.compaction {
		r.item(object{"type": "compaction", "encrypted_content": "summary"})
		return true
	}
	p := r.cloud.playFor(request)
	var background bool
	r.cloud.locked(func() { background = p.last.Background })
	if call := followUp(request.Outputs); call != nil && !background {
		return r.item(call)
	}
	for r.ctx.Err() == nil {
		step, ok := r.cloud.next(p)
		if !ok {
			return true
		}
		switch step.Kind {
		case "say":
			r.say(step)
		case "propose":
			step.Text = "<proposed_plan>\n" + step.Text + "\n</proposed_plan>"
			r.say(step)
		case "think":
			r.think(step)
		case "wait":
			r.wait(step.Gate)
		case "fail":
			r.fail(step)
			return false
		case "drop":
			r.begin()
			return false
		default:
			if r.item(step.outputItem()) {
				return true
			}
		}
	}
	return false
}

func (r *response) say(step Step) {
	item := object{"type": "message", "role": "assistant", "id": newID("msg"), "content": []object{}}
	r.send("response.output_item.added", object{"item": item})
	step.aroundGate(r.wait, func(text string) { r.stream(step, text, "response.output_text.delta", object{}) })
	item["content"] = []object{{"type": "output_text", "text": step.Text + step.Rest}}
	r.item(item)
}

func (r *response) think(step Step) {
	summary := []object{}
	item := object{"type": "reasoning", "id": newID("rs"), "summary": summary}
	r.send("response.output_item.added", object{"item": item})
	step.aroundGate(r.wait, func(text string) {
		part := object{"item_id": item["id"], "summary_index": len(summary)}
		r.send("response.reasoning_summary_part.added", part)
		r.stream(step, text, "response.reasoning_summary_text.delta", maps.Clone(part))
		part["text"] = text
		r.send("response.reasoning_summary_text.done", part)
		summary = append(summary, object{"type": "summary_text", "text": text})
	})
	item["summary"] = summary
	r.item(item)
}

// aroundGate sends the step's text, waits at its gate, and sends the rest.
func (s Step) aroundGate(wait, send func(string)) {
	send(s.Text)
	if s.Gate != "" {
		wait(s.Gate)
	}
	if s.Rest != "" {
		send(s.Rest)
	}
}

// stream sends text as deltas of the step's size and pace.
func (r *response) stream(step Step, text, kind string, event object) {
	runes, size := []rune(text), step.Chunk
	if size <= 0 {
		size = len(runes) + 1
	}
	due := time.Now()
	for chunk := range slices.Chunk(runes, size) {
		if !r.sleepUntil(due) {
			return
		}
		due = due.Add(time.Duration(step.PaceMs * float64(time.Millisecond)))
		event["delta"] = string(chunk)
		if r.onDelta != nil {
			r.onDelta(Delta{Thread: r.thread, Text: string(chunk), At: time.Now()})
		}
		r.send(kind, event)
	}
}

// sleepUntil reports whether Codex is still listening when the time has come.
func (r *response) sleepUntil(due time.Time) bool {
	if wait := time.Until(due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-r.ctx.Done():
		}
	}
	return r.ctx.Err() == nil
}

func (r *response) wait(gate string) {
	select {
	case <-r.cloud.gate(gate):
	case <-r.ctx.Done():
	}
}

// item sends a finished item and reports whether it is a tool call.
func (r *response) item(item object) bool {
	call := identify(item)
	r.send("response.output_item.done", object{"item": item})
	return call
}

func (r *response) fail(step Step) {
	if r.begun {
		r.send("response.failed", object{"response": object{"id": r.id, "error": step.Item}})
		return
	}
	r.cloud.reportUsage(r.w.Header())
	reply(r.w, step.Status, object{"error": step.Item})
}

func (r *response) begin() {
	if !r.begun {
		r.begun = true
		r.cloud.reportUsage(r.w.Header())
		r.cloud.reportModelsETag(r.w.Header())
		r.w.Header().Set("Content-Type", "text/event-stream")
		r.send("response.created", object{"response": object{"id": r.id}})
	}
}

// send writes one event. A failed write ends r.ctx, which stops the play.
func (r *response) send(kind string, event object) {
	r.begin()
	event["type"] = kind
	fmt.Fprintf(r.w, "data: %s\n\n", encode(event))
	http.NewResponseController(r.w).Flush()
}
