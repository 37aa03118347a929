package imagetest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"

	"codexbridge/addon/e2e/rig"
)

// Socket returns a client whose every request goes to the add-on's control socket.
func (c *Container) Socket() *http.Client { return socket(c.Data) }

func socket(data string) *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", data+"/bridge/control.sock")
	}}}
}

// API sends body as JSON to a route under api/, which must succeed, and returns the answer.
func (c *Container) API(method, path string, body any) string {
	c.t.Helper()
	return call(c.t, c.Socket(), method, path, body)
}

func call(t rig.T, client *http.Client, method, path string, body any) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	encoded, err := json.Marshal(body)
	rig.Check(t, err)
	request, err := http.NewRequestWithContext(ctx, method, "http://addon/api/"+path, bytes.NewReader(encoded))
	rig.Check(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	rig.Check(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= 300 {
		t.Fatalf("%s %s: %s %s, %v", method, path, response.Status, answer, err)
	}
	return string(answer)
}
