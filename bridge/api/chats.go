package api

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

func (s *Server) chatRoutes() []route {
	return []route{
		get("GET /api/chats?archived&before", "List a page of chats, or with archived=true of the archive", func(c *echo.Context) (transcript.ChatPage, error) {
			return s.Transcripts.List(c.QueryParam("archived") == "true", c.QueryParam("before"))
		}),
		call("POST /api/chats", "Make a chat", func(_ *echo.Context, in chat.NewChat) (transcript.Chat, error) {
			return s.Chats.Create(in)
		}),
		get("GET /api/chats/:id", "Read a chat's summary", func(c *echo.Context) (transcript.Chat, error) {
			record, err := s.Transcripts.Get(c.Param("id"))
			return record.Chat, err
		}),
		call("PATCH /api/chats/:id", "Change a chat; a running turn keeps its settings", func(c *echo.Context, in chat.Options) (transcript.Chat, error) {
			return s.Chats.Configure(c.Param("id"), in)
		}),
		get("GET /api/chats/:id/items?before&from", "Read the last page of items, the one below a seq, or the one from a seq on", s.items),
		download("GET /api/chats/:id/items/:seq/text", "Read an item's whole text", "text/plain", s.itemText),
		download("GET /api/chats/:id/export", "Download the chat", "text/markdown", s.export),
		call("POST /api/chats/:id/messages", "Send a message, which runs or is queued", func(c *echo.Context, in chat.NewMessage) (chat.Receipt, error) {
			return s.Chats.Send(c.Param("id"), in)
		}),
		get("GET /api/chats/:id/queue", "List the queued messages", func(c *echo.Context) ([]transcript.Message, error) {
			return s.Transcripts.Queue(c.Param("id"))
		}),
		act("DELETE /api/chats/:id/queue/:message", "Remove a queued message", func(c *echo.Context) error {
			return s.Chats.Withdraw(c.Param("id"), c.Param("message"))
		}),
		act("POST /api/chats/:id/stop", "Stop the turn and pause the queue", func(c *echo.Context) error {
			return s.Chats.Stop(c.Param("id"))
		}),
		act("POST /api/chats/:id/resume", "Let a paused queue move", func(c *echo.Context) error {
			return s.Chats.Resume(c.Param("id"))
		}),
		call("PATCH /api/chats/:id/queue/:message", "Edit a queued message, or steer with it", func(c *echo.Context, in chat.Revision) (none, error) {
			return none{}, s.Chats.Revise(c.Param("id"), c.Param("message"), in)
		}),
		act("PUT /api/chats/:id/queue/:message/holds/:hold", "Keep a queued message from starting for 75 seconds, under an id of the client's; a repeat renews the hold", func(c *echo.Context) error {
			return s.Chats.HoldMessage(c.Param("id"), c.Param("message"), c.Param("hold"))
		}),
		act("DELETE /api/chats/:id/queue/:message/holds/:hold", "End a hold on a queued message", func(c *echo.Context) error {
			return s.Chats.ReleaseMessage(c.Param("id"), c.Param("message"), c.Param("hold"))
		}),
		call("POST /api/chats/:id/fork", "Copy an idle chat", func(c *echo.Context, in chat.NewFork) (transcript.Chat, error) {
			return s.Chats.Fork(c.Request().Context(), c.Param("id"), in)
		}),
		act("DELETE /api/chats/:id/goal", "Clear the goal, once Codex confirms it", func(c *echo.Context) error {
			return s.Chats.ClearGoal(c.Request().Context(), c.Param("id"))
		}),
		act("DELETE /api/chats/:id", "Stop the chat and delete it", func(c *echo.Context) error {
			return s.Chats.Delete(c.Request().Context(), c.Param("id"))
		}),

		call("POST /api/search", "Search titles and messages", func(c *echo.Context, in transcript.Query) (transcript.Results, error) {
			return s.Transcripts.Search(c.Request().Context(), in)
		}),
		get("GET /api/inbox", "List the chats that wait for an answer or are unread", func(*echo.Context) ([]transcript.Chat, error) {
			return s.Chats.Inbox()
		}),
		get("GET /api/drafts/:id", "Read the caller's draft for a chat, or for the id new", func(c *echo.Context) (transcript.Draft, error) {
			return s.Transcripts.Draft(c.Param("id"), userOf(c))
		}),
		call("PUT /api/drafts/:id", "Keep a draft for 7 days; an empty one removes it", func(c *echo.Context, in transcript.Draft) (none, error) {
			return none{}, s.Chats.SetDraft(c.Param("id"), userOf(c), in)
		}),
		get("GET /api/settings", "Read what applies to every chat", func(*echo.Context) (chat.Settings, error) {
			return s.Chats.Settings()
		}),
		call("PUT /api/settings", "Change what applies to every chat", func(_ *echo.Context, in chat.Settings) (chat.Settings, error) {
			return s.Chats.SetSettings(in)
		}),

		get("POST /api/images", "Upload a PNG, JPEG, GIF or WebP image, as the whole body", s.upload).taking(transcript.MaxImage),
		download("GET /api/images/:image", "Read an uploaded image", "image/*", func(c *echo.Context) error {
			return s.image(c, transcript.Uploads)
		}),
		download("GET /api/chats/:id/images/:image", "Read one of a chat's images", "image/*", func(c *echo.Context) error {
			return s.image(c, c.Param("id"))
		}),
	}
}

func (s *Server) items(c *echo.Context) (transcript.ItemPage, error) {
	read := s.Transcripts.Items
	if c.QueryParam("from") != "" {
		read = s.Transcripts.ItemsFrom
	}
	n, err := seq(cmp.Or(c.QueryParam("from"), c.QueryParam("before"), "0"))
	if err != nil {
		return transcript.ItemPage{}, err
	}
	return read(c.Param("id"), n)
}

func (s *Server) itemText(c *echo.Context) error {
	n, err := seq(c.Param("seq"))
	if err != nil {
		return err
	}
	text, err := s.Transcripts.Text(c.Param("id"), n)
	if err != nil {
		return err
	}
	defer text.Close()
	return c.Stream(http.StatusOK, echo.MIMETextPlainCharsetUTF8, text)
}

func (s *Server) export(c *echo.Context) error {
	record, err := s.Transcripts.Get(c.Param("id"))
	if err != nil {
		return err
	}
	name := strings.NewReplacer("/", " ", `\`, " ").Replace(cmp.Or(record.Title, "New chat")) + ".md"
	saveAs(c, name)
	c.Response().Header().Set("Content-Type", "text/markdown; charset=utf-8")
	return s.Transcripts.Export(record.ID, c.Response())
}

func (s *Server) upload(c *echo.Context) (transcript.Upload, error) {
	content, err := readAll(c, transcript.MaxImage)
	if err != nil {
		return transcript.Upload{}, err
	}
	return s.Transcripts.Upload(content)
}

func (s *Server) image(c *echo.Context, chat string) error {
	file, err := s.Transcripts.Image(chat, c.Param("image"))
	if err != nil {
		return err
	}
	defer file.Close()
	c.Response().Header().Set("Cache-Control", "private, max-age=86400, immutable") // it is named by its content
	media := transcript.ImageType(c.Param("image"))
	if !strings.HasPrefix(media, "image/") {
		saveAs(c, "page.pdf")
	}
	return c.Stream(http.StatusOK, media, file)
}

// userOf names the person behind a request. A desktop has only one, with no name.
func userOf(c *echo.Context) string { return sessionOf(c).User }

func seq(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, problem.New(problem.Invalid, "bad_seq", "An item is named by its seq, a whole number.")
	}
	return int(n), nil
}
