package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/problem"
)

// boundWait keeps a body that never comes from holding a connection. The
// server waits for one before it replies, even where no handler reads it.
func boundWait(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c *echo.Context) error {
		if c.Request().ContentLength != 0 {
			http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(bodyTimeout))
		}
		return next(c)
	}
}

func readBody(c *echo.Context, limit int64, into any) error {
	if media, _, _ := mime.ParseMediaType(c.Request().Header.Get("Content-Type")); media != echo.MIMEApplicationJSON {
		return badJSON("its Content-Type must be application/json")
	}
	body, err := readAll(c, limit)
	if err != nil {
		return err
	}
	return decodeObject(body, into)
}

func readAll(c *echo.Context, limit int64) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(replyOf(c).Unwrap(), c.Request().Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge(limit)
	} else if err != nil {
		return nil, badJSON(err.Error())
	}
	http.NewResponseController(c.Response()).SetReadDeadline(time.Time{})
	return body, nil
}

// decodeObject refuses whatever decoding would silently change or leave out.
func decodeObject(body []byte, into any) error {
	if !utf8.Valid(body) || !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return badJSON("it must be a JSON object, in UTF-8")
	}
	if nesting(body) > maxNesting {
		return badJSON(fmt.Sprintf("it is nested more than %d deep", maxNesting))
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return badJSON(mismatch.Field + " cannot be a JSON " + mismatch.Value)
	} else if err != nil {
		return badJSON(strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := decoder.Token(); err != io.EOF {
		return badJSON("something follows the object")
	}
	return nil
}

// nesting returns how deep the brackets of a JSON text go.
func nesting(text []byte) (deepest int) {
	for i, depth, quoted := 0, 0, false; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '{' || b == '[':
			depth++
			deepest = max(deepest, depth)
		case b == '}' || b == ']':
			depth--
		}
	}
	return deepest
}

func tooLarge(limit int64) error {
	size := fmt.Sprint(limit>>10, " KiB")
	if limit%(1<<20) == 0 {
		size = fmt.Sprint(limit>>20, " MiB")
	}
	return problem.New(problem.TooLarge, "too_large", "That is larger than the limit of %s.", size)
}

func badJSON(why string) error {
	return problem.New(problem.Invalid, "bad_json", "The request cannot be read: %.200s.", why)
}
