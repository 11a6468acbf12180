# A GitHub Actions job that takes a plan in the repository to a pull request. Copy it to .github/workflows/.
#
# It needs the secret ANTHROPIC_API_KEY, the variable CREWLINE_GIT_URL (git+https://…#COMMIT), and the repository setting
# that lets Actions create pull requests.
name: Crewline

on:
  workflow_dispatch:
    inputs:
      plan:
        description: The plan's path in the repository
        required: true

permissions:
  contents: write
  pull-requests: write

jobs:
  team:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # The teammates run in this checkout, and must not find a token that can push.
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24

      - name: Install
        env:
          CREWLINE_GIT_URL: ${{ vars.CREWLINE_GIT_URL }}
        run: |
          npm install --global --install-links --allow-git=all "$CREWLINE_GIT_URL"
          npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code
          npm ci
          git config --global user.name "github-actions[bot]"
          git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"

      - name: Work through the plan
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          PLAN: ${{ inputs.plan }}
        run: |
          # Nobody is there to answer, so a request for permission is soon denied.
          crewline init --set team_budget_usd=10 --set approval_timeout_s=1
          crewline up "$PLAN" --workers claude --check "npm test" --yes --wait

      - name: Stop the team
        if: always()
        run: crewline stop

      - name: Open the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          crewline pr
