package hass

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// maxReply bounds what is read of one REST reply.
const maxReply = 16 << 20

// Fetch calls Core's REST API at a path such as /states/sensor.x, with body, if
// not nil, as JSON. A refusal is an *Error whose code is the HTTP status.
func (c *Core) Fetch(ctx context.Context, method, path string, body any) ([]byte, error) {
	reply, _, err := c.fetch(ctx, method, path, body)
	return reply, err
}

func (c *Core) fetch(ctx context.Context, method, path string, body any) (_ []byte, status int, _ error) {
	if c.Connection().State == Refused { // each try would count towards a ban
		return nil, 0, ErrDown
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, 0, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.API+path, &content)
	if err != nil {
		return nil, 0, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.Token}, "Content-Type": {"application/json"}}
	response, err := cmp.Or(c.HTTP, direct).Do(request)
	if err != nil {
		return nil, 0, ErrDown
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch status = response.StatusCode; {
	case err != nil, status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		return nil, status, ErrDown
	case len(reply) > maxReply:
		return nil, status, fmt.Errorf("the reply of Home Assistant is larger than %d MiB", maxReply>>20)
	case status >= 300:
		refusal := &Error{Message: response.Status}
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") && len(reply) > 0 {
			refusal.Message = fmt.Sprintf("%.500s", bytes.TrimSpace(reply))
		}
		json.Unmarshal(reply, refusal)
		refusal.Code = strconv.Itoa(status)
		return nil, status, refusal
	}
	return reply, status, nil
}

var errCameraOff = errors.New("it is switched off")

// Snapshot returns a camera's picture. The query, such as "width=640&height=480", may be empty.
func (c *Core) Snapshot(ctx context.Context, camera, query string) ([]byte, error) {
	picture, status, err := c.fetch(ctx, http.MethodGet, "/camera_proxy/"+camera+"?"+query, nil)
	// That is Core's answer for such a camera, and also a proxy's while Core is down.
	if status == http.StatusServiceUnavailable && c.Connection().State == Connected {
		err = errCameraOff
	}
	return picture, err
}
