package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"codexbridge/bridge/transcript"
)

// A printer writes a turn as it happens: answers to out, all else to log. It
// can be given an item again, as after a reconnect, and prints only what is new.
type printer struct {
	out, log io.Writer
	asJSON   bool
	seen     map[int]*progress
	answered bool
}

type progress struct {
	to       io.Writer
	printed  int
	openLine bool
	done     bool
}

func newPrinter(out, log io.Writer, asJSON bool) *printer {
	return &printer{out: inert(out), log: inert(log), asJSON: asJSON, seen: map[int]*progress{}}
}

func (p *printer) item(item transcript.Item) error {
	at := p.seen[item.Seq]
	if at == nil {
		at = p.begin(item)
		p.seen[item.Seq] = at
	}
	if at.done {
		return nil
	}
	if !p.asJSON && item.Status == transcript.Running { // a checklist is replaced while it runs
		for _, step := range item.Steps {
			fmt.Fprintln(p.log, step.Box(), step.Text)
		}
	}
	at.done = item.Status != transcript.Running
	if p.asJSON && at.done {
		return json.NewEncoder(p.out).Encode(item)
	}
	// Output is shown once it is whole, since Codex leaves its start out of the stream.
	if item.Kind == transcript.Command && at.done {
		at.to = p.log
		if item.FullSize > 0 {
			fmt.Fprintf(p.log, "[the end of %d bytes]\n", item.FullSize)
		}
	}
	err := at.write(item.Text[min(at.printed, len(item.Text)):])
	if at.done && at.openLine && err == nil {
		err = at.write("\n")
	}
	if (item.Kind == transcript.Image || item.Kind == transcript.Tool) && !p.asJSON {
		for _, id := range item.Images {
			fmt.Fprintf(p.log, "[%s: %s; save it with `codex-bridge chat image`]\n", map[bool]string{false: "image", true: "PDF"}[strings.HasSuffix(id, ".pdf")], id)
		}
	}
	if at.done && !p.asJSON && (item.Kind == transcript.Command || item.Kind == transcript.Patch || item.Kind == transcript.Tool) && item.Result() != string(transcript.Completed) {
		fmt.Fprintf(p.log, "[%s]\n", item.Result())
	}
	return err
}

func (p *printer) begin(item transcript.Item) *progress {
	switch {
	case p.asJSON:
	case item.Agent == "" && (item.Kind == transcript.Answer || item.Kind == transcript.Plan):
		if p.answered {
			fmt.Fprintln(p.out)
		}
		p.answered = true
		return &progress{to: p.out}
	case item.Kind == transcript.Answer || item.Kind == transcript.Reasoning || item.Kind == transcript.Notice:
		return &progress{to: p.log}
	case item.Kind == transcript.Command:
		fmt.Fprintln(p.log, "$", item.Title)
	case item.Kind == transcript.Tool:
		fmt.Fprintf(p.log, "[%s: %s]\n", item.Server, item.Title)
	case item.Title != "":
		fmt.Fprintf(p.log, "[%s: %s]\n", item.Kind, item.Title)
	}
	return &progress{}
}

func (p *printer) delta(delta transcript.Delta) error {
	if at := p.seen[delta.Seq]; at != nil {
		return at.write(delta.Text)
	}
	return nil
}

func (at *progress) write(text string) error {
	if at.to == nil || text == "" {
		return nil
	}
	at.printed, at.openLine = at.printed+len(text), !strings.HasSuffix(text, "\n")
	_, err := io.WriteString(at.to, text)
	return err
}
