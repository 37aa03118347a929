package transcript

import (
	"maps"
	"testing"

	"codexbridge/bridge/store"
)

func TestListChartFilesReturnsOnlyThoseOfTheWorkspace(t *testing.T) {
	s, _ := opened(t)
	for _, workspace := range []string{"first", "second"} {
		requireNoError(t, s.db.Update(func(tx store.Tx) error {
			var record Record
			record.ID = "chat-" + workspace
			record.Workspace = workspace
			record.HomeRead = true
			if err := chats.Put(tx, record.ID, record); err != nil {
				return err
			}
			return items.Put(tx, record.ID+"/"+ordinal(1), Item{Chart: &Chart{File: workspace + ".csv"}})
		}))
	}
	paths, err := s.ListChartFiles("first")
	requireNoError(t, err)
	if expected := map[string]bool{"first.csv": true}; !maps.Equal(paths, expected) {
		t.Errorf("paths = %v, expected %v", paths, expected)
	}
}
