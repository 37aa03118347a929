# The repository's settings must let workflows open pull requests. One opened
# by a workflow starts no checks of its own, so the tests run here, before it.
name: Update Codex

on:
  schedule:
    - cron: "41 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: codex

jobs:
  pin:
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: read
    outputs:
      version: ${{ steps.pin.outputs.version }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - id: pin
        name: Pin a newer stable release on a branch
        working-directory: addon/codex
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          pinned=$(jq -r '.dependencies["@openai/codex"]' package.json)
          latest=$(npm view @openai/codex dist-tags.latest)
          if [[ ! $latest =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || printf '%s\n' "$latest" "$pinned" | sort --version-sort --check=quiet; then
            echo "Nothing stable is newer than $pinned; the latest is $latest."
            exit
          fi
          proposed=$(gh pr list --state all --head "codex/$latest" --json number --jq length)
          if [[ $proposed != 0 ]]; then
            echo "$latest has been proposed already."
            exit
          fi
          npm install --package-lock-only --ignore-scripts --save-exact "@openai/codex@$latest"
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          git commit -m "Update Codex to $latest" package.json package-lock.json
          git push --force origin "HEAD:refs/heads/codex/$latest"
          echo "version=$latest" >>"$GITHUB_OUTPUT"

  test:
    needs: pin
    if: needs.pin.outputs.version != ''
    uses: ./.github/workflows/test.yml
    with:
      ref: codex/${{ needs.pin.outputs.version }}

  propose:
    needs: [pin, test]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ needs.pin.outputs.version }}
        run: |
          gh pr create --repo "$GITHUB_REPOSITORY" --head "codex/$VERSION" --title "Update Codex to $VERSION" \
            --body "All tests pass with this release, the sandbox's included: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
