# Copy to .github/workflows/preview.yml. docs/ci/diff-repository.md names the variables and the secret.
name: Preview

on: pull_request

permissions:
  pull-requests: write

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    # A fork's pull request gets neither the secret nor the right to comment.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # Values reach the scripts only as variables, so a branch's name is never run.
    steps:
      - name: Preview the merge
        env:
          IMAGE: ${{ vars.PROJECTGATE_IMAGE }}
          SERVER: ${{ vars.PROJECTGATE_SERVER }}
          ARGOCD_AUTH_TOKEN: ${{ secrets.ARGOCD_AUTH_TOKEN }}
          REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
        run: |
          docker run --rm --env ARGOCD_AUTH_TOKEN "$IMAGE" diff --server="$SERVER" \
            --repo="$REPOSITORY" --revision="$GITHUB_SHA" --base="refs/heads/$GITHUB_BASE_REF" \
            --fail-on denial --fail-on ignored -o markdown > preview.md

      - name: Post or update the comment
        if: ${{ !cancelled() }}
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARK: <!-- projectgate preview -->
        run: |
          test -s preview.md || echo "The preview could not be made. The job's log says why." > preview.md
          printf '%s\n\n' "$MARK" | cat - preview.md > comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@comment.md
          fi
