package transcript

import (
	"fmt"

	"codexbridge/bridge/store"
)

// Chart is a tool's figures over time.
type Chart struct {
	Title  string        `json:"title"`
	Zone   string        `json:"zone" jsonschema:"the time zone to show it in"`
	Period string        `json:"period,omitempty" jsonschema:"what each point sums up: 5minute, hour, day, week or month; with none, a value holds until the next"`
	Series []ChartSeries `json:"series"`
	File   string        `json:"file,omitempty" jsonschema:"the CSV with every row, in the chat's workspace"`

	Partial []ChartPartialPeriod `json:"partial,omitempty" jsonschema:"the periods that the requested span covers only in part: at most the first and the last"`
}

// ChartPartialPeriod is a period whose value is for only part of it. Its times are Unix seconds.
type ChartPartialPeriod struct {
	Time  int64 `json:"time" jsonschema:"the start of the whole period, as in a series' times"`
	Start int64 `json:"start" jsonschema:"the start of the covered part, in Unix seconds"`
	End   int64 `json:"end" jsonschema:"the end of the covered part, which is not included"`
}

// ChartSeries is one line of a chart, or one set of bars.
type ChartSeries struct {
	Name   string     `json:"name"`
	Unit   string     `json:"unit,omitempty"`
	Bars   bool       `json:"bars,omitempty"`
	States []string   `json:"states,omitempty" jsonschema:"if set, a value is an index into these"`
	Times  []int64    `json:"times" jsonschema:"Unix seconds, rising"`
	Values []*float64 `json:"values" jsonschema:"one for each time; null is a gap"`
}

// ListChartFiles returns the set of paths to which the charts in the chats of workspace refer.
func (s *Store) ListChartFiles(workspace string) (map[string]bool, error) {
	paths := map[string]bool{}
	err := s.db.View(func(tx store.Tx) error {
		defer store.Release(tx)
		return chats.Where(tx, "", "", containsAny(`"homeRead":true`), func(_ string, record Record) error {
			if record.Workspace != workspace {
				return nil
			}
			return items.Where(tx, record.ID+"/", "", containsAny(`"chart":`), func(_ string, item Item) error {
				if item.Chart != nil && item.Chart.File != "" {
					paths[item.Chart.File] = true
				}
				return nil
			})
		})
	})
	if err != nil {
		return nil, fmt.Errorf("list the chart files of workspace %q: %w", workspace, err)
	}
	return paths, nil
}
