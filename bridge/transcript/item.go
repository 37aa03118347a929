package transcript

import (
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
)

// ItemKind says what an item is, and so which of its fields apply.
type ItemKind string

const (
	User      ItemKind = "user"
	Answer    ItemKind = "answer"
	Reasoning ItemKind = "reasoning"
	Command   ItemKind = "command" // Title is the command line and Text its output
	Patch     ItemKind = "patch"   // Title names the files and Text is their diff
	Plan      ItemKind = "plan"
	Checklist ItemKind = "checklist"
	Search    ItemKind = "search"  // Title is the query or the address
	Image     ItemKind = "image"   // Text is its prompt
	Agent     ItemKind = "agent"   // Title says what became of a sub-agent
	Tool      ItemKind = "tool"    // Title says what was called and Text is its result
	Changed   ItemKind = "changes" // the files that the turn changed
	Question  ItemKind = "question"
	Notice    ItemKind = "notice"
	Other     ItemKind = "other" // an activity with no form of its own
	End       ItemKind = "end"   // closes every turn; Text and Code say why it did not complete
)

// Values lists the kinds.
func (ItemKind) Values() []ItemKind {
	return []ItemKind{User, Answer, Reasoning, Command, Patch, Plan, Checklist, Search, Image, Agent, Tool, Changed, Question, Notice, Other, End}
}

// ItemStatus is how far an item, or a turn, got.
type ItemStatus string

const (
	Running     ItemStatus = "running"
	Completed   ItemStatus = "completed"
	Failed      ItemStatus = "failed"
	Declined    ItemStatus = "declined"
	Stopped     ItemStatus = "stopped"     // on purpose
	Interrupted ItemStatus = "interrupted" // by a crash or a restart
)

// Values lists the statuses.
func (ItemStatus) Values() []ItemStatus {
	return []ItemStatus{Running, Completed, Failed, Declined, Stopped, Interrupted}
}

// Item is one step of a conversation.
type Item struct {
	Seq        int        `json:"seq" jsonschema:"its place in the chat, and its key"`
	Turn       string     `json:"turn" jsonschema:"the id of the message that began the turn"`
	Kind       ItemKind   `json:"kind"`
	Status     ItemStatus `json:"status"`
	Text       string     `json:"text"`
	At         time.Time  `json:"at"`
	Title      string     `json:"title,omitempty"`
	ExitCode   *int       `json:"exitCode,omitempty"`
	DurationMs int64      `json:"durationMs,omitempty"`
	FullSize   int        `json:"fullSize,omitempty" jsonschema:"set when text is only a part: the bytes in the whole"`
	Code       string     `json:"code,omitempty" jsonschema:"of an end, its cause; of a message, its intent"`
	ResetsAt   time.Time  `json:"resetsAt,omitzero" jsonschema:"of an end with the code usage_limit, when the limit resets"`
	Images     []string   `json:"images,omitempty" jsonschema:"and a tool's PDFs"`
	Steps      []Step     `json:"steps,omitempty"`
	Agent      string     `json:"agent,omitempty" jsonschema:"the sub-agent that did this"`
	Message    string     `json:"message,omitempty" jsonschema:"the id of a message that steered the turn"`
	Branch     string     `json:"branch,omitempty" jsonschema:"of a rerun's message, the archived chat that keeps the dropped turns"`
	Server     string     `json:"server,omitempty" jsonschema:"of a tool"`
	Arguments  string     `json:"arguments,omitempty" jsonschema:"of a tool; long ones are cut, and end in an ellipsis"`
	Chart      *Chart     `json:"chart,omitempty"`
	Changes    *Changes   `json:"changes,omitempty"`
}

// Step is a line of a checklist.
type Step struct {
	Text   string `json:"text"`
	Status string `json:"status" jsonschema:"pending, inProgress or completed"`
}

// Delta is more text for a running item.
type Delta struct {
	Seq  int    `json:"seq"`
	Text string `json:"text"`
}

// AppendJSON implements feed.Appender.
func (d Delta) AppendJSON(to []byte) []byte {
	to = strconv.AppendInt(append(to, `{"seq":`...), int64(d.Seq), 10)
	return append(gjson.AppendJSONString(append(to, `,"text":`...), d.Text), '}')
}

// ItemPage is a stretch of a chat, oldest first.
type ItemPage struct {
	Items []Item `json:"items"`
	More  bool   `json:"more" jsonschema:"the chat goes on in the direction of reading"`
}

// Snapshot is a chat as a watcher first sees it.
type Snapshot struct {
	Chat Chat `json:"chat"`
	ItemPage
	Queue []Message `json:"queue"`
}

// A page ends at whichever of these it reaches first. It never splits an item.
const (
	itemsPerPage = 60
	bytesPerPage = 256 << 10
)

// Items returns the page that ends just below seq before, or the last page for 0.
func (s *Store) Items(id string, before int) (page ItemPage, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.db.View(func(tx store.Tx) error {
		if _, err = load(tx, id); err == nil {
			page, err = s.page(tx, id, before)
		}
		return err
	})
	return page, err
}

func (s *Store) page(tx store.Tx, id string, before int) (page ItemPage, err error) {
	cursor, size := "", 0
	if before > 0 {
		cursor = ordinal(before)
	}
	page.Items = []Item{}
	err = items.Backward(tx, id+"/", cursor, func(_ string, item Item) error {
		if page.More = len(page.Items) == itemsPerPage || size >= bytesPerPage; page.More {
			return store.Stop
		}
		page.Items, size = append(page.Items, item), size+len(item.Text)
		return nil
	})
	slices.Reverse(page.Items)
	from := 0
	if page.More {
		from = page.Items[0].Seq
	}
	page.Items = s.turns[id].overlay(page.Items, from, before)
	return page, err
}

// ItemsFrom returns the page that begins at seq from.
func (s *Store) ItemsFrom(id string, from int) (page ItemPage, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next, size := 0, 0
	page.Items = []Item{}
	err = s.db.View(func(tx store.Tx) error {
		if _, err := load(tx, id); err != nil {
			return err
		}
		return items.Each(tx, id+"/", ordinal(from), func(_ string, item Item) error {
			if page.More = len(page.Items) == itemsPerPage || size >= bytesPerPage; page.More {
				next = item.Seq
				return store.Stop
			}
			page.Items, size = append(page.Items, item), size+len(item.Text)
			return nil
		})
	})
	page.Items = s.turns[id].overlay(page.Items, from, next)
	return page, err
}

// Watch sends r the chat's Snapshot as "transcript", then each "item",
// "delta" and "queue" in order.
func (s *Store) Watch(id string, r *feed.Reader) (leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	snapshot, err := s.snapshot(id)
	if err != nil {
		return nil, err
	}
	return s.hub.Join(id, r, "transcript", snapshot), nil
}

func (s *Store) snapshot(id string) (snapshot Snapshot, err error) {
	err = s.db.View(func(tx store.Tx) error {
		record, err := load(tx, id)
		if err != nil {
			return err
		}
		snapshot.Chat = s.applyUnsavedEnd(record).Chat
		if snapshot.ItemPage, err = s.page(tx, id, 0); err != nil {
			return err
		}
		snapshot.Queue, err = queued.All(tx, id+"/")
		return err
	})
	return snapshot, err
}

// lastSeq returns the seq of the chat's last finished item, or 0.
func lastSeq(tx store.Tx, id string) (seq int, err error) {
	err = items.Backward(tx, id+"/", "", func(_ string, item Item) error {
		seq = item.Seq
		return store.Stop
	})
	return seq, err
}
