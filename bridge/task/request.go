package task

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/home"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
)

const (
	maxRequest   = 65536
	maxRequestID = 128
)

var errTooLarge = problem.New(problem.TooLarge, "too_large", "A request holds %d bytes.", maxRequest)

// newPace slows an automation that answers each refusal with another request.
func newPace() *rate.Limiter { return rate.NewLimiter(10, 100) }

// ReadRequests takes automations' requests, one to a line, until in ends.
func (s *Service) ReadRequests(in io.Reader) {
	lines, pace := bufio.NewReaderSize(in, maxRequest+1), newPace()
	for tail := false; ; {
		line, err := lines.ReadSlice('\n')
		if !tail && len(bytes.TrimSpace(line)) > 0 {
			pace.Wait(context.Background())
			s.request(bytes.TrimSuffix(line, []byte("\n")), nil)
		}
		if tail = err == bufio.ErrBufferFull; err != nil && !tail {
			return
		}
	}
}

// hearRequests takes requests as events, where there is no Supervisor to pass them on.
func (s *Service) hearRequests(ctx context.Context) {
	events, pace := make(chan hass.Event, 100), newPace()
	defer s.Core.OnEvent(StartEvent, func(e hass.Event) {
		select {
		case events <- e:
		default:
			slog.Warn("too many requests to start tasks, so one is dropped")
		}
	})()
	for pace.Wait(ctx) == nil {
		select {
		case <-ctx.Done():
		case e := <-events:
			var barred error
			if e.Origin != hass.Local { // any user's phone can fire any event
				barred = problem.New(problem.Forbidden, "remote_origin", "Only Home Assistant's own automations and scripts can start a task, and not a phone or the REST API.")
			}
			s.request(e.Data, barred)
		}
	}
}

// request starts the task that a line names, or reports why not.
func (s *Service) request(line []byte, barred error) {
	var problems []error
	if len(line) > maxRequest {
		problems = append(problems, errTooLarge)
	}
	text := strings.TrimSpace(string(line))
	if given := gjson.Parse(text); given.Type == gjson.String { // as Core sends an input that is text
		text = strings.TrimSpace(given.Str)
	}
	// Even of a broken request, what can be read says who waits for the refusal.
	in := gjson.Parse(text)
	id := prose.OneLine(in.Get("task").String())
	if !strings.ContainsAny(text, "{[ ") {
		id, in = text, gjson.Result{}
	} else if !gjson.Valid(text) || !in.IsObject() {
		problems = append(problems, invalid("request", `A request is a task's id, or a JSON object with "task" and optionally "request_id" and "variables".`))
	}
	for key := range in.Map() {
		if key != "task" && key != "request_id" && key != "variables" {
			problems = append(problems, invalid("request", "A request has task, request_id and variables. Put %.40q under variables.", key))
		}
	}
	request, badID := requestID(in.Get("request_id").Value())
	data, badData := variables(home.RoundCoordinates(s.DB, []byte(in.Get("variables").Raw)))
	err := cmp.Or(barred, cmp.Or(problems...), badID, badData)
	if err == nil {
		err = s.with(id, func(d *draft) error { return s.admit(d, request, data) })
	}
	if err == nil {
		return
	}
	p, ok := errors.AsType[*problem.Problem](err)
	if !ok {
		p = problem.New(problem.Unavailable, "internal", "The request could not be saved.")
	}
	slog.Warn("an automation's request was refused", "cause", err)
	s.refuse(result{Task: fmt.Sprintf("%.64s", id), RequestID: request, Source: ByAutomation, Status: "refused", Code: p.Code, Reason: p.Message})
}

func (s *Service) admit(d *draft, request, data json.RawMessage) error {
	first, err := s.requested(d.of, request)
	switch now := s.now(); {
	case err != nil:
		return err
	case !d.Settings.Automations:
		return problem.New(problem.Forbidden, "not_open", "This task is not open to automations. An administrator can open it in its editor.")
	case first != nil && first.Outcome.Open():
		return nil // its one result is still to come
	case first != nil:
		return problem.New(problem.Conflict, "duplicate", "That request_id has been used before, so nothing new was started.")
	case d.Paused:
		return problem.New(problem.Conflict, "paused", "The task is paused.")
	case d.Starts.on(now) >= *d.Settings.DailyCap:
		return problem.New(problem.Conflict, dailyCap, "%s", capReason(*d.Settings.DailyCap))
	default:
		d.Starts.count(now)
		run := newRun(ByAutomation, now)
		run.RequestID = request
		s.claim(d, run, data)
		return s.commit(d)
	}
}

// requestID keeps a number as one, since a template can give either and the result is matched by equality.
func requestID(given any) (json.RawMessage, error) {
	text, isText := given.(string)
	number, isNumber := given.(float64)
	switch {
	case given == nil, isText && text == "":
		return nil, nil
	case isText && len(text) <= maxRequestID, isNumber && math.Abs(number) < 1<<53:
		return json.Marshal(given)
	}
	return nil, invalid("request_id", "A request's id is a number of up to 15 digits, or text of up to %d bytes.", maxRequestID)
}

// variables returns the object on one line, with its text readable, or nil if there is none.
func variables(given json.RawMessage) (json.RawMessage, error) {
	if len(given) > maxRequest {
		return nil, errTooLarge
	}
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(given))
	decoder.UseNumber()
	if len(given) > 0 && decoder.Decode(&values) != nil {
		return nil, invalid("variables", "The variables must be a mapping from names to values.")
	} else if len(values) == 0 {
		return nil, nil
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(values)
	return bytes.TrimSpace(line.Bytes()), err
}

const dailyCap = "daily_cap"

func capReason(limit int) string {
	return fmt.Sprintf("The task has reached its daily cap of %d starts by Home Assistant. It starts again tomorrow.", limit)
}

// starts counts how often Home Assistant has started a task on one local day.
type starts struct {
	Day       string    `json:"day"`
	Count     int       `json:"count"`
	Capped    bool      `json:"capped,omitempty"`   // the history says that the cap was reached
	Triggered time.Time `json:"triggered,omitzero"` // last, on whatever day
}

func (s starts) on(now time.Time) int {
	if s.Day != now.Format(time.DateOnly) {
		return 0
	}
	return s.Count
}

func (s *starts) count(now time.Time) {
	s.Count, s.Day, s.Capped = s.on(now)+1, now.Format(time.DateOnly), false
}
