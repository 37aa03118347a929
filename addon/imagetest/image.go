package imagetest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
)

// Image is the built add-on.
type Image struct {
	Manifest Manifest
	Root     string // its files; not to be written to
	Config   struct {
		Env, Cmd    []string
		Labels      map[string]string
		Healthcheck struct{ Test []string }
	}
}

// Each build leaves about ten layers behind. Past this many, all are dropped.
const mostLayers = 200

// Build clones the checkout's last commit and builds its Dockerfile, with the
// arguments that the Supervisor passes. It reuses an image of the same commit.
func Build(t rig.T) *Image {
	t.Helper()
	checkout := rig.Checkout(t)
	image := &Image{Manifest: ReadYAML[Manifest](t, checkout, "config.yaml")}
	clone := filepath.Join(rig.TempDir(t), "clone")
	Run(t, "git", "clone", "--quiet", "--depth=1", "--upload-pack=git -c safe.directory='*' upload-pack", "file://"+checkout, clone)
	commit := Run(t, "git", "-C", clone, "rev-parse", "HEAD")

	b := buildah{t, cacheFolder(t, "buildah"), rig.TempDir(t)}
	defer lock(t, b.dir)()
	name := "localhost/codex-bridge-" + commit
	if !b.has(name) {
		if len(strings.Fields(b.run("images", "--all", "--quiet"))) > mostLayers {
			b.run("rmi", "--all", "--force")
		}
		b.makeBases(clone)
		began := time.Now()
		b.run("build", "--layers", "--jobs=3", "--format=docker", "--pull-never", "--isolation=chroot", "--network=host",
			"--build-arg=BUILD_VERSION="+image.Manifest.Version, "--build-arg=BUILD_ARCH=amd64",
			"--tag="+name, clone)
		t.Logf("built commit %.7s in %.0f s", commit, time.Since(began).Seconds())
	}

	var inspected struct {
		Docker struct{ Config json.RawMessage }
	}
	rig.Check(t, json.Unmarshal([]byte(b.run("inspect", "--type=image", name)), &inspected))
	rig.Check(t, json.Unmarshal(inspected.Docker.Config, &image.Config))
	container := b.run("from", "--pull-never", name)
	t.Cleanup(func() { b.run("rm", container) })
	image.Root = b.run("mount", container)
	return image
}

// buildah keeps its images in dir, and in state what holds only for this mount namespace.
type buildah struct {
	t          rig.T
	dir, state string
}

func (b buildah) run(args ...string) string {
	b.t.Helper()
	// The Dockerfile's cache mounts go where TMPDIR points.
	return Run(b.t, append([]string{
		"env", "TMPDIR=" + b.dir, "buildah", "--storage-driver=overlay", "--root=" + b.dir + "/storage", "--runroot=" + b.state,
	}, args...)...)
}

func (b buildah) has(image string) bool {
	return strings.Contains(b.run("images", "--format={{.Name}}"), image)
}

// slimDebian leaves out what Debian's own slim image does.
const slimDebian = `mmdebstrap --quiet --variant=minbase \
	--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-include=/usr/share/doc/*/copyright' \
	--dpkgopt='path-exclude=/usr/share/info/*' --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt='path-exclude=/usr/share/man/*' \
	trixie root.tar http://deb.debian.org/debian`

// makeBases stands an image in for each one that the Dockerfile starts from.
func (b buildah) makeBases(clone string) {
	const certificates = "/etc/ssl/certs/ca-certificates.crt" // this machine's, for registries behind a proxy
	t := b.t
	tree := Cached(t, "debian", slimDebian)
	goRoot, node := Run(t, "go", "env", "GOROOT"), Run(t, "node", "--print", "process.execPath")
	npm := filepath.Join(filepath.Dir(node), "../lib/node_modules/npm")
	bases := map[string]string{
		"debian": b.base("scratch", []string{tree + "/root.tar", "/", certificates, "/etc/pip.crt", b.file("pip.conf", "[global]\ncert = /etc/pip.crt\n"), "/etc/"},
			"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"),
	}
	bases["golang"] = b.base(bases["debian"], []string{certificates, certificates, goRoot, "/usr/local/go"},
		"PATH=/usr/local/go/bin:/usr/bin", "GOPATH=/go", "GOLANG_VERSION="+Run(t, "go", "env", "GOVERSION"), "GOPROXY="+Run(t, "go", "env", "GOPROXY"))
	atomic := Run(t, "realpath", "/usr/lib/x86_64-linux-gnu/libatomic.so.1") // which Node.js needs, and its own image has
	bases["node"] = b.base(bases["debian"], []string{
		certificates, certificates, node, "/opt/bin/", npm, "/opt/lib/node_modules/npm", b.file("npm", npmCommand), "/opt/bin/", atomic, "/usr/lib/libatomic.so.1",
	},
		"PATH=/opt/bin:/usr/bin", "NODE_EXTRA_CA_CERTS="+certificates, "NODE_VERSION="+Run(t, node, "--version"), "npm_config_registry="+Run(t, "npm", "config", "get", "registry"))

	for _, name := range BaseImages(t, clone) {
		kind, _, _ := strings.Cut(filepath.Base(name), ":")
		if bases[kind] == "" {
			t.Fatalf("the Dockerfile starts from %s, for which there is no stand-in", name)
		}
		b.run("tag", bases[kind], name)
	}
}

const npmCommand = "#!/opt/bin/node\nrequire('/opt/lib/node_modules/npm/bin/npm-cli.js')\n"

func (b buildah) file(name, content string) string {
	path := filepath.Join(b.dir, name)
	rig.Check(b.t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

// base returns an image with files, given as pairs of source and place, and variables added to another.
func (b buildah) base(from string, files []string, env ...string) string {
	name := "localhost/base-" + digest(from+strings.Join(files, " ")+strings.Join(env, " "))
	if b.has(name) {
		return name
	}
	container := b.run("from", "--pull-never", from)
	for i := 0; i < len(files); i += 2 {
		b.run("add", container, files[i], files[i+1])
	}
	for _, variable := range env {
		b.run("config", "--env", variable, container)
	}
	b.run("commit", "--rm", "--format=docker", container, name)
	return name
}

// BaseImages lists what the Dockerfile in dir starts its stages from, in order.
func BaseImages(t rig.T, dir string) (names []string) {
	t.Helper()
	dockerfile, err := os.ReadFile(filepath.Join(dir, "Dockerfile"))
	rig.Check(t, err)
	for line := range strings.Lines(string(dockerfile)) {
		if strings.HasPrefix(line, "FROM ") {
			names = append(names, strings.Fields(line)[1])
		}
	}
	return names
}
