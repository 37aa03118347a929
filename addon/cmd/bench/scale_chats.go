package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/skills/market/markettest"
)

func openChat(id string) []step { return []step{visit("#chat=" + id), see("cb-turn-end")} }

func chatMenu(id string) []step { return append(openChat(id), click(labelled("Chat actions"))) }

// turn sends a message in a chat, and waits for the end of what the model then does.
func (w world) turn(name, size, chat, message string, model ...codextest.Step) operation {
	prompt, socket := made+" "+message, w.Open(chat)
	return operation{name: name, size: size,
		prepare: func() string {
			id := uuid.NewString()
			w.Cloud.Script(id, append(model, codextest.Say("Done with "+id))...)
			return id
		},
		from:  append(openChat(chat), fill("textarea"+labelled("Message"), prompt)),
		panel: []step{click(labelled("Send")), see(`.item:nth-last-child(3):has-text("Done with ` + made + `") + .item cb-turn-end`)},
		api:   func(id string) { socket.Ask(id + " " + message) },
		cli:   args("chat send", chat, prompt),
	}
}

func (w world) chats() []operation {
	fork := func() string { return w.create("api/chats/long/fork", rig.Body{}) }
	// One word is common and the other is rare, so that most of the text is read.
	query := w.words[1] + " " + w.words[5000]
	return []operation{
		{name: "List chats", size: "100 chats",
			panel: []step{{"reload"}, see("a.chat")}, api: w.get("api/chats"), cli: args("chat list")},
		{name: "Search", size: "3,000 items",
			from:  []step{click(`cb-sidebar button:has-text("Search")`), fill(labelled("Words to find"), ""), see("cb-search .empty")},
			panel: []step{fill(labelled("Words to find"), query), see(`cb-search [role=status]:not(:has-text("Finds titles"))`)},
			api:   w.post("api/search", rig.Body{"query": query}), cli: args("chat search", query)},
		{name: "Open a chat", size: "500 items",
			panel: openChat("long"), api: w.get("api/chats/long/items"), cli: args("chat show long")},
		{name: "Export it", size: "500 items",
			from: chatMenu("long"), panel: []step{{"download", menuItem("Export")}},
			api: w.get("api/chats/long/export"), cli: args("chat export long")},
		w.turn("Send in it, to the answer's end", "2 kB each way", "long", w.line(2000*w.times), codextest.Say(w.markdown(2000*w.times))),
		{name: "Fork it", size: "500 items",
			from: chatMenu("long"), panel: []step{click(menuItem("Fork")), see(`h1:has-text("Fork of")`), see("cb-turn-end")},
			api: func(string) { fork() }, cli: args("chat fork long")},
		{name: "Delete it", size: "500 items", prepare: fork,
			from: append(chatMenu(made), click(menuItem("Delete"))), panel: []step{click(`cb-form button:text-is("Delete")`), see("cb-welcome")},
			api: func(id string) { w.Delete("api/chats/" + id) }, cli: args("chat delete --yes", made)},
	}
}

// threads are those of the user's own Codex. An import is made once, so each sample takes another thread.
func (w world) threads() []operation {
	var long []string
	for i := range 20 * w.times {
		if i < 3*samples {
			long = append(long, w.rollout(i, 10*w.times))
		} else {
			w.rollout(i, w.around(2))
		}
	}
	first := long[0]
	next := func() (id string) {
		id, long = long[0], long[1:]
		return id
	}
	read := func(id string) []step {
		return []step{visit("#history=" + id), see("cb-past-thread .items cb-markdown")}
	}
	return []operation{
		{name: "List Codex's own threads", size: "20 threads",
			panel: []step{visit("#history"), see("cb-history li")}, api: w.get("api/history"), cli: args("history list")},
		{name: "Read one", size: "10 turns", panel: read(first), api: w.get("api/history/" + first), cli: args("history show", first)},
		{name: "Import one", size: "10 turns", prepare: next,
			from:  append(read(made), click(`cb-past-thread button:text-is("Continue")`)),
			panel: []step{click(`cb-form button:text-is("Import")`), see("cb-transcript cb-turn-end")},
			api:   func(id string) { w.Post("api/history/"+id+"/continue", rig.Body{"copy": true}) }, cli: args("history continue --yes", made)},
	}
}

// rollout writes a thread in the older of Codex's two forms, which needs no database, and returns its id.
func (w world) rollout(serial, turns int) string {
	id, at := uuid.Must(uuid.NewV7()).String(), time.Now().UTC().Add(-time.Duration(serial+1)*time.Hour)
	var content []byte
	add := func(kind string, payload rig.Body) {
		line, err := json.Marshal(rig.Body{"timestamp": at, "type": kind, "payload": payload})
		rig.Check(w, err)
		content = append(append(content, line...), '\n')
	}
	say := func(role, event, part, text string) {
		add("response_item", rig.Body{"type": "message", "role": role, "content": []rig.Body{{"type": part, "text": text}}})
		add("event_msg", rig.Body{"type": event, "message": text})
	}
	folder := filepath.Join(w.ownCodex, "gone", w.word())
	add("session_meta", rig.Body{"id": id, "timestamp": at, "cwd": folder, "originator": "codex_cli_rs", "cli_version": "0.100.0", "source": "cli", "model_provider": "openai"})
	for range turns {
		say("user", "user_message", "input_text", w.line(w.around(150)))
		say("assistant", "agent_message", "output_text", w.markdown(w.around(1000)))
	}
	name := fmt.Sprintf("sessions/%s-%s.jsonl", at.Format("2006/01/02/rollout-2006-01-02T15-04-05"), id)
	rig.Check(w, markettest.Files{name: string(content)}.Write(w.ownCodex))
	return id
}
