package home

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newService returns an open Service with an empty default workspace and no Core.
func newService(t *testing.T) *Service {
	t.Helper()
	db, err := store.Open(filepath.Join(t.TempDir(), "bridge.db"))
	requireNoError(t, err)
	t.Cleanup(func() { db.Close() })
	workspaces := &workspace.Folders{Dir: t.TempDir(), DB: db}
	requireNoError(t, os.Mkdir(filepath.Join(workspaces.Dir, workspace.Default), 0o755))
	service := &Service{DB: db, Workspaces: workspaces, Changes: new(feed.Changes)}
	service.ListChartFiles = func(string) (map[string]bool, error) { return nil, nil }
	requireNoError(t, service.Open())
	return service
}

func readWorkspaceFile(t *testing.T, service *Service, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(service.Workspaces.Dir, workspace.Default, path))
	requireNoError(t, err)
	return string(content)
}

func TestCSVNeverOverwritesExistingFile(t *testing.T) {
	v := &view{Service: newService(t), zone: time.UTC}
	expectedPaths := []string{"home-data/energy.csv", "home-data/energy (2).csv", "home-data/energy (3).csv"}
	values := []string{"first", "second", "third"}
	for i, value := range values {
		table := figures{header: []string{"time", "id", "name", "state", "unit"}, rows: []row{{values: []string{value}}}}
		path, err := v.saveCSV(workspace.Default, "energy.csv", table)
		requireNoError(t, err)
		if path != expectedPaths[i] {
			t.Errorf("path = %q, expected %q", path, expectedPaths[i])
		}
	}
	for i, path := range expectedPaths {
		if content := readWorkspaceFile(t, v.Service, path); !strings.Contains(content, values[i]) {
			t.Errorf("%s contains %q, expected the row %q", path, content, values[i])
		}
	}
}

func TestCSVSkipsThePathOfAnOlderChartsDeletedFile(t *testing.T) {
	v := &view{Service: newService(t), zone: time.UTC}
	v.ListChartFiles = func(string) (map[string]bool, error) { return map[string]bool{"home-data/energy.csv": true}, nil }
	path, err := v.saveCSV(workspace.Default, "energy.csv", figures{header: []string{"time"}})
	requireNoError(t, err)
	if expected := "home-data/energy (2).csv"; path != expected {
		t.Errorf("path = %q, expected %q", path, expected)
	}
}
