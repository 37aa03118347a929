package api

import (
	"mime"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/problem"
)

const (
	// maxBody holds the longest message with every byte escaped.
	maxBody = 6*chat.MaxMessage + 1<<10
	// maxOpenBody is all that is read from a caller who has not paired.
	maxOpenBody = 4 << 10
	// maxTarget bounds a path with its query. The longest path of a file takes a third of it.
	maxTarget   = 16 << 10
	maxNesting  = 100
	bodyTimeout = 2 * time.Minute
)

// An audience is who may call a route.
type audience int

const (
	paired audience = iota
	anyone
	socketOnly
)

// A route is one operation, with what its description needs.
type route struct {
	method, path, summary string
	audience              audience
	query                 string       // the names of its query parameters, joined by &
	in, out               reflect.Type // of the JSON bodies; nil for none
	media                 string       // of a reply that is not JSON
	limit                 int64        // of its body
	serve                 func(c *echo.Context, limit int64) error
}

// none stands for a missing body.
type none struct{}

// call describes a route, such as "GET /api/chats", that takes and gives JSON.
func call[In, Out any](pattern, summary string, do func(*echo.Context, In) (Out, error)) route {
	r := route{summary: summary, limit: maxBody, in: bodyType[In](), out: bodyType[Out]()}
	r.method, r.path, _ = strings.Cut(pattern, " ")
	r.path, r.query, _ = strings.Cut(r.path, "?")
	r.serve = func(c *echo.Context, limit int64) error {
		var in In
		if r.in != nil {
			if err := readBody(c, limit, &in); err != nil {
				return err
			}
		}
		out, err := do(c, in)
		switch {
		case err != nil || replyOf(c).Committed:
			return err
		case r.out == nil:
			return c.NoContent(http.StatusNoContent)
		}
		return c.JSON(http.StatusOK, out)
	}
	return r
}

// get describes a route that takes no body.
func get[Out any](pattern, summary string, do func(*echo.Context) (Out, error)) route {
	return call(pattern, summary, func(c *echo.Context, _ none) (Out, error) { return do(c) })
}

// act describes a route with no JSON body in either direction.
func act(pattern, summary string, do echo.HandlerFunc) route {
	return get(pattern, summary, func(c *echo.Context) (none, error) { return none{}, do(c) })
}

// download describes a route that writes a reply of the given media type.
func download(pattern, summary, media string, do echo.HandlerFunc) route {
	r := act(pattern, summary, do)
	r.media = media
	return r
}

// replyOf never fails, since nothing here replaces Echo's writer.
func replyOf(c *echo.Context) *echo.Response { return c.Response().(*echo.Response) }

// saveAs has the browser save the reply as a file.
func saveAs(c *echo.Context, name string) {
	c.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func (r route) openTo(a audience) route {
	if r.audience = a; a == anyone {
		r.limit = maxOpenBody
	}
	return r
}

// taking has the route take a body of up to limit bytes, which it reads itself.
func (r route) taking(limit int64) route {
	r.limit = limit
	return r
}

// refusing has the routes answer with why, unless that is nil.
func refusing(why error, routes ...route) []route {
	for i := 0; i < len(routes) && why != nil; i++ {
		routes[i].serve = func(*echo.Context, int64) error { return why }
	}
	return routes
}

func (r route) handle(c *echo.Context) error {
	header := c.Response().Header()
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	switch request := c.Request(); {
	case len(request.RequestURI) > maxTarget:
		return problem.New(problem.TooLarge, "too_large", "A request's path and query hold up to %d KiB.", maxTarget>>10)
	case request.ContentLength > r.limit:
		return tooLarge(r.limit)
	}
	return r.serve(c, r.limit)
}

func bodyType[T any]() reflect.Type {
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[none]() {
		return t
	}
	return nil
}
