package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/workspace"
)

// files calls the routes of the workspace that --workspace names.
type files struct {
	*client
	workspace string
	batchID   string // set during an upload, which then survives a rename of the workspace
}

func (f *files) route(name, at string) string {
	route := workspacePath(f.workspace) + "/" + name + "?path=" + workspace.Token(at)
	if f.batchID != "" {
		route += "&batch=" + f.batchID
	}
	return route
}

func (f *files) list(ctx context.Context, at string, limit int) (workspace.FileListing, error) {
	return fetch[workspace.FileListing](ctx, f.client, http.MethodGet, fmt.Sprint(f.route("files", at), "&limit=", limit), nil)
}

func fileCommand(c *client) *cobra.Command {
	f := &files{client: c}
	list := query("list [PATH]", "List a folder, by default the workspace's top", func(cmd *cobra.Command, args []string) ([]workspace.FileEntry, error) {
		listing, err := f.list(cmd.Context(), strings.Join(args, ""), math.MaxInt32)
		if listing.Kind != workspace.Folder {
			return []workspace.FileEntry{listing.FileEntry}, err
		}
		return listing.Entries, err
	}, printFiles)
	cmd := group("file", "List, add and fetch a workspace's files", list, f.putCommand(), f.deleteCommand(),
		query("find WORDS", "Find files by words in their paths", func(cmd *cobra.Command, args []string) ([]workspace.FileEntry, error) {
			return fetch[[]workspace.FileEntry](cmd.Context(), c, http.MethodPost, f.route("search", ""), api.FileQuery{Query: args[0]})
		}, printFiles),
		f.newGetCommand(),
		action("mkdir PATH", "Make a folder", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodPost, f.route("folders", ""), api.FilePath{Path: args[0]}, nil)
		}),
		action("rename PATH NEW", "Rename a file or folder, or with a NEW that ends in a slash move it into that folder", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodPatch, f.route("files", args[0]), api.FilePath{Path: args[1]}, nil)
		}),
	)
	cmd.PersistentFlags().StringVar(&f.workspace, "workspace", workspace.Default, "the workspace's `name`")
	return cmd
}

func printFiles(w io.Writer, entries []workspace.FileEntry) {
	for _, entry := range entries {
		size := string(entry.Kind)
		if entry.Kind == workspace.File {
			size = fmt.Sprint(entry.Size)
		}
		fmt.Fprintf(w, "%10s  %s  %s\n", size, entry.Modified.Local().Format(time.DateTime), strings.ReplaceAll(entry.Path, "\n", `\n`))
	}
}

func (f *files) putCommand() *cobra.Command {
	var replace bool
	cmd := query("put SOURCE [PATH]", "Upload a file, a folder, or with - stdin, as PATH or into the folder there",
		func(cmd *cobra.Command, args []string) ([]workspace.FileEntry, error) {
			f.batchID = rand.Text()
			p := putter{files: f, cmd: cmd, added: []workspace.FileEntry{}}
			if replace {
				p.existing = workspace.Replace
			}
			err := p.put(args[0], strings.Join(args[1:], ""))
			if refused, ok := errors.AsType[*problem.Problem](err); ok && refused.Code == "exists" {
				err = fmt.Errorf("%w Add --replace to overwrite it", err)
			}
			if err != nil && len(p.added) > 0 {
				err = fmt.Errorf("stopped after %d files: %w", len(p.added), err)
			}
			return p.added, err
		}, printFiles)
	cmd.Flags().BoolVar(&replace, "replace", false, "overwrite files that are there")
	return cmd
}

type putter struct {
	*files
	cmd      *cobra.Command
	existing string
	added    []workspace.FileEntry
}

func (p *putter) put(source, to string) error {
	if source == "-" {
		return p.send(to, "", p.cmd.InOrStdin())
	}
	absolute, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	if there, _ := p.list(p.cmd.Context(), to, 0); there.Kind == workspace.Folder || strings.HasSuffix(to, "/") {
		to = cmp.Or(to, ".") + "/" + filepath.Base(absolute)
	}
	if source, err = filepath.EvalSymlinks(source); err != nil {
		return err
	}
	return filepath.WalkDir(source, func(local string, entry fs.DirEntry, err error) error {
		below, _ := filepath.Rel(source, local)
		switch name := path.Join(cmp.Or(to, filepath.Base(absolute)), below); {
		case err != nil:
			return err
		case entry.IsDir():
			if there, _ := p.list(p.cmd.Context(), name, 0); there.Kind == workspace.Folder {
				return nil
			}
			return p.do(p.cmd.Context(), http.MethodPost, p.route("folders", ""), api.FilePath{Path: name}, nil)
		case entry.Type().IsRegular():
			return p.sendFile(name, local)
		case local == source:
			return fmt.Errorf("%s is not a file or a folder; to upload a stream, give - and a path", local)
		}
		fmt.Fprintf(p.cmd.ErrOrStderr(), "left out %q, which is not an ordinary file\n", local)
		return nil
	})
}

func (p *putter) sendFile(name, local string) error {
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return p.send(name, fmt.Sprint(info.Size()), file)
}

// send asks first, since a refusal that overtakes a long body can be lost.
func (p *putter) send(name, size string, content io.Reader) error {
	terms := "&size=" + size + "&existing=" + p.existing
	if err := p.do(p.cmd.Context(), http.MethodGet, p.route("room", name)+terms, nil, nil); err != nil {
		return err
	}
	entry, err := fetch[workspace.FileEntry](p.cmd.Context(), p.client, http.MethodPost, p.route("files", name)+terms, content)
	if err == nil {
		p.added = append(p.added, entry)
	}
	return err
}

func (f *files) newGetCommand() *cobra.Command {
	var encoding string
	cmd := action("get PATH", "Write a file, or a folder as a zip, to stdout", func(cmd *cobra.Command, args []string) error {
		out := cmd.OutOrStdout()
		if !isTerminal(out) && encoding == "" {
			return f.do(cmd.Context(), http.MethodGet, f.route("download", args[0]), nil, out)
		}
		text, err := fetch[workspace.FileText](cmd.Context(), f.client, http.MethodGet, f.route("text", args[0])+"&encoding="+url.QueryEscape(encoding), nil)
		switch code := getProblemCode(err); {
		case code == "unknown_encoding":
			return fmt.Errorf("%w Add --encoding NAME, or store it with `workspace set NAME --encoding NAME`", err)
		case code != "" && code != "no_file" && encoding == "":
			return fmt.Errorf("%w Redirect the output to get it as it is", err)
		case err != nil:
			return err
		}
		if isTerminal(out) {
			out = inert(out)
		}
		_, err = fmt.Fprint(out, text.Text)
		return err
	})
	cmd.Flags().StringVar(&encoding, "encoding", "", "decode the file from the encoding with this `name`, such as Windows-1250, and write UTF-8")
	return cmd
}

func (f *files) deleteCommand() *cobra.Command {
	return newDeleteCommand("delete PATH", "Move a file or folder to the trash", func(cmd *cobra.Command, name string, permanent bool) error {
		if !confirm(cmd, formatDeleteQuestion(name, permanent)) {
			return errUnconfirmed
		}
		return f.do(cmd.Context(), http.MethodDelete, fmt.Sprint(f.route("files", name), "&permanent=", permanent), nil, nil)
	})
}
