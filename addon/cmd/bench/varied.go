package main

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	"github.com/google/uuid"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/skills/market/markettest"
	"codexbridge/bridge/transcript"
)

// varied makes up data from a fixed seed: a few common words and many rare ones, in several scripts,
// and lengths of which most are short and some are long.
type varied struct {
	bench
	random *rand.Rand
	rank   *rand.Zipf
	words  []string
}

func newVaried(b bench) varied {
	v := varied{bench: b, random: rand.New(rand.NewPCG(2, 3)), words: make([]string, 20_000)}
	v.rank = rand.NewZipf(v.random, 1.1, 2, uint64(len(v.words)-1))
	const latin = "etaoinshrdlucmfwyp"
	scripts := []string{latin, latin, latin, latin, latin, latin + "ETAS", latin + "éüñåßçØ", "оеаинтсрвлКМ", "温度灯光厨房門窓の에", "אבגדהו", "🌡💡🚪"}
	for i := range v.words {
		letters := []rune(pick(v, scripts...))
		for range 2 + v.random.IntN(8) {
			v.words[i] += string(pick(v, letters...))
		}
	}
	return v
}

func pick[T any](v varied, among ...T) T { return among[v.random.IntN(len(among))] }

// around returns a length with this mean.
func (v varied) around(mean int) int { return 1 + int(v.random.ExpFloat64()*float64(mean)) }

func (v varied) word() string { return v.words[v.rank.Uint64()] }

// repeated joins parts until they hold size bytes.
func repeated(size int, between string, part func() string) string {
	var parts []string
	for n := 0; n < size; n += len(parts[len(parts)-1]) + len(between) {
		parts = append(parts, part())
	}
	return strings.Join(parts, between)
}

func (v varied) line(size int) string { return repeated(size, " ", v.word) }

// lines begin with one of the prefixes.
func (v varied) lines(size int, prefixes ...string) string {
	return repeated(size, "\n", func() string { return pick(v, prefixes...) + v.line(v.around(40)) })
}

func (v varied) table(size int, between string) string {
	return repeated(size, "\n", func() string {
		return strings.Join([]string{v.word(), fmt.Sprint(v.random.IntN(9999)), v.line(v.around(20)), v.word()}, between)
	})
}

func (v varied) markdown(size int) string {
	return repeated(size, "\n\n", func() string {
		switch size := v.around(200); v.random.IntN(10) {
		case 0:
			return "## " + v.line(20)
		case 1, 2:
			return v.lines(size, "- ", "- **"+v.word()+"** ")
		case 3:
			return "```" + pick(v, "yaml", "python", "sh", "") + "\n" + v.lines(size, "", "  key: ", "# ") + "\n```"
		case 4:
			return "a | b | c | d\n-|-|-|-\n" + v.table(size, " | ")
		default:
			return fmt.Sprintf("%s `%s` [%s](https://example.invalid).", v.line(size), v.word(), v.word())
		}
	})
}

func (v varied) item() transcript.Item {
	switch title := v.line(v.around(25)); v.random.IntN(10) {
	case 0, 1:
		return transcript.Item{Kind: transcript.Reasoning, Text: "**" + title + "**\n\n" + v.line(v.around(300))}
	case 2, 3, 4:
		return transcript.Item{Kind: transcript.Command, Title: title, Text: v.lines(v.around(1500), "", "\x1b[32mok\x1b[0m ")}
	case 5:
		diff := "--- a/notes\n+++ b/notes\n@@ -1 +1 @@\n" + v.lines(v.around(600), "+", "-", " ")
		return transcript.Item{Kind: transcript.Patch, Title: "notes", Text: diff}
	case 6:
		return transcript.Item{Kind: transcript.Tool, Server: "home", Title: title, Arguments: "{}", Text: v.table(v.around(800), ", ")}
	default:
		return transcript.Item{Kind: transcript.Answer, Text: v.markdown(v.around(500))}
	}
}

// conversation writes a chat of at least so many items.
func (v varied) conversation(chats *transcript.Store, id string, items int) {
	_, err := chats.Create(transcript.Chat{ID: id, Title: v.line(v.around(25)), Workspace: "default", Mode: transcript.Auto})
	rig.Check(v, err)
	for items > 0 {
		turn, _, err := chats.Begin(id, transcript.Message{ID: uuid.NewString(), Text: v.line(v.around(150))})
		rig.Check(v, err)
		steps := v.around(8)
		for range steps {
			item := v.item()
			item.Status = transcript.Completed
			turn.Close("step", item)
		}
		rig.Check(v, turn.End(transcript.Item{Status: transcript.Completed}, ""))
		items -= steps + 2
	}
}

// tree returns n files below top, in folders that are up to about a dozen deep.
func (v varied) tree(top string, n int) markettest.Files {
	files, folders := markettest.Files{}, []string{top}
	for i := range n {
		folder := pick(v, folders...)
		if v.random.IntN(8) == 0 {
			folder = path.Join(folder, fmt.Sprint(v.word(), " ", i))
			folders = append(folders, folder)
		}
		files[path.Join(folder, v.fileName(i))] = v.lines(v.around(1000), "")
	}
	return files
}

func (v varied) fileName(serial int) string {
	return fmt.Sprint(v.line(v.around(6)%60+1), "_", serial, pick(v, ".md", ".yaml", ".py", ".txt"))
}
