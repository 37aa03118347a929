# Needs Go, Node.js with npm, and Linux. Each target fetches the rest.

# For every go command, so that they share what they compile.
export GOFLAGS := -trimpath -buildvcs=false
GO_BUILD = CGO_ENABLED=0 go build -ldflags='-s -w'
GO_RACE = GORACE=atexit_sleep_ms=0 go test -race -count=1 -vet=off
GO_TEST = CGO_ENABLED=0 go test -count=1 -vet=off -timeout=30m
CODEX = addon/codex/node_modules/.package-lock.json
PANEL_TOOLS = panel/node_modules/.package-lock.json
PANEL = panel/dist/index.html
DESKTOP = addon/e2e/desktop/counterpart
CACHE = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/codex-bridge
# Each as COMMAND:PACKAGE, where the two differ.
PROGRAMS = chromium chromium-headless-shell ip:iproute2

.PHONY: build workers run demo tools test test-go test-e2e test-panel test-system test-browser test-internet test-ntfy test-desktop test-homeassistant lint bench soak fuzz programs

build: $(CODEX) $(PANEL)
	$(GO_BUILD) -o bin/ ./addon/cmd/codex-bridge

# The catalogue of isolated MCP servers. Needs /usr/bin/python3, 3.11 or later, and pip.
workers:
	sh addon/workers/install.sh lib/codex-bridge/workers

run: build
	bin/codex-bridge serve $(ARGS)

demo: tools
	bin/demo $(ARGS)

tools: build
	$(GO_BUILD) -o bin/ ./addon/cmd/demo

# The parts run side by side, and each prints when it ends.
test: tools
	$(MAKE) --no-print-directory -j3 --keep-going --output-sync -o tools -o programs test-e2e test-panel test-go lint

test test-go test-e2e test-panel: programs

# With -o, a test program is linked again only when it has changed.
test-go: tools
	$(GO_RACE) -o .cache/tests/ $$(go list ./... | grep -vx codexbridge/addon/e2e)

# With EXHAUSTIVE=1, as in CI, the server has the race detector. The tests and the scripted cloud need none.
test-e2e: tools
	$(GO_TEST) ./addon/e2e

# EXHAUSTIVE=1, as in CI, runs every flow at both sizes and checks every screen in the dark too.
test-panel: tools
	cd panel && npm test

test-system: test-browser test-internet test-image test-homeassistant test-ntfy test-desktop

test-browser: $(CODEX) programs
	$(GO_RACE) -tags system ./bridge/browser

# In a network namespace. It needs no root.
test-internet: tools workers programs addon/e2e/internet/counterpart/node_modules/.package-lock.json
	$(GO_TEST) -tags system ./addon/e2e/internet

test-ntfy: $(CODEX)
	$(GO_TEST) -tags system -run TestNtfy ./addon/e2e

test-desktop: $(CODEX) $(PANEL) programs $(DESKTOP)/node_modules/.package-lock.json $(DESKTOP)/claude/node_modules/.package-lock.json
	test -x $(CACHE)/desktop/bin/sshd || micromamba create -qy -p $(CACHE)/desktop --override-channels -c conda-forge openssh
	$(GO_TEST) -tags system -v ./addon/e2e/desktop

$(DESKTOP)/node_modules/.package-lock.json: NPM_FLAGS = --omit=optional

# As root. SCREENSHOTS=DIR also saves pictures of the panel inside Home Assistant.
test-homeassistant: $(CODEX) $(PANEL) programs
	$(GO_TEST) -tags system -v ./addon/e2e/homeassistant

lint: $(PANEL_TOOLS)
	@unformatted=$$(gofmt -l $$(go list -tags system -f '{{.Dir}}/*.go' ./...)); test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	CGO_ENABLED=0 go vet -tags system ./...
	CGO_ENABLED=0 go tool staticcheck -tags system ./...
	cd panel && npm run types && npm run lint
	cd panel && npx biome check --error-on-warnings --config-path . ../bridge/browser/page.js
	cd panel && npx tsc --ignoreConfig --noEmit --allowJs --checkJs --strict --target esnext --lib esnext,dom,dom.iterable --types '' ../bridge/browser/page.js

bench: tools workers programs
	CGO_ENABLED=0 go run ./addon/cmd/bench $(ARGS)

