// Package e2e tests the whole binary through the doors that people use: the
// command line, HTTP and the WebSocket. Each test has a server, a real Codex
// and a scripted cloud of its own. Package rig holds the harness.
package e2e
