# yaml-language-server: $schema=../docs/team-file.schema.json
#
# Two vendors build two halves of a feature at once, each in its own worktree, and one reviews the other.
# The last task starts once both halves have landed on the team branch.
#
#   crewline up examples/parallel-feature.yaml
#   crewline wait --until completed && crewline merge

settings:
  dispatch_mode: scheduled

members:
  - name: alice
    cli: claude
    isolation: worktree
  - name: bob
    cli: codex
    isolation: worktree

tasks:
  - task_id: slug
    title: Turn a heading into a slug
    content: |
      Add src/slug.mjs, which exports slug(heading): lower case, with one hyphen for each run of other characters.
    write_scopes: [src/slug.mjs]
    assignee: alice
    reviewers: [bob]

  - task_id: headings
    title: Find the headings of a Markdown text
    content: |
      Add src/headings.mjs, which exports headings(markdown): the text of each heading, in order.
    write_scopes: [src/headings.mjs]
    assignee: bob

  - task_id: contents
    title: Print a table of contents
    content: |
      Add src/contents.mjs, a command that prints a Markdown link to each heading of the file that it is given.
      Build it from slug and headings.
    write_scopes: [src/contents.mjs]
    depends_on: [slug, headings]
    assignee: bob
