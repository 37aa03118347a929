package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/task"
)

// taskFlags notes what each given flag would change, since set has its task only later.
type taskFlags struct {
	cmd   *cobra.Command
	edits []func(*task.TaskSpec) error
}

func (f *taskFlags) add(name, usage string, edit func(*task.TaskSpec, string) error) {
	f.cmd.Flags().Func(name, usage, func(typed string) error {
		f.edits = append(f.edits, func(t *task.TaskSpec) error {
			if err := edit(t, typed); err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
			return nil
		})
		return nil
	})
}

func (f *taskFlags) set(name, usage string, edit func(*task.TaskSpec, string)) {
	f.add(name, usage, func(t *task.TaskSpec, typed string) error {
		edit(t, typed)
		return nil
	})
}

func (f *taskFlags) text(name, usage string, field func(*task.TaskSpec) *string) {
	f.set(name, usage, func(t *task.TaskSpec, typed string) { *field(t) = typed })
}

func (f *taskFlags) choice(name, what string, field func(*task.TaskSpec) *string, values ...string) {
	f.set(name, what+": "+strings.Join(values, ", "), func(t *task.TaskSpec, typed string) { *field(t) = strings.ToLower(strings.TrimSpace(typed)) })
	f.cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func (f *taskFlags) toggle(name, usage string, field func(*task.TaskSpec) *bool) {
	on := f.cmd.Flags().Bool(name, false, usage)
	f.edits = append(f.edits, func(t *task.TaskSpec) error {
		if f.cmd.Flags().Changed(name) {
			*field(t) = *on
		}
		return nil
	})
}

func (f *taskFlags) duration(name, usage string, unit time.Duration, field func(*task.TaskSpec) *int) {
	f.add(name, usage, func(t *task.TaskSpec, typed string) (err error) {
		*field(t), err = countOf(typed, unit)
		return err
	})
}

func (f *taskFlags) threshold(name string, field func(*task.TaskTrigger) **float64) {
	f.add(name, "with --entity: when its value goes "+name+" this `number`", func(t *task.TaskSpec, typed string) error {
		number, err := strconv.ParseFloat(strings.TrimSpace(typed), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return errors.New("it takes a number, such as 21.5")
		}
		*field(triggerOf(t)) = &number
		return nil
	})
}

func triggerOf(t *task.TaskSpec) *task.TaskTrigger {
	t.Trigger = cmp.Or(t.Trigger, new(task.TaskTrigger))
	return t.Trigger
}

func addTaskFlags(cmd *cobra.Command, c *client) *taskFlags {
	f := &taskFlags{cmd: cmd}
	cmd.Flags().SortFlags = false
	f.text("at", "the local `time`; by itself it means daily", func(t *task.TaskSpec) *string { return &t.Repeat.Time })
	f.text("date", "run once on this `YYYY-MM-DD`, or with --every, start then", func(t *task.TaskSpec) *string { return &t.Repeat.Date })
	f.set("days", "run weekly on these `days`, such as mon,thu", func(t *task.TaskSpec, typed string) {
		t.Repeat.Days = nil
		for _, day := range commaList(typed) {
			t.Repeat.Days = append(t.Repeat.Days, task.Weekday(day))
		}
	})
	f.set("day", "run monthly on this `day`: 1 to 31, or last", func(t *task.TaskSpec, typed string) {
		if t.Repeat.Day, _ = strconv.Atoi(strings.TrimSpace(typed)); strings.EqualFold(strings.TrimSpace(typed), "last") {
			t.Repeat.Day = task.LastDay
		}
	})
	f.duration("every", "run at this `interval`, such as 15m, 2h or 3d", time.Minute, func(t *task.TaskSpec) *int { return &t.Repeat.Minutes })
	f.text("cron", "run by this five-field `line`", func(t *task.TaskSpec) *string { return &t.Repeat.Cron })
	f.choice("repeat", "the `kind` of rule, where the other flags do not tell", func(t *task.TaskSpec) *string { return (*string)(&t.Repeat.Kind) }, "none", "once", "daily", "weekdays", "weekly", "monthly", "every", "cron")
	f.toggle("catch-up", "run the latest missed occurrence, however late", func(t *task.TaskSpec) *bool { return &t.CatchUp })

	f.set("workspace", "give each run a new chat in the workspace of this `name`", func(t *task.TaskSpec, typed string) { t.Workspace, t.Chat = typed, "" })
	f.set("chat", "have each run continue the chat with this `id`", func(t *task.TaskSpec, typed string) { t.Workspace, t.Chat = "", typed })
	cmd.MarkFlagsMutuallyExclusive("workspace", "chat")
	f.choice("mode", "the `mode` of its runs", func(t *task.TaskSpec) *string { return (*string)(&t.Mode) }, "observe", "auto")
	f.text("model", "the model's `id`", func(t *task.TaskSpec) *string { return &t.Model })
	f.text("effort", "the reasoning `level`", func(t *task.TaskSpec) *string { return &t.Effort })
	f.duration("limit", "end a run after this `time` (default 30m)", time.Second, func(t *task.TaskSpec) *int {
		t.LimitSeconds = new(int)
		return t.LimitSeconds
	})
	f.toggle("no-home", "run without the home tools", func(t *task.TaskSpec) *bool { return &t.NoHome })
	f.toggle("live-search", "let web search fetch live pages, unless the run has the home tools or data from the home", func(t *task.TaskSpec) *bool { return &t.LiveSearch })

	f.choice("notify", "`when` to send a notice", func(t *task.TaskSpec) *string { return (*string)(&t.Notify) }, "never", "problems", "findings", "always")
	f.add("send-to", "the `destinations` of its notices, by id or name, with commas between", func(t *task.TaskSpec, typed string) (err error) {
		t.Destinations.To, err = resolveDestinationIDs(cmd.Context(), c, commaList(typed))
		return err
	})
	f.toggle("send-text", "put the answer into its notices", func(t *task.TaskSpec) *bool { return &t.Destinations.Text })
	f.addHome()
	return f
}

func (f *taskFlags) addHome() {
	f.text("entity", "also run when the state of this `entity` changes", func(t *task.TaskSpec) *string { return &triggerOf(t).Entity })
	f.text("from", "with --entity: only from this `state`", func(t *task.TaskSpec) *string { return &triggerOf(t).From })
	f.text("to", "with --entity: only to this `state`", func(t *task.TaskSpec) *string { return &triggerOf(t).To })
	f.threshold("above", func(t *task.TaskTrigger) **float64 { return &t.Above })
	f.threshold("below", func(t *task.TaskTrigger) **float64 { return &t.Below })
	f.duration("for", "with --entity: once that has lasted this `time`", time.Second, func(t *task.TaskSpec) *int { return &triggerOf(t).ForSeconds })
	f.text("event", "also run on an event of this `type`", func(t *task.TaskSpec) *string { return &triggerOf(t).Event })
	f.add("event-data", "with --event: only if its data has this `NAME=VALUE`; may be repeated", func(t *task.TaskSpec, typed string) error {
		return addPair(&triggerOf(t).Data, typed)
	})
	f.duration("cooldown", "the least `time` between two starts by the trigger; 0 for none (default 5m)", time.Second, func(t *task.TaskSpec) *int {
		triggerOf(t).CooldownSeconds = new(int)
		return t.Trigger.CooldownSeconds
	})
	f.cmd.Flags().Bool("no-trigger", false, "drop the trigger that it has")
	f.toggle("automations", "let Home Assistant's automations start it", func(t *task.TaskSpec) *bool { return &t.Automations })
	f.add("daily-cap", "the `number` of times a day that Home Assistant may start it (default 50)", func(t *task.TaskSpec, typed string) error {
		dailyCap, err := strconv.Atoi(strings.TrimSpace(typed))
		if err != nil || dailyCap < 1 {
			return errors.New("it takes a whole number above zero")
		}
		t.DailyCap = &dailyCap
		return nil
	})
	f.text("camera", "attach a snapshot from this `entity`", func(t *task.TaskSpec) *string { return &t.Camera })
	f.choice("answer", "the `form` of the answer in the result event", func(t *task.TaskSpec) *string { return (*string)(&t.Answer) }, "none", "text", "json")
	f.add("schema", "have the result event carry an answer that fits this `JSON` Schema", func(t *task.TaskSpec, typed string) error {
		t.Answer = task.JSONAnswer
		return json.Unmarshal([]byte(strings.TrimPrefix(typed, "\ufeff")), &t.Schema)
	})
}

// apply makes the changes. Without --repeat, the kind of rule follows from the flags that were given.
func (f *taskFlags) apply(t *task.TaskSpec) error {
	given := f.cmd.Flags().Changed
	if given("no-trigger") || t.Trigger != nil && (given("event") && t.Trigger.Event == "" || given("entity") && t.Trigger.Entity == "") {
		t.Trigger = nil
	}
	was := t.Repeat.Kind
	if given("every") && was != task.Every {
		t.Repeat = task.Repeat{}
	}
	for _, edit := range f.edits {
		if err := edit(t); err != nil {
			return err
		}
	}
	switch kind := &t.Repeat.Kind; {
	case given("repeat"):
	case given("cron"):
		*kind = task.Custom
	case given("every"):
		*kind = task.Every
	case given("days"):
		*kind = task.Weekly
	case given("day"):
		*kind = task.Monthly
	case given("date") && was != task.Every:
		*kind = task.Once
	case given("at") && (was == "" || was == task.Untimed || was == task.Custom):
		*kind = task.Daily
	}
	for flag, kinds := range map[string]string{
		"at": "once daily weekdays weekly monthly every", "date": "once every", "days": "weekly", "day": "monthly", "every": "every", "cron": "cron",
	} {
		if given(flag) && !strings.Contains(kinds, string(t.Repeat.Kind)) {
			return fmt.Errorf("--%s does not go with a repeat of %q", flag, t.Repeat.Kind)
		}
	}
	return nil
}

func commaList(typed string) (words []string) {
	for word := range strings.SplitSeq(typed, ",") {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, word)
		}
	}
	return words
}