# ARGS=-short is the form that CI runs.
soak: $(CODEX) $(PANEL) programs
	CGO_ENABLED=0 go run ./addon/cmd/soak $(ARGS)

# An input that fails is saved under testdata/fuzz, and is a case of `make test` from then on.
FUZZTIME = 10s
fuzz:
	@grep -ro --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' addon bridge | while IFS=': ' read -r file _ target; do \
		echo "$$file $$target"; \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 2s || exit 1; \
	done

# What the tests need of the system.
programs:
	@for needed in $(PROGRAMS); do PATH=$$PATH:/usr/sbin command -v $${needed%:*} >/dev/null || missing="$$missing $${needed#*:}"; done; \
	test -z "$$missing" || { echo "The tests need$$missing; installing with apt-get."; \
		$$(test "$$(id -u)" = 0 || echo sudo) sh -c "apt-get update && apt-get install -y --no-install-recommends $$missing"; }

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --ignore-scripts $(NPM_FLAGS)
	touch $@

$(PANEL): $(PANEL_TOOLS) panel/tsconfig.json $(shell find panel/src panel/scripts -type f ! -name schema.d.ts)
	cd panel && npm run build

# Packaging. The tests need root, on amd64 Debian or Ubuntu.

VERSION = $(shell sed -n 's/^version: "\(.*\)"/\1/p' config.yaml)
DIST = dist
COMPRESS = gzip
ARCHIVE = tar -C $(DIST) --owner=0 --group=0 --mode=u=rwX,go=rX --remove-files -I '$(COMPRESS)' -cf $(DIST)/$(NAME).tar.gz $(NAME)
CONTAINER_PACKAGES = buildah debian-archive-keyring e2fsprogs iproute2 libatomic1 mmdebstrap runc tini xz-utils
INSTALL = test "$$(dpkg-query -W -f '$${db:Status-Status}\n' $(1) 2>&1 | sort -u)" = installed || { \
	apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $(1); }
LINTERS = $(CACHE)/actionlint

.PHONY: dist test-image test-container test-archives test-apparmor container-programs lint-workflows

dist: dist-amd64 dist-arm64 macos-amd64 macos-arm64
	cd $(DIST) && sha256sum codex-bridge-$(VERSION)-*.tar.gz >SHA256SUMS

dist-%: NAME = codex-bridge-$(VERSION)-linux-$*
dist-%: $(PANEL)
	rm -rf $(DIST)/$(NAME)
	GOOS=linux GOARCH=$* $(GO_BUILD) -o $(DIST)/$(NAME)/bin/ ./addon/cmd/codex-bridge
	sh addon/codex/unpack.sh $(DIST)/$(NAME)/lib/codex $*
	GOOS=linux sh addon/licences/gather.sh $(DIST)/$(NAME)/licences
	$(ARCHIVE)

# With no Codex: on macOS the bridge only attaches to the user's own.
macos-%: NAME = codex-bridge-$(VERSION)-macos-$*
macos-%: $(PANEL)
	rm -rf $(DIST)/$(NAME)
	GOOS=darwin GOARCH=$* $(GO_BUILD) -o $(DIST)/$(NAME)/bin/ ./addon/cmd/codex-bridge
	GOOS=darwin sh addon/licences/gather.sh $(DIST)/$(NAME)/licences
	$(ARCHIVE)

test-image: lint-workflows test-container test-archives test-apparmor

# The image under runc, and this machine's archive.
test-container: container-programs
	$(GO_TEST) -tags system -v -skip TestEveryArchive ./addon/imagetest

test-archives: container-programs
	$(GO_TEST) -tags system -v -run TestEveryArchive ./addon/imagetest

test-apparmor: container-programs
	@$(call INSTALL,qemu-system-x86)
	$(GO_TEST) -tags system -v ./apparmor

container-programs: programs
	@$(call INSTALL,$(CONTAINER_PACKAGES))

lint-workflows:
	test -x $(LINTERS)/bin/actionlint || micromamba create -qy -p $(LINTERS) -c conda-forge actionlint shellcheck
	$(LINTERS)/bin/actionlint -shellcheck $(LINTERS)/bin/shellcheck
	$(LINTERS)/bin/shellcheck addon/codex/unpack.sh addon/licences/gather.sh addon/workers/install.sh
