# yaml-language-server: $schema=../docs/team-file.schema.json
#
# A run that nobody watches: the tests decide when the task is done, and budgets bound what it can cost.
# The job provides the key in CI_ANTHROPIC_KEY. Only that name is stored.
#
#   crewline up examples/headless-ci.yaml
#   crewline wait --until completed --timeout 1800 && crewline merge
#   crewline stop

settings:
  dispatch_mode: scheduled
  check_command: node --test
  # Nobody is there to answer, so a request for permission is soon denied.
  approval_timeout_s: 1
  nudge_after_s: 30
  max_turns_without_progress: 10
  team_budget_usd: 5

clis:
  claude:
    allowed_commands: [node --test]

model_pool:
  models:
    - cli: claude
      model: sonnet
      api_key_env: CI_ANTHROPIC_KEY

members:
  - name: fixer
    cli: claude
    isolation: worktree

tasks:
  - task_id: green
    title: Make the tests pass
    content: Run `node --test`, and fix the code that fails. Leave the tests as they are.
    assignee: fixer