func addPair(to *map[string]string, typed string) error {
	name, value, found := strings.Cut(typed, "=")
	if !found || name == "" {
		return errors.New("it takes NAME=VALUE")
	} else if *to == nil {
		*to = map[string]string{}
	}
	(*to)[name] = value
	return nil
}

var durationPart = regexp.MustCompile(`(\d+(?:\.\d+)?) *(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?|(w)(?:eeks?)?) *`)

// countOf reads a length of time, such as 90m, 1h30m or "2 days", as a whole number of units.
func countOf(typed string, unit time.Duration) (int, error) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	if typed == "0" { // zero needs no unit
		return 0, nil
	}
	seconds := 0.0
	for _, part := range durationPart.FindAllStringSubmatch(typed, -1) {
		number, _ := strconv.ParseFloat(part[1], 64)
		seconds += number * map[string]float64{"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}[strings.Join(part[2:], "")]
	}
	if typed == "" || durationPart.ReplaceAllString(typed, "") != "" {
		return 0, errors.New("it takes a length of time with its unit, such as 15m, 1h30m or 2 days")
	}
	const floatTolerance = 1e-6 // 1.1h is not exactly 3960 seconds in floating point
	count := math.Round(seconds / unit.Seconds())
	if math.Abs(seconds-count*unit.Seconds()) > floatTolerance {
		if unit == time.Second {
			return 0, errors.New("it takes whole seconds")
		}
		return 0, errors.New("it takes whole minutes")
	}
	return int(min(count, math.MaxInt32)), nil
}
