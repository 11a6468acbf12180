export const SPEC_KIT = `---
description: "Tasks for the export"
---

# Tasks: Export to CSV

## Format: \`[ID] [P?] [Story] Description\`

- **[P]**: Can run in parallel

<!--
- [ ] T900 An example
-->

## Phase 1: Setup

- [x] T001 Make the folders per plan.md
- [ ] T002 Add Next.js and sql.js to \`package.json\`

## Phase 2: Foundational

- [ ] T003 [P] Write the row type in src/row.ts
- [ ] T004 [P] Write the quoting in src/quote.ts (depends on T006)
- [X] T005 Decide on a dialect
- [ ] T006 Write the escapes in src/escape.ts

## Phase 3: User Story 1 - Download (Priority: P1)

**Independent Test**: A click saves a file

- [ ] T007 [P] [US1] Add the page in \`app/(shop)/[id]/page.tsx\`, for GET /api/export
  - [ ] It has a heading
- [ ] T008 [P] [US1] Add the button in src/ui/*.tsx

## Phase 4: User Story 2 - Mail (Priority: P3)

- [ ] T009 [US2] Send the file in src/mail.ts

## Phase 5: User Story 3 - Schedule (Priority: P2)

- [ ] T010 [US3] Mail it weekly

## Phase 6: Polish

- [ ] T011 Update README.md
- [ ] TXXX Tidy up

## Dependencies

- **User Story 2 (P3)**: Can start after Foundational (Phase 2) - No dependencies on other stories
- **User Story 3 (P2)**: Can start after User Story 2

\`\`\`text
- [ ] T901 Another example
\`\`\`
`;

export const CHECKLIST = `# Plan: Search

## Step 1: Index

- [x] Choose a library
- [ ] Build the index in src/index.ts
  - [ ] Skip drafts
- [ ] 添加中文分词

### Acceptance criteria

- [ ] It takes under a second

## Step 2: Page

1. [ ] Add the box
2. [-] Add voice input
3. [ ] Show the results, with the words that matched marked in each
`;

const edge = (type: string, depends_on_id: string) => ({ type, depends_on_id });

export const BEADS = [
  { _type: "memory", key: "style", value: "Use tabs" },
  { id: "b-1", title: "Schema", status: "open", priority: 0, description: "In db/schema.sql", estimated_minutes: 30 },
  { id: "b-2", title: "API", issue_type: "epic", dependencies: [edge("blocks", "b-1"), edge("blocks", "b-2.2")] },
  { id: "b-2.1", title: "Read", acceptance_criteria: "Gives 404", dependencies: [edge("parent-child", "b-2")] },
  { id: "b-2.2", title: "Write", dependencies: [edge("parent-child", "b-2"), edge("related", "b-2.1")] },
  { id: "b-3", title: "Docs", priority: 3, dependencies: [edge("blocks", "b-2"), edge("blocks", "b-4")] },
  { id: "b-4", title: "Spike", status: "closed" },
  { id: "b-5", title: "Cache", status: "deferred" },
  { id: "b-6", title: "Tune the cache", dependencies: [edge("blocks", "b-5")] },
  { id: "b-7", title: "Roll back", dependencies: [edge("conditional-blocks", "b-1")] },
  { id: "b-8", title: "Adopt", dependencies: [edge("blocks", "external:lib:v2")] },
  { id: "b-9", title: "Gone", status: "tombstone" },
]
  .map((issue) => `${JSON.stringify(issue)}\n`)
  .join("");

export const TASK_MASTER = {
  master: {
    tasks: [
      { id: 1, title: "Set up", status: "done", dependencies: [] },
      {
        id: "2",
        title: "Parse",
        status: "in-progress",
        priority: "high",
        details: "Write `src/parse.ts`",
        testStrategy: "Feed it an empty file",
        dependencies: [1],
        subtasks: [
          { id: 1, title: "Lexer", status: "done", dependencies: [] },
          { id: 2, title: "Grammar", status: "pending", dependencies: [1] },
        ],
      },
      { id: 3, title: "Print", priority: "low", subtasks: [{ id: 1, title: "Trees", dependencies: ["2.2"] }] },
      { id: 4, title: "Colour", status: "pending", dependencies: ["2.1", 3, "5"] },
      { id: 5, title: "Sound", status: "cancelled" },
    ],
  },
  later: { tasks: [{ id: 1, title: "Port it", status: "pending", dependencies: [] }] },
};
