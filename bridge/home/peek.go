package home

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
)

// The tools here can show what no redaction covers.

var errHiddenNamed = errors.New("this names something that the user has hidden from Codex; leave it out")

type templateQuery struct {
	Template string `json:"template"`
}

func (v *view) renderTemplate(ctx context.Context, call *tools.Call, in templateQuery) (tools.Result, error) {
	if v.maskIDs(in.Template) != in.Template {
		return tools.Result{}, errHiddenNamed
	}
	if len(v.rules.Hidden) > 0 {
		if _, err := approve(ctx, call, ask.Request{
			Title: "Render a template", Tool: "render_template", Arguments: in.Template,
			Notes: []string{"A template can read every entity, also those that you have hidden. Check what this one reads."},
		}); err != nil {
			return tools.Result{}, err
		}
	}
	v.coordinates = v.coordinates.forSource(in.Template)
	text, err := v.Core.Fetch(ctx, http.MethodPost, "/template", hass.Args{"template": v.coordinates.roundTemplateInputs(in.Template)})
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = "Rendered a template"
	if len(text) == 0 {
		return say("(The result is empty.)")
	}
	return tools.Result{Text: clip(v.conceal(string(text)), maxPage)}, nil
}

// riskSecrets asks before an automation or script that the editor's file does not have is read. Core
// hands !secret over resolved and unmarked, but its editor refuses the tag, so only what that serves is free of it.
func (v *view) riskSecrets(ctx context.Context, call *tools.Call, e *entity) error {
	if v.rules.unasked(packages) {
		return nil
	}
	_, err := approve(ctx, call, ask.Request{
		Title: "Read the configuration of " + prose.OneLine(e.Name), Tool: "get_config", Arguments: "entity_id: " + e.ID,
		Notes: []string{"Home Assistant's editor cannot open it, so it may use !secret. Those values would go to OpenAI, unless they look like passwords or tokens."},
	})
	return err
}

type oneEntity struct {
	EntityID string `json:"entity_id"`
}

func (v *view) snapshot(ctx context.Context, call *tools.Call, in oneEntity) (tools.Result, error) {
	camera, err := v.entity(in.EntityID, "camera")
	if err != nil {
		return tools.Result{}, err
	}
	picture, err := v.Core.Snapshot(ctx, camera.ID, "width=1280&height=720")
	if err != nil {
		return tools.Result{}, fmt.Errorf("%s, which is %s, gave no picture: %w", camera.ID, camera.State, err)
	} else if tools.ImageType(picture) == "" {
		return tools.Result{}, fmt.Errorf("%s gave something that is not a photograph", camera.ID)
	}
	call.Summary = "Took a snapshot from " + prose.OneLine(camera.Name)
	return tools.Result{Text: fmt.Sprintf("%s at %s.", camera, v.clock(v.now())), Files: [][]byte{picture}}, nil
}

// approve shows a card that takes only yes or no, and returns who said yes.
func approve(ctx context.Context, call *tools.Call, card ask.Request) (user string, _ error) {
	card.Kind, card.Offers = ask.Tool, []ask.Decision{ask.Accept, ask.Decline}
	answer, err := call.Ask(ctx, card)
	if err == nil && answer.Decision != ask.Accept {
		err = tools.ErrDeclined
	}
	return answer.User, err
}
