package home

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
)

const (
	rowsPerPage = 100
	// maxPoints is for each series of a chart, which is stored with the chat and drawn on a phone.
	maxPoints = 600
	// dataFolder is the only place in a workspace to which the home tools write.
	dataFolder = tools.HomeDataDirectory + "/"
)

// Saved is part of the arguments of a tool that gives figures.
type Saved struct {
	CSV string `json:"csv,omitempty" jsonschema:"a file name, such as energy.csv, under which to save every row in the workspace's home-data folder. If the name is taken, a number is added; the result gives the path"`
}

// figures are history or statistics, on their way to the model, the chat and a file.
type figures struct {
	header    []string // of the file: the time, id, name, the values, and unit
	rows      []row
	summaries []string
	chart     transcript.Chart
}

type row struct {
	at             time.Time
	id, name, unit string
	values         []string
	// Only a row of statistics has these.
	end       time.Time
	isPartial bool // from at to end is less than the whole period
}

func (f *figures) hasPeriods() bool { return f.chart.Period != "" }

func (f *figures) getCSVHeader() []string {
	if f.hasPeriods() {
		return slices.Concat(f.header, []string{"end", "partial"})
	}
	return f.header
}

func (f *figures) add(series transcript.ChartSeries, summary string) {
	f.summaries = append(f.summaries, summary)
	if slices.ContainsFunc(series.Values, func(value *float64) bool { return value != nil }) {
		f.chart.Series = append(f.chart.Series, thin(series))
	}
}

func (v *view) present(call *tools.Call, f figures, start, end time.Time, saved Saved, paged Paged) (result tools.Result, err error) {
	lines := append([]string{fmt.Sprintf("From %s to %s.", v.clock(start), v.clock(end))}, f.summaries...)
	if saved.CSV != "" && (call.ReadOnly || call.Plan) {
		lines = append(lines, "No CSV was saved, since a chat in Observe or Plan changes no files.")
	} else if saved.CSV != "" {
		if err := call.PrepareWrite(); err != nil {
			return result, fmt.Errorf("mark the workspace as holding home data: %w", err)
		}
		if f.chart.File, err = v.saveCSV(call.Workspace, saved.CSV, f); err != nil {
			return result, err
		}
		lines = append(lines, fmt.Sprintf("Saved %s to %s, with the columns %s.", count(len(f.rows), "row", "rows"), f.chart.File, strings.Join(f.getCSVHeader(), ", ")))
	}
	if f.chart.Zone = v.zone.String(); len(f.chart.Series) > 0 && paged.Offset == 0 {
		result.Chart, lines = &f.chart, append(lines, "The user sees this as a chart.")
	}
	page, _ := paged.page(len(f.rows), rowsPerPage, func(i int) string {
		r := f.rows[i]
		line := strings.TrimRight(strings.Join(append([]string{v.clock(r.at), r.id}, r.values...), " | "), " |")
		if r.isPartial {
			line += fmt.Sprintf(" (partial %s, until %s)", f.chart.Period, v.clock(r.end))
		}
		return line
	})
	lines = append(lines, strings.Join(slices.Concat(f.header[:2], f.header[3:len(f.header)-1]), " | "), page)
	result.Text = strings.Join(lines, "\n")
	return result, nil
}

var fileName = pattern(`^[\pL\pN][\pL\pM\pN ._-]*$`)

func (v *view) saveCSV(workspace, typed string, f figures) (path string, err error) {
	name := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(typed), dataFolder), ".csv")
	if len(name) > 100 || !fileName().MatchString(name) {
		return "", fmt.Errorf("csv takes a short file name with no folder, such as energy.csv, and not %.80q", typed)
	}
	var file bytes.Buffer
	out := csv.NewWriter(&file) // writing to memory does not fail
	out.Write(f.getCSVHeader())
	for _, r := range f.rows {
		cells := slices.Concat([]string{r.at.In(v.zone).Format(time.RFC3339), r.id, r.name}, r.values, []string{r.unit})
		for i, text := range cells {
			cells[i] = inertCell(text)
		}
		if f.hasPeriods() {
			cells = append(cells, r.end.In(v.zone).Format(time.RFC3339), strconv.FormatBool(r.isPartial))
		}
		out.Write(cells)
	}
	out.Flush()
	// A chart's button opens its file by path, so that path is not reused after the file is deleted or moved.
	reservedPaths, err := v.ListChartFiles(workspace)
	if err != nil {
		return "", err
	}
	root, err := v.Workspaces.Open(workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	defer v.Changes.Note("files")
	path, err = root.CreateUnique(dataFolder+name+".csv", &file, reservedPaths)
	if err != nil {
		return "", err
	}
	return path, nil
}

// formula matches where a spreadsheet would begin one. In much of Europe a semicolon begins a cell.
var formula = pattern(`(^|;)([ "]*[=+@＝＋－＠-])`)

// inertCell keeps a spreadsheet from running a device's text.
func inertCell(text string) string {
	if !strings.ContainsAny(text, "=+@-＝＋－＠") || number().MatchString(text) {
		return text
	}
	return formula().ReplaceAllString(prose.OneLine(text), "$1'$2")
}

// figure drops the noise of binary fractions.
func figure(n float64) string {
	text := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(n, 'f', 6, 64), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}

// addPoint keeps times rising: of two points in one second, the later is drawn a second on.
func addPoint(series *transcript.ChartSeries, at time.Time, value *float64) {
	second := at.Unix()
	if n := len(series.Times); n > 0 && second <= series.Times[n-1] {
		if second < series.Times[n-1] {
			series.Values[n-1] = value
			return
		}
		second++
	}
	series.Times, series.Values = append(series.Times, second), append(series.Values, value)
}

// thin keeps, of each stretch of a long series, the lowest, the highest and the last point, so that no peak is lost.
func thin(series transcript.ChartSeries) transcript.ChartSeries {
	times, values := series.Times, series.Values
	if len(times) <= maxPoints {
		return series
	}
	series.Times, series.Values = times[:1:1], values[:1:1]
	const stretches = (maxPoints - 1) / 3
	for s := range stretches {
		first, end := 1+s*(len(times)-1)/stretches, 1+(s+1)*(len(times)-1)/stretches
		low, high := first, first
		for i := first; i < end; i++ {
			if values[i] != nil && (values[low] == nil || *values[i] < *values[low]) {
				low = i
			}
			if values[i] != nil && (values[high] == nil || *values[i] > *values[high]) {
				high = i
			}
		}
		for _, i := range slices.Compact([]int{min(low, high), max(low, high), end - 1}) {
			series.Times, series.Values = append(series.Times, times[i]), append(series.Values, values[i])
		}
	}
	return series
}
