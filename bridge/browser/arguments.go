package browser

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits on arguments, in characters.
const (
	maxSelector = 512
	maxTyped    = 8192
	usualRead   = 16_384
	maxRead     = 32_768
	maxOffset   = 4_000_000
)

// Times, in seconds.
const (
	usualLoad   = 15
	usualAction = 10
	longest     = 30
	longestWait = 10
)

// Arguments check what a schema cannot, before the browser is troubled, and return the action's time.
type arguments interface {
	check() (time.Duration, error)
}

type loadArguments struct {
	URL     string  `json:"url" jsonschema:"a public http or https address"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds; 15 by default, 30 at most"`
}

func (in loadArguments) check() (time.Duration, error) {
	_, err := webAddress(in.URL)
	return seconds("timeout", in.Timeout, usualLoad, longest, err)
}

type inspectArguments struct {
	Element string `json:"element,omitempty" jsonschema:"a reference or a CSS selector; without one, the whole page"`
	Limit   int    `json:"limit,omitempty" jsonschema:"characters; 16384 by default, 32768 at most"`
	Offset  int    `json:"offset,omitempty" jsonschema:"characters to pass over, to read on in a long page"`
}

func (in inspectArguments) check() (time.Duration, error) {
	return usualAction * time.Second, cmp.Or(
		short("element", in.Element, maxSelector), within("limit", float64(in.Limit), maxRead), within("offset", float64(in.Offset), maxOffset))
}

// Target is the element that an action is on.
type Target struct {
	Element string  `json:"element" jsonschema:"a reference from inspect, such as e12, or a CSS selector"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds; 10 by default, 30 at most"`
}

func (in Target) check() (time.Duration, error) {
	if strings.TrimSpace(in.Element) == "" {
		return 0, errors.New("element is empty; give a reference from inspect, or a CSS selector")
	}
	return seconds("timeout", in.Timeout, usualAction, longest, short("element", in.Element, maxSelector))
}

type clickArguments struct {
	Target
	Confirm bool `json:"confirm,omitempty" jsonschema:"answer OK if the page asks for confirmation; otherwise that is cancelled"`
}

type typeArguments struct {
	Target
	Text   string `json:"text" jsonschema:"8192 characters at most; a date is YYYY-MM-DD and a time HH:MM"`
	Append bool   `json:"append,omitempty" jsonschema:"keep what the field holds; otherwise it is cleared first"`
	Submit bool   `json:"submit,omitempty" jsonschema:"press Enter afterwards"`
}

func (in typeArguments) check() (time.Duration, error) {
	timeout, err := in.Target.check()
	return timeout, cmp.Or(err, short("text", in.Text, maxTyped))
}

type selectArguments struct {
	Target
	Options []string `json:"options" jsonschema:"each option's text or value; just one, unless the list takes several"`
}

func (in selectArguments) check() (time.Duration, error) {
	timeout, err := in.Target.check()
	return timeout, cmp.Or(err, short("options", strings.Join(in.Options, " "), maxTyped))
}

type waitArguments struct {
	Element string  `json:"element,omitempty" jsonschema:"a CSS selector or a reference, to wait until it is visible"`
	Text    string  `json:"text,omitempty" jsonschema:"wait until the page, or the element, shows this"`
	Seconds float64 `json:"seconds,omitempty" jsonschema:"10 at most; alone it is a delay, and otherwise the longest wait"`
}

func (in waitArguments) delay() bool { return in.Element == "" && in.Text == "" }

func (in waitArguments) check() (time.Duration, error) {
	if in.delay() && in.Seconds == 0 {
		return 0, errors.New("give an element, some text or a number of seconds to wait for")
	}
	timeout, err := seconds("seconds", in.Seconds, longestWait, longestWait, cmp.Or(short("element", in.Element, maxSelector), short("text", in.Text, maxTyped)))
	if in.delay() {
		timeout += patience // for the look at the page that follows
	}
	return timeout, err
}

type screenshotArguments struct {
	Format   string `json:"format,omitempty" jsonschema:"png, the default, or jpeg"`
	FullPage bool   `json:"fullPage,omitempty" jsonschema:"the whole page and not just the visible area"`
}

func (in screenshotArguments) format() string {
	return map[string]string{"": "png", "png": "png", "jpeg": "jpeg", "jpg": "jpeg"}[strings.ToLower(in.Format)]
}

func (in screenshotArguments) check() (time.Duration, error) {
	if in.format() == "" {
		return 0, fmt.Errorf("format is png or jpeg, not %.40q", in.Format)
	}
	return longest * time.Second, nil
}

type pdfArguments struct {
	Paper     string `json:"paper,omitempty" jsonschema:"A4, the default, or Letter"`
	Landscape bool   `json:"landscape,omitempty"`
}

func (in pdfArguments) paper() [2]float64 { return papers[strings.ToLower(cmp.Or(in.Paper, "A4"))] }

func (in pdfArguments) check() (time.Duration, error) {
	if in.paper() == [2]float64{} {
		return 0, fmt.Errorf("paper is A4 or Letter, not %.40q", in.Paper)
	}
	return longest * time.Second, nil
}

// seconds passes on an earlier error.
func seconds(name string, given, usual, most float64, err error) (time.Duration, error) {
	return duration(cmp.Or(given, usual)), cmp.Or(err, within(name, given, most))
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func within(name string, value, most float64) error {
	if value < 0 || value > most {
		return fmt.Errorf("%s must be from 0 to %.0f", name, most)
	}
	return nil
}

func short(name, text string, most int) error {
	if n := utf8.RuneCountInString(text); n > most {
		return fmt.Errorf("%s holds %d characters at most, and this has %d", name, most, n)
	}
	return nil
}
