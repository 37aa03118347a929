package api

import (
	"io"
	"math"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/workspace"
)

// FilePath names something in a workspace, from its top.
type FilePath struct {
	Path string `json:"path"`
}

// FileQuery holds the words to be found in paths.
type FileQuery struct {
	Query string `json:"query"`
}

// A spot is the path that a request names, in its open workspace.
type spot struct {
	*echo.Context
	root *workspace.Root
	path string
	// isDirectoryPath is set if the path as sent can only name a directory.
	isDirectoryPath bool
}

// at describes a route whose pattern has :workspace and, unless it means the top, the parameter path.
func at[In, Out any](s *Server, pattern, summary string, do func(spot, In) (Out, error)) route {
	return call(pattern, summary, func(c *echo.Context, in In) (out Out, err error) {
		typed, err := workspace.FromToken(c.QueryParam("path"))
		if err != nil {
			return out, err
		}
		clean, err := workspace.Clean(typed)
		if err != nil {
			return out, err
		}
		root, err := s.openWorkspace(c)
		if err != nil {
			return out, err
		}
		defer root.Close()
		return do(spot{c, root, clean, workspace.IsDirectoryPath(typed)}, in)
	})
}

func (s *Server) fileRoutes() []route {
	const files = " /api/workspaces/:workspace/"
	sending := func(pattern, summary, media string, send func(spot) error) route {
		r := at(s, pattern, summary, func(c spot, _ none) (none, error) { return none{}, send(c) })
		r.media = media
		return r
	}
	return []route{
		at(s, "GET"+files+"files?path&limit&batch", "Describe a file, or list a folder's first 200 entries", func(c spot, _ none) (workspace.FileListing, error) {
			limit, err := c.number("limit", 200)
			if err != nil {
				return workspace.FileListing{}, err
			}
			return c.root.List(c.path, int(limit))
		}),
		at(s, "POST"+files+"files?path&size&existing&batch", "Upload the whole body as a file; existing can be replace or keep", receiveFile).taking(math.MaxInt64), // the workspace says what fits
		at(s, "GET"+files+"room?path&size&existing&batch", "Learn whether that upload would be refused", func(c spot, _ none) (none, error) {
			_, err := c.arrival()
			return none{}, err
		}),
		at(s, "PATCH"+files+"files?path", "Rename or move a file or folder, to a path that is free; a path that ends in a slash is the folder to move it into", func(c spot, in FilePath) (out FilePath, err error) {
			out.Path, err = c.root.Rename(c.path, in.Path)
			return out, err
		}),
		at(s, "DELETE"+files+"files?path&permanent", "Move a file or folder to the trash, or with permanent=true delete it for good", func(c spot, _ none) (none, error) {
			defer s.Changes.Note("trash")
			return none{}, trashOrDelete(c.Context, c.root, c.path)
		}),
		at(s, "POST"+files+"folders?batch", "Make a folder", func(c spot, in FilePath) (out FilePath, err error) {
			out.Path, err = c.root.MakeFolder(in.Path)
			return out, err
		}),
		at(s, "POST"+files+"search", "Find up to 50 files and folders by words in their paths", func(c spot, in FileQuery) ([]workspace.FileEntry, error) {
			return c.root.Search(c.Request().Context(), in.Query)
		}),
		at(s, "GET"+files+"text?path&encoding", "Read a file as text: UTF-8, the workspace's encoding, or the given one", func(c spot, _ none) (workspace.FileText, error) {
			return c.root.ReadText(c.path, c.QueryParam("encoding"))
		}),
		at(s, "PUT"+files+"text?path", "Save a text, unless the file has changed since it was read", func(c spot, in workspace.FileEdit) (workspace.FileText, error) {
			return c.root.SaveText(c.path, in)
		}),
		sending("GET"+files+"download?path", "Download a file, or a folder as a zip", echo.MIMEOctetStream, sendFile),
		sending("GET"+files+"picture?path&v", "Read an image for a preview; v only tells its versions apart", "image/*", func(c spot) error {
			file, media, err := c.root.Picture(c.path)
			if err != nil {
				return err
			}
			defer file.Close()
			return c.Stream(http.StatusOK, media, file)
		}),
	}
}

func (c spot) number(name string, otherwise int64) (int64, error) {
	if c.QueryParam(name) == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseUint(c.QueryParam(name), 10, 63)
	if err != nil {
		return 0, problem.New(problem.Invalid, "bad_number", "The %s must be a whole number.", name)
	}
	return int64(n), nil
}

// arrival returns the upload that a request announces, unless it would be refused.
func (c spot) arrival() (in workspace.Arrival, err error) {
	if c.isDirectoryPath {
		return in, problem.New(problem.Invalid, "bad_path", "The path %.200q names a folder. Add the file's name to it.", c.path+"/")
	}
	in = workspace.Arrival{Path: c.path, Existing: c.QueryParam("existing")}
	if in.Size, err = c.number("size", c.Request().ContentLength); err == nil {
		_, err = c.root.Expect(in)
	}
	return in, err
}

func receiveFile(c spot, _ none) (workspace.FileEntry, error) {
	in, err := c.arrival()
	if err != nil {
		return workspace.FileEntry{}, err
	}
	body := patient{c.Context}
	entry, err := c.root.Upload(in, body)
	if err != nil { // a browser that is still sending would report a broken connection in place of the cause
		io.CopyN(io.Discard, body, workspace.MaxUpload)
	}
	return entry, err
}

// patient reads a body for as long as it keeps coming and its sender stays paired.
type patient struct{ c *echo.Context }

func (p patient) Read(data []byte) (int, error) {
	if err := p.c.Request().Context().Err(); err != nil {
		return 0, err
	}
	control := http.NewResponseController(p.c.Response())
	control.SetReadDeadline(time.Now().Add(bodyTimeout))
	n, err := p.c.Request().Body.Read(data)
	if err == io.EOF {
		control.SetReadDeadline(time.Time{})
	}
	return n, err
}

// sendFile never names the content's own type, so that no browser shows or runs it.
func sendFile(c spot) error {
	found, err := c.root.List(c.path, 0)
	if err != nil {
		return err
	}
	name := path.Base(path.Join(c.root.Dir(), c.path))
	c.Response().Header().Set("Content-Type", echo.MIMEOctetStream)
	if found.Kind == workspace.Folder {
		saveAs(c.Context, name+".zip")
		return c.root.Zip(c.path, c.Response())
	}
	file, info, err := c.root.Open(c.path)
	if err != nil {
		return err
	}
	defer file.Close()
	saveAs(c.Context, name)
	http.ServeContent(c.Response(), c.Request(), "", info.ModTime(), file)
	return nil
}
