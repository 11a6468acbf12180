# yaml-language-server: $schema=../docs/team-file.schema.json
#
# One vendor writes, and two others review. The task is complete only when both reviews pass.
#
#   crewline up examples/cross-vendor-review.yaml
#   crewline wait --until completed && crewline merge

settings:
  dispatch_mode: scheduled
  max_review_rounds: 3

members:
  - name: author
    cli: claude
    isolation: worktree
  - name: checker
    cli: codex
    description: Checks that a change does what its task asks
  - name: sceptic
    cli: gemini
    description: Looks for what everyone else has missed

tasks:
  - task_id: duration
    title: Parse durations such as 1h30m
    content: |
      Add src/duration.js, which exports parseDuration(text) and returns seconds.
      Throw an error that quotes the text when it is not a duration.
    write_scopes: [src/duration.js]
    assignee: author
    reviewers: [checker, "sceptic:challenger"]
