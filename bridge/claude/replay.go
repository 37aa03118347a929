package claude

import (
	"cmp"
	"encoding/base64"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

const (
	interruption = "[Request interrupted by user"
	// maxReplayed bounds the text and images of a session, which are all in memory at once.
	maxReplayed = 128 << 20
)

// internal begins the rows that Claude Code writes in the user's name.
var internal = []string{interruption, reminder, "<command-", "<local-command-", "<bash-", "<task-notification>"}

// promptOf returns what a person said in a saved row, if anything.
func promptOf(row gjson.Result) (text string, images []gjson.Result) {
	if row.Get("type").Str != "user" || row.Get("isMeta").Bool() || row.Get("isSidechain").Bool() || row.Get("isCompactSummary").Bool() {
		return "", nil
	}
	content := row.Get("message.content")
	text = textOf(content)
	if content.Get(`#(type=="tool_result")`).Exists() || slices.ContainsFunc(internal, func(start string) bool { return strings.HasPrefix(text, start) }) {
		return "", nil
	}
	return text, content.Get(`#(type=="image")#.source.data`).Array()
}

// An album collects the items of a saved session.
type album struct {
	past []transcript.Earlier
	open map[string]int // by key, the place in past
	turn string         // the id of its message's row
	end  transcript.Item
	at   time.Time
	size int
}

func (a *album) Append(string, string) {}
func (a *album) Restart(string)        {}

func (a *album) Open(key string, item transcript.Item) {
	item.Status = transcript.Stopped // unless its result follows
	a.Close(key, item)
	a.open[key] = len(a.past) - 1
}

func (a *album) Close(key string, item transcript.Item, images ...[]byte) {
	item.Turn, item.At = a.turn, a.at
	a.size += len(item.Text) + len(item.Title) + len(item.Arguments)
	if i, opened := a.open[key]; opened {
		a.past[i].Item = item
		delete(a.open, key)
	} else {
		a.past = append(a.past, transcript.Earlier{Item: item, Pictures: images})
	}
}

func (a *album) endTurn() {
	if a.turn != "" {
		a.Close("", transcript.Item{Kind: transcript.End, Status: cmp.Or(a.end.Status, transcript.Completed), Text: a.end.Text})
	}
	a.end = transcript.Item{}
	clear(a.open)
}

// replay reads a saved session. Most of its rows are Claude Code's own business, and are passed over.
func replay(dir string, file io.Reader) ([]transcript.Earlier, error) {
	a := &album{open: map[string]int{}}
	story, parents, last := newStory(dir, a), map[string]string{}, ""
	rows := scan(file)
	for a.size <= maxReplayed && rows.Scan() {
		row := gjson.Parse(rows.Text())
		id := row.Get("uuid").Str
		if _, seen := parents[id]; id == "" || seen || row.Get("isSidechain").Bool() || !gjson.Valid(row.Raw) {
			continue
		}
		parents[strings.Clone(id)] = strings.Clone(cmp.Or(row.Get("parentUuid").Str, row.Get("logicalParentUuid").Str))
		kind := row.Get("type").Str
		if kind != "user" && kind != "assistant" {
			continue
		}
		text, images := promptOf(row)
		if last = id; text != "" || len(images) > 0 {
			a.endTurn()
			a.turn = id
		}
		a.at = row.Get("timestamp").Time().UTC()
		switch said := textOf(row.Get("message.content")); {
		case a.turn == id:
			var pictures [][]byte
			for _, image := range images {
				if picture, err := base64.StdEncoding.DecodeString(image.Str); err == nil {
					pictures, a.size = append(pictures, picture), a.size+len(picture)
				}
			}
			a.Close("", transcript.Item{Kind: transcript.User, Status: transcript.Completed, Text: text}, pictures...)
		case kind == "user" && strings.HasPrefix(said, interruption):
			a.end = transcript.Item{Status: transcript.Stopped}
		case row.Get("isApiErrorMessage").Bool():
			a.end = transcript.Item{Status: transcript.Failed, Text: said}
		case a.turn != "" && row.Get("message.model").Str != "<synthetic>":
			story.hear(row)
		}
	}
	if a.size > maxReplayed || rows.Err() != nil {
		return nil, problem.New(problem.TooLarge, "too_large", "This session cannot be read here: it must hold under %d MiB, in lines under %d MiB.", maxReplayed>>20, maxLine>>20)
	}
	a.endTurn()
	return current(a.past, parents, last), nil
}

// current leaves out the turns that a rewind has abandoned: those that the last row does not descend from.
func current(past []transcript.Earlier, parents map[string]string, last string) []transcript.Earlier {
	kept := map[string]bool{}
	for id := last; id != "" && !kept[id]; id = parents[id] {
		if _, known := parents[id]; !known {
			return past // the line is broken, so nothing can be ruled out
		}
		kept[id] = true
	}
	return slices.DeleteFunc(past, func(p transcript.Earlier) bool { return !kept[p.Turn] })
}
