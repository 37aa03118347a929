//go:build system

package internet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/egress"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/skills/market/markettest"
)

func serveBytes(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.Write(content) }
}

func TestMarketplacesAreFetchedFromPublicHostsOnly(t *testing.T) {
	t.Parallel()
	shop := markettest.Marketplace("shop", "garden").With(markettest.Files{".agents/plugins/marketplace.json": `{"name":"shop","plugins":[
		{"name":"garden","source":"./plugins/garden"},
		{"name":"afar","source":{"source":"git-subdir","url":"https://github.com/someone/afar.git","path":"plugins/afar","ref":"v1"}},
		{"name":"indoors","source":{"source":"url","url":"https://shelf.example/a/b.git"}}]}`})
	var afarFetches atomic.Int64
	codeload, files := http.NewServeMux(), http.NewServeMux()
	codeload.Handle("/someone/shop/archive/HEAD.zip", serveBytes(shop.Zip("shop-HEAD/")))
	codeload.HandleFunc("/someone/afar/archive/v1.zip", func(w http.ResponseWriter, _ *http.Request) {
		afarFetches.Add(1)
		w.Write(markettest.Marketplace("unused", "afar").Zip("afar-v1/"))
	})
	web.Serve(t, internet.Public, "codeload.github.com", codeload)
	web.Serve(t, internet.Public, "github.com", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://codeload.github.com"+r.URL.Path, http.StatusFound)
	}))
	nas := web.Serve(t, internet.Private, "shelf.example", serveBytes(shop.Zip("")))
	web.Serve(t, internet.Public, "files.example", files)

	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	archive.CreateRaw(&zip.FileHeader{Name: "zeros", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	archive.Close()
	tarred := markettest.Marketplace("tarred", "garage").Tar("./tarred-1.0/")
	files.Handle("/tarred.tar.gz", serveBytes(tarred))
	refusals := map[string]struct {
		answer     http.Handler
		code, says string
	}{
		"inward":   {http.RedirectHandler("https://shelf.example/shop.zip", http.StatusFound), egress.Refused, "shelf.example"},
		"downward": {http.RedirectHandler("http://files.example/tarred.tar.gz", http.StatusFound), "fetch_failed", "without HTTPS"},
		"round":    {http.RedirectHandler("/round.zip", http.StatusFound), "fetch_failed", "too often"},
		"missing":  {http.NotFoundHandler(), "no_archive", "that it is public"},
		"login":    {serveBytes([]byte("<html>Sign in")), "bad_archive", "not a zip"},
		"cut":      {serveBytes(tarred[:len(tarred)/2]), "bad_archive", "damaged"},
		"climbing": {serveBytes(shop.With(markettest.Files{"../../bridge.db": "x"}).Tar("")), "bad_archive", "unsafe path"},
		"bomb":     {serveBytes(bomb.Bytes()), "too_large", "512 MiB"},
		"empty":    {serveBytes(markettest.Files{"README.md": ""}.Zip("top/")), "no_marketplace", "marketplace.json"},
		"namesake": {serveBytes(shop.Zip("")), "exists", "somewhere else"},
		"vast": {http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(1<<30))
		}), "too_large", "256 MiB"},
	}
	for name, r := range refusals {
		files.Handle("/"+name+".zip", r.answer)
	}

	b := rig.New(t, programs).Start()
	for _, address := range []string{"someone/shop", " git@github.com:someone/shop.git\n", "http://files.example/tarred.tar.gz"} {
		b.CLI("marketplace", "add", address).Result()
	}
	for name, r := range refusals {
		reply := b.Do(http.MethodPost, "api/marketplaces", rig.Body{"address": "https://files.example/" + name + ".zip"})
		if p := reply.Refused(reply.StatusCode); p.Code != r.code || !strings.Contains(p.Message, r.says) {
			t.Errorf("%s: %s, want %s and %q", name, reply, r.code, r.says)
		}
	}
	if copies, _ := os.ReadDir(b.Path("bridge/marketplaces")); len(copies) != 4 {
		t.Errorf("two marketplaces have left these files: %v", copies)
	}

	review := rig.Decode[skills.PluginReview](t, b.CLI("plugin", "review", "afar", "--json").Result())
	b.CLI("plugin", "install", "afar", "--revision", review.Revision).Result()
	b.CLI("plugin", "install", "garage@tarred").Result()
	if list := b.CLI("plugin", "list").Result(); !strings.Contains(list, "afar@shop") || !strings.Contains(list, "garage@tarred") || afarFetches.Load() != 1 {
		t.Errorf("after %d fetches of a plugin's own repository, the list is:\n%s", afarFetches.Load(), list)
	}
	b.Do(http.MethodPost, "api/plugins", rig.Body{"marketplace": "shop", "name": "indoors"}).Refused(http.StatusForbidden)
	if nas.Connections() > 0 {
		t.Error("the private host was reached")
	}
}
