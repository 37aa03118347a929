package browser

import (
	"context"
	"time"
)

// reaction is how long a page's scripts are given to begin what an action sets off.
const reaction = 30 * time.Millisecond

// click presses the mouse on an element, as a person would: so not on one that is hidden or covered.
func (s *session) click(ctx context.Context, element string, confirm bool) (name string, place finding, err error) {
	at, err := s.script(ctx, request{Action: "aim", Element: element})
	if err != nil {
		return "", at, err
	}
	s.page.with(func() { s.page.confirm = confirm })
	defer s.page.with(func() { s.page.confirm = false })
	err = s.input(ctx, "Input.dispatchMouseEvent",
		object{"type": "mouseMoved", "x": at.X, "y": at.Y},
		object{"type": "mousePressed", "x": at.X, "y": at.Y, "button": "left", "clickCount": 1},
		object{"type": "mouseReleased", "x": at.X, "y": at.Y, "button": "left", "clickCount": 1})
	place, err = s.react(ctx, err)
	return at.Name, place, err
}

// follow stands in for click in Plan: it loads a link's address, and so sets off none of the page's handlers.
func (s *session) follow(ctx context.Context, element string) (name string, place finding, err error) {
	link, err := s.script(ctx, request{Action: "follow", Element: element})
	if err != nil || link.Done {
		place, err = s.react(ctx, err)
	} else if link.Address, err = webAddress(link.Address); err == nil {
		place, err = s.navigate(ctx, link.Address)
	}
	return link.Name, place, err
}

func (s *session) write(ctx context.Context, element, text string, keep, submit bool) (name string, place finding, err error) {
	// This leaves all of the field selected, or has set one such as a date, which takes no text.
	field, err := s.script(ctx, request{Action: "focus", Element: element, Text: text})
	if err == nil && !field.Done {
		switch {
		case keep:
			err = s.press(ctx, "ArrowRight", 39, "")
		case text == "":
			err = s.press(ctx, "Delete", 46, "")
		}
		if err == nil && text != "" {
			err = s.call(ctx, "Input.insertText", object{"text": text}, nil)
		}
	}
	if err == nil && submit {
		err = s.press(ctx, "Enter", 13, "\r")
	}
	place, err = s.react(ctx, err)
	return field.Name, place, err
}

func (s *session) choose(ctx context.Context, element string, options []string) (name string, place finding, err error) {
	list, err := s.script(ctx, request{Action: "select", Element: element, Options: options})
	place, err = s.react(ctx, err)
	return list.Name, place, err
}

func (s *session) press(ctx context.Context, key string, code int, text string) error {
	return s.input(ctx, "Input.dispatchKeyEvent",
		object{"type": "keyDown", "key": key, "code": key, "windowsVirtualKeyCode": code, "text": text},
		object{"type": "keyUp", "key": key, "code": key, "windowsVirtualKeyCode": code})
}

// input waits only for the last event. Chromium keeps their order, and would answer a lone move only at the next frame.
func (s *session) input(ctx context.Context, method string, events ...object) error {
	last := len(events) - 1
	for _, event := range events[:last] {
		s.send(method, event, nil)
	}
	return s.call(ctx, method, events[last], nil)
}

// react waits for what an action has set off, unless that has failed.
func (s *session) react(ctx context.Context, err error) (finding, error) {
	if err == nil {
		err = s.pause(ctx, reaction, nil)
	}
	if err != nil {
		return finding{}, err
	}
	return s.arrive(ctx)
}
