package chat

import (
	"os"
	"path/filepath"
	"testing"

	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

func TestBackfillMarksWorkspacesWithEarlierHomeData(t *testing.T) {
	service := withWaitingChat(t, &prompt{})
	service.Workspaces = &workspace.Folders{Dir: t.TempDir(), DB: service.DB}
	tests := []struct {
		name     string
		homeRead bool
		item     transcript.Item
		expected bool
	}{
		{"renamed-csv", true, transcript.Item{Kind: transcript.Tool, Chart: &transcript.Chart{File: "home-data/a.csv"}}, true},
		{"notes", true, transcript.Item{Kind: transcript.Changed}, true},
		{"csv-of-deleted-chat", false, transcript.Item{Kind: transcript.Answer}, true},
		{"read-only", true, transcript.Item{Kind: transcript.Tool, Chart: &transcript.Chart{}}, false},
		{"unrelated", false, transcript.Item{Kind: transcript.Changed}, false},
	}
	for _, test := range tests {
		_, err := service.Workspaces.Ensure(test.name)
		succeed(t, err)
		_, err = service.Transcripts.Create(transcript.Chat{ID: test.name, Workspace: test.name})
		succeed(t, err)
		live, _, err := service.Transcripts.Begin(test.name, transcript.Message{ID: "m", Text: "hello"})
		succeed(t, err)
		live.Amend(func(record *transcript.Record) { record.HomeRead = test.homeRead })
		live.Close("item", test.item)
		succeed(t, live.End(transcript.Item{Status: transcript.Completed}, ""))
	}
	csvDirectory := filepath.Join(service.Workspaces.Dir, "csv-of-deleted-chat", "home-data")
	succeed(t, os.Mkdir(csvDirectory, 0o755))
	succeed(t, os.WriteFile(filepath.Join(csvDirectory, "a.csv"), nil, 0o644))

	succeed(t, service.backfillWorkspaceMarks())
	for _, test := range tests {
		if marked, err := service.hasWorkspaceMark(test.name); err != nil || marked != test.expected {
			t.Errorf("workspace %s: marked = %t, err = %v, expected %t", test.name, marked, err, test.expected)
		}
	}

	succeed(t, service.setWorkspaceMark("notes", false))
	if marked, err := service.refreshWorkspaceMark("notes"); err != nil || marked {
		t.Errorf("after clearing: marked = %t, err = %v", marked, err)
	}
}
