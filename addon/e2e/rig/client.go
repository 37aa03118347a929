package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"codexbridge/bridge/api"
	"codexbridge/bridge/problem"
)

// Body is a JSON object to send.
type Body = map[string]any

// Client calls the API as one browser would.
type Client struct {
	URL       string            // where the server listens, without a final slash
	Header    http.Header       // sent with each request: Host, Origin and, once paired, Cookie
	Transport http.RoundTripper // optional

	t T
}

// NewClient returns a browser that has not paired.
func NewClient(t T, url string) *Client {
	return &Client{URL: url, Header: http.Header{"Origin": {url}, "Content-Type": {"application/json"}}, t: t}
}

// Pair returns a browser that has followed the link in printed.
func Pair(t T, printed string) *Client {
	t.Helper()
	url, code := ParseLink(t, printed)
	c := NewClient(t, url)
	for _, cookie := range c.Post("api/pair", Body{"code": code}).Cookies() {
		c.Header.Add("Cookie", cookie.Name+"="+cookie.Value)
	}
	return c
}

// With returns a copy of the client that sends another value for one header.
func (c *Client) With(header, value string) *Client {
	other := *c
	other.Header = c.Header.Clone()
	other.Header.Set(header, value)
	return &other
}

// Reply is a response that has been read to its end.
type Reply struct {
	*http.Response
	Text string

	t T
}

// Try sends a request from any goroutine. A string body goes as it is, nil as
// no body, and anything else as JSON.
func (c *Client) Try(method, path string, body any) (Reply, error) {
	var content []byte
	if text, ok := body.(string); ok {
		content = []byte(text)
	} else if body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			return Reply{}, err
		}
	}
	request, err := http.NewRequest(method, c.URL+"/"+path, bytes.NewReader(content))
	if err != nil {
		return Reply{}, err
	}
	request.Header, request.Host = c.Header.Clone(), c.Header.Get("Host")
	response, err := (&http.Client{Timeout: Patience, Transport: c.Transport}).Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Reply{response, string(text), c.t}, err
}

// Do sends a request and returns the reply, whatever its status.
func (c *Client) Do(method, path string, body any) Reply {
	c.t.Helper()
	reply, err := c.Try(method, path, body)
	Check(c.t, err)
	return reply
}

// Get, Post, Patch and Delete expect success.
func (c *Client) Get(path string) Reply {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil).OK()
}

func (c *Client) Post(path string, body any) Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body).OK()
}

func (c *Client) Patch(path string, body any) Reply {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body).OK()
}

func (c *Client) Delete(path string) Reply {
	c.t.Helper()
	return c.Do(http.MethodDelete, path, nil).OK()
}

// Status reads api/status.
func (c *Client) Status() api.Status {
	c.t.Helper()
	return Decode[api.Status](c.t, c.Get("api/status").Text)
}

func (r Reply) String() string {
	return fmt.Sprintf("%s %.100s answered %d %.300s", r.Request.Method, r.Request.URL.RequestURI(), r.StatusCode, r.Text)
}

// OK expects a 2xx status.
func (r Reply) OK() Reply {
	r.t.Helper()
	if r.StatusCode/100 != 2 {
		r.t.Fatalf("%s", r)
	}
	return r
}

// Refused expects the status, with a code and a message, and returns them.
func (r Reply) Refused(status int) problem.Problem {
	r.t.Helper()
	var p problem.Problem
	if r.StatusCode != status || json.Unmarshal([]byte(r.Text), &p) != nil || p.Code == "" || p.Message == "" {
		r.t.Fatalf("%s; want %d with a code and a message", r, status)
	}
	return p
}

// Decode reads text as JSON.
func Decode[V any](t T, text string) (v V) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("read %.300q as %T: %v", text, v, err)
	}
	return v
}
