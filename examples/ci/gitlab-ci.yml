# Copy into .gitlab-ci.yml. docs/ci/diff-repository.md names the variables.
# Values reach the scripts only as quoted variables, so a branch's name is never run.
preview:
  image:
    name: $PROJECTGATE_DIFF_IMAGE
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    GIT_STRATEGY: none
  script:
    - >-
      projectgate diff --server="$PROJECTGATE_SERVER"
      --repo="$CI_MERGE_REQUEST_PROJECT_URL" --revision="$CI_COMMIT_SHA"
      --base="refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
      --fail-on denial --fail-on ignored -o markdown > preview.md
  artifacts:
    when: always
    paths: [preview.md]
    expire_in: 1 day

preview-comment:
  image: alpine:3
  needs: [preview]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  resource_group: preview-$CI_MERGE_REQUEST_IID
  variables:
    GIT_STRATEGY: none
    MARK: <!-- projectgate preview -->
  script:
    - apk add --quiet curl jq
    - |
      api() {
        printf 'PRIVATE-TOKEN: %s\n' "$PREVIEW_COMMENT_TOKEN" | curl --silent --show-error --fail --header @- "$@"
      }
      test -s preview.md || echo "The preview could not be made. The job's log says why." > preview.md
      printf '%s\n\n' "$MARK" | cat - preview.md > comment.md
      notes="$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      api --output user.json "$CI_API_V4_URL/user"
      id=""
      for page in $(seq 50); do
        api --output notes.json "$notes?sort=asc&per_page=100&page=$page"
        id=$(jq --slurpfile user user.json \
          'first(.[] | select(.author.id == $user[0].id and (.body | startswith(env.MARK))) | .id)' notes.json)
        if [ -n "$id" ] || [ "$(jq length notes.json)" -lt 100 ]; then break; fi
      done
      if [ -n "$id" ]; then
        api --output /dev/null --request PUT --data-urlencode body@comment.md "$notes/$id"
      else
        api --output /dev/null --data-urlencode body@comment.md "$notes"
      fi
