package market

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"codexbridge/bridge/egress"
	"codexbridge/bridge/problem"
)

const (
	maxDownload  = 256 << 20
	maxRedirects = 5
	fetchLimit   = 5 * time.Minute
)

var errDownload = problem.New(problem.TooLarge, "too_large", "The archive is larger than the limit of %d MiB.", maxDownload>>20)

// Fetch downloads a zip or a gzipped tar from a public HTTPS host, and writes it as a zip.
func Fetch(ctx context.Context, address string, to io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity")
	client := egress.Public(443).Client()
	defer client.CloseIdleConnections()
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != "https" {
			return errors.New("it redirects to an address without HTTPS")
		} else if len(via) > maxRedirects {
			return errors.New("it redirects too often")
		}
		return nil
	}
	reply, err := client.Do(request)
	if err != nil {
		return unfetched(address, err)
	}
	defer reply.Body.Close()
	switch {
	case reply.StatusCode == http.StatusNotFound:
		return problem.New(problem.NotFound, "no_archive", "There is nothing at %s. Check the repository's name and branch, and that it is public.", address)
	case reply.StatusCode != http.StatusOK:
		return unfetched(address, errors.New("the host answered "+reply.Status))
	case reply.ContentLength > maxDownload:
		return errDownload
	}
	body := bufio.NewReader(&download{address: address, body: reply.Body})
	switch magic, err := body.Peek(2); {
	case string(magic) == "PK":
		_, err := io.Copy(to, body)
		return err
	case string(magic) == "\x1f\x8b":
		return repack(body, to)
	case err != nil && err != io.EOF:
		return err
	}
	return problem.New(problem.Invalid, "bad_archive", "%s is not a zip or tar.gz archive. If the repository needs a sign-in, put a copy in a workspace and add that folder.", address)
}

// A download ends at the limit, and its errors name the address.
type download struct {
	address string
	body    io.Reader
	size    int
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	if d.size += n; d.size > maxDownload {
		return 0, errDownload
	} else if err != nil && err != io.EOF {
		err = unfetched(d.address, err)
	}
	return n, err
}

func unfetched(address string, err error) error {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("it took too long")
	} else if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return problem.New(problem.Unavailable, "fetch_failed", "%s could not be fetched: %s.", address, problem.DescribeCause(err))
}
