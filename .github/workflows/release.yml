# To release: on a branch, raise the version in config.yaml and addon/main.go,
# and push the tag vVERSION. Leave the merge to this workflow. Home Assistant
# offers a version as soon as the default branch has it, so its images come first.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

concurrency: release

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.names.outputs.version }}
      image: ${{ steps.names.outputs.image }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: names
        run: |
          version=${GITHUB_REF_NAME#v}
          if ! grep -qxF "version: \"$version\"" config.yaml; then
            echo "::error file=config.yaml::The tag says $version, and the manifest does not."
            exit 1
          fi
          echo "version=$version" >>"$GITHUB_OUTPUT"
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_OUTPUT"

  test:
    needs: plan
    uses: ./.github/workflows/test.yml

  image:
    needs: [plan, test]
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
      id-token: write # for the keyless signature
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: aarch64, runner: ubuntu-24.04-arm }
    env:
      IMAGE: ${{ needs.plan.outputs.image }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: sigstore/cosign-installer@v4.1.2
      - uses: docker/setup-buildx-action@v4
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: build
        uses: docker/build-push-action@v7
        with:
          context: .
          push: true
          tags: ${{ env.IMAGE }}:${{ needs.plan.outputs.version }}
          build-args: |
            BUILD_VERSION=${{ needs.plan.outputs.version }}
            BUILD_ARCH=${{ matrix.arch }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
      - name: Check that both programs start, and sign
        env:
          DIGEST: ${{ steps.build.outputs.digest }}
        run: |
          docker run --rm --network none "$IMAGE@$DIGEST" codex-bridge --version
          docker run --rm --network none "$IMAGE@$DIGEST" /usr/lib/codex/bin/codex --version
          cosign sign --yes "$IMAGE@$DIGEST"

  offer:
    needs: [plan, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      IMAGE: ${{ needs.plan.outputs.image }}
      VERSION: ${{ needs.plan.outputs.version }}
    steps:
      - uses: sigstore/cosign-installer@v4.1.2
      - name: Check, with no login, that both images are there and signed
        run: |
          for arch in amd64 aarch64; do
            cosign verify "$IMAGE-$arch:$VERSION" \
              --certificate-identity "$GITHUB_SERVER_URL/$GITHUB_WORKFLOW_REF" \
              --certificate-oidc-issuer https://token.actions.githubusercontent.com || {
              echo "::error::Could not verify $IMAGE-$arch. If the package is new, make it public and run this job again."
              exit 1
            }
          done
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
      - name: Merge the release and point the manifest at the images
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          git merge --no-edit "$GITHUB_SHA"
          grep -qxF "version: \"$VERSION\"" config.yaml
          sed -i -e '/^image:/d' -e "/^slug:/a image: $IMAGE-{arch}" config.yaml
          git diff --quiet || git commit -m "Install from the published images" config.yaml
          git push

  archives:
    needs: [plan, offer]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: make dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
