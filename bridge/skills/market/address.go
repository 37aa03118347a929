package market

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
)

// A Remote is a folder in an archive on the web.
type Remote struct {
	URL    string `json:"url"`
	Folder string `json:"folder"` // below the archive's own top folder; "." for all of it
}

var (
	command   = regexp.MustCompile(`^.*\b(git clone|marketplace add)\s+`)
	secure    = regexp.MustCompile(`^(?:ssh://)?git@([^:/]+)(?::\d+/|[:/])`)
	shorthand = regexp.MustCompile(`^[\w-]+/[\w.-]+([@#]\S+|/)?$`)
	packed    = regexp.MustCompile(`(?i)\.(zip|tar\.gz|tgz)$`)
	// What follows a repository in the address of one of its pages, on GitHub, GitLab and Gitea.
	page = regexp.MustCompile(`^(/[^/]+/.+?)(?:/-)?/(?:tree|blob|commit|releases/tag|src/(?:branch|tag|commit))/([^/]+)(.*)$`)
)

// Locate finds the archive behind an address as people paste it: owner/name on
// GitHub, a repository's page or clone address, or a link to an archive.
func Locate(typed string) (Remote, error) { return locate(typed, "") }

// locate takes the repository at ref, unless that is empty.
func locate(typed, ref string) (Remote, error) {
	text := strings.Trim(command.ReplaceAllString(strings.TrimSpace(typed), ""), "\"'`<> ")
	text = secure.ReplaceAllString(text, "$1/")
	if shorthand.MatchString(text) {
		text = "github.com/" + text
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil || len(text) > 2048 || !strings.Contains(u.Host, ".") || u.Host[0] == '.' || !slices.Contains([]string{"https", "http", "git"}, u.Scheme):
		return Remote{}, badAddress("Give a repository as owner/name or by its https:// address, or a link to a .zip or .tar.gz archive.")
	case u.User != nil:
		return Remote{}, badAddress("Only public repositories can be fetched, so leave the user name and password out of the address.")
	}
	u.Scheme, u.Host = "https", strings.ToLower(u.Host)
	if packed.MatchString(u.Path) || u.Host == "codeload.github.com" {
		u.Fragment = ""
		return Remote{u.String(), "."}, nil
	}
	repository, named, folder := path.Clean("/"+u.Path), u.Fragment, ""
	if match := page.FindStringSubmatch(repository); match != nil {
		repository, named, folder = match[1], match[2], match[3]
	} else if before, after, found := strings.Cut(repository, "@"); found {
		repository, named = before, after
	} else if named == "readme" { // the anchor that GitHub's pages add
		named = ""
	}
	if strings.Count(repository, "/") < 2 {
		return Remote{}, badAddress("That address names no repository. It needs an owner and a name, as in github.com/openai/plugins.")
	}
	for _, manifest := range catalogues {
		folder = strings.TrimSuffix(folder, manifest)
	}
	repository, ref = strings.TrimSuffix(repository, ".git"), cmp.Or(ref, named, "HEAD")
	archive := url.URL{Scheme: "https", Host: u.Host, Path: repository + "/archive/" + ref + ".zip"}
	if strings.Contains(u.Host, "gitlab") || strings.Contains(u.Path, "/-/") {
		archive.Path = repository + "/-/archive/" + ref + "/" + path.Base(repository) + ".zip"
	}
	return Remote{archive.String(), path.Clean("./" + folder)}, nil
}

func badAddress(why string) error { return problem.New(problem.Invalid, "bad_address", "%s", why) }
