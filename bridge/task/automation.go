package task

import (
	"context"
	"fmt"

	"codexbridge/bridge/problem"
)

// TaskAutomation is an automation that starts a task and waits for its result.
type TaskAutomation struct {
	YAML string `json:"yaml"`
}

// Automation returns one for people to paste and adapt.
func (s *Service) Automation(ctx context.Context, id string) (TaskAutomation, error) {
	t, err := s.Get(id)
	if err != nil {
		return TaskAutomation{}, err
	}
	start, indent := "event: "+StartEvent+"\n    event_data:", "      "
	if s.Supervisor != nil {
		slug, err := s.Supervisor.Slug(ctx)
		if err != nil {
			return TaskAutomation{}, problem.New(problem.Unavailable, "no_supervisor", "The Supervisor did not give the add-on's name: %s.", problem.DescribeCause(err))
		}
		start, indent = "action: hassio.addon_stdin\n    data:\n      addon: "+slug+"\n      input:", "        "
	}
	shown := "status"
	if t.Answer != NoAnswer {
		shown = "answer | default(wait.trigger.event.data.status)"
	}
	return TaskAutomation{fmt.Sprintf(automation, "Codex: "+t.Title, start, indent, id, ResultEvent, *t.LimitSeconds/60+5, shown)}, nil
}

// automation has the title only as its alias, where Core renders no template. It waits for
// the task as well as the request, since every task that one run of an automation starts gets the same context's id.
const automation = `alias: %[1]q
mode: single
triggers: [] # add what should start it
actions:
  - variables:
      request: "{{ context.id }}"
  - %[2]s
%[3]stask: "%[4]s"
%[3]srequest_id: "{{ request }}"
%[3]svariables: {} # data for Codex, such as room: kitchen
  - wait_for_trigger:
      - trigger: event
        event_type: %[5]s
        event_data:
          task: "%[4]s"
          request_id: "{{ request }}"
    timeout:
      minutes: %[6]d
    continue_on_timeout: false
  - action: persistent_notification.create # every user sees this; put your own action here
    data:
      message: "Codex: {{ wait.trigger.event.data.%[7]s }}"
`
