# The Supervisor builds this on the user's own device, from a bare clone. The
# base images are literal because its BUILD_FROM falls back to Alpine.

FROM docker.io/library/node:26-trixie-slim AS codex
COPY addon/codex/package.json addon/codex/package-lock.json addon/codex/unpack.sh /src/
RUN sh /src/unpack.sh /codex && rm -rf /root/.npm

FROM docker.io/library/node:26-trixie-slim AS panel
WORKDIR /src/panel
COPY panel/ ./
RUN --mount=type=cache,target=/root/.npm \
    npm ci --ignore-scripts --no-audit --no-fund && npm run build && rm -rf node_modules

FROM docker.io/library/golang:1.27-alpine AS bridge
WORKDIR /src
COPY . .
COPY --from=panel /src/panel/dist/ panel/dist/
# The shim folder is as sandbox.Install leaves it; AppArmor lets nobody write there later.
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/bin/ ./addon/cmd/codex-bridge \
    && sh addon/licences/gather.sh /out/share/doc/codex-bridge \
    && shim=/out/lib/codex-bridge/shim && mkdir -p $shim \
    && ln /out/bin/codex-bridge $shim/bwrap \
    && ln -s bwrap $shim/sandbox-probe \
    && ln -s bwrap $shim/sandbox-outlet \
    && ln -s /usr/bin/bwrap $shim/real-bwrap \
    && ln -s /usr/lib/codex/bin/codex $shim/apply_patch

# The same base as the image's, since the workers are installed for its Python.
FROM docker.io/library/debian:trixie-slim AS workers
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates python3-pip
COPY addon/workers/ /src/
RUN sh /src/install.sh /workers

FROM docker.io/library/debian:trixie-slim
# Git asks for all of Perl, but its everyday commands use none. Chromium asks for
# graphics drivers, but draws without. It is not pinned: Debian keeps only its newest.
# Bubblewrap has a second name because AppArmor chooses the browser's profile by path.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates git jq python3 ripgrep \
        chromium-headless-shell fonts-dejavu-core fonts-droid-fallback fonts-noto-color-emoji \
    && dpkg-query -W -f '${Package}\n' perl 'perl-modules-*' 'libperl5*' liberror-perl \
        'libllvm*' 'libz3-*' mesa-libgallium libgl1-mesa-dri libglx-mesa0 x11-utils xdg-utils | xargs dpkg --purge --force-depends \
    && rm -f /usr/lib/chromium/libVk* \
    && install -D /usr/bin/bwrap /usr/lib/codex-bridge/bwrap-browser \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /var/cache/debconf/*-old /var/log/* \
    && useradd --uid 1000 --user-group --home-dir /tmp --shell /bin/bash codex \
    && useradd --uid 1002 --user-group --home-dir /tmp --shell /usr/sbin/nologin browser \
    && find /usr -type f -perm /6000 -exec chmod ug-s {} +
COPY --from=codex /codex/ /usr/lib/codex/
COPY addon/codex/requirements.toml /etc/codex/
COPY --from=workers /workers/ /usr/lib/codex-bridge/workers/
COPY --from=bridge /out/ /usr/

ARG BUILD_VERSION
ARG BUILD_ARCH
LABEL io.hass.type="app" \
      io.hass.version="$BUILD_VERSION" \
      io.hass.arch="$BUILD_ARCH" \
      org.opencontainers.image.title="Codex Bridge" \
      org.opencontainers.image.version="$BUILD_VERSION"
ENV CODEX_BRIDGE_DATA=/data
# Home Assistant shows a spinner until the first verdict. Docker probes every
# five seconds during the start period, until one succeeds. No shell may run here.
HEALTHCHECK --start-period=2m --interval=5m --timeout=15s --retries=2 CMD ["/usr/bin/codex-bridge", "healthcheck"]
CMD ["/usr/bin/codex-bridge", "addon"]
