#!/bin/sh
# The extras suite: tests that need the real coding CLIs, PostgreSQL, Chromium, gh, tmux or sshd.
#
#   scripts/extras.sh                 install what is missing, then run the suite
#   scripts/extras.sh install         only install; safe to repeat
#   scripts/extras.sh test [ARGS]     only run; ARGS go to vitest
#   scripts/extras.sh packaging       only the tests of the installed package, which need the npm registry
set -eu
cd "$(dirname "$0")/.."

install_npm_packages() {
  installed=test/extras/node_modules/.installed-lock.json
  if cmp -s test/extras/package-lock.json "$installed"; then return; fi
  # Only two packages need their install scripts. OpenClaw's would refuse this Node, and Cline's touches ~/.cline.
  (cd test/extras && npm ci --no-audit --no-fund --ignore-scripts && npm rebuild @anthropic-ai/claude-code opencode-ai)
  cp test/extras/package-lock.json "$installed"
}

has() {
  PATH="$PATH:/usr/sbin:/sbin" command -v "$1" >/dev/null
}

missing_programs() {
  has gh || printf ' gh'
  has tmux || printf ' tmux'
  has chromium || printf ' chromium'
  has sshd || printf ' openssh-server'
  if [ "$(uname)" = Linux ]; then
    has ip || printf ' iproute2'
    has strace || printf ' strace'
    # Claude Code's sandbox needs these two.
    has bwrap || printf ' bubblewrap'
    has socat || printf ' socat'
  fi
  has initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || printf ' postgresql'
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_programs() {
  missing=$(missing_programs)
  if [ -z "$missing" ]; then return; fi
  if ! has apt-get; then
    echo "The extras suite needs:$missing. This system has no apt-get: install them with its own package manager." >&2
    exit 1
  fi
  # Debian starts a server as it installs one, unless this file forbids it. The tests start their own.
  policy=/usr/sbin/policy-rc.d
  if [ ! -e "$policy" ]; then
    trap 'as_root rm -f "$policy"' EXIT
    trap 'exit 130' INT TERM
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
    as_root chmod +x "$policy"
  fi
  as_root apt-get update -qq
  # shellcheck disable=SC2086
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
  # Nor should they start at the next boot.
  if [ -d /run/systemd/system ]; then
    case $missing in *openssh-server*) as_root systemctl disable ssh.service ssh.socket ;; esac
    case $missing in *postgresql*) as_root systemctl disable postgresql.service ;; esac
  fi
}

# Debian has no actionlint, and its git is the oldest that Crewline takes, or nearly. Hooks in the config need a recent one.
install_from_conda_forge() {
  prefix=$PWD/test/extras/node_modules/.conda
  if [ -x "$prefix/bin/git" ] && [ -x "$prefix/bin/actionlint" ]; then return; fi
  has micromamba || { echo "The extras suite needs micromamba, to install git and actionlint from conda-forge." >&2; exit 1; }
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge 'git>=2.54' actionlint
}

install_all() {
  install_npm_packages
  install_programs
  install_from_conda_forge
}

# In a network namespace that has only loopback, no program under test can reach a real service.
run_tests() {
  set -- node_modules/.bin/vitest run --project extras --project postgres --project newest-git "$@"
  if unshare --net true 2>/dev/null; then
    unshare --net sh -c 'ip link set lo up && exec "$@"' - "$@"
  else
    echo "No network namespace can be made here, so the tests run on the host's network." >&2
    "$@"
  fi
}

# These install from the npm registry, and start no coding CLI.
run_packaging_tests() {
  node_modules/.bin/vitest run --project packaging
}

case ${1-all} in
  install) install_all ;;
  test) shift; run_tests "$@" ;;
  packaging) run_packaging_tests ;;
  all) install_all; run_tests; run_packaging_tests ;;
  *) echo "Usage: scripts/extras.sh [install | test [VITEST ARGS] | packaging]" >&2; exit 2 ;;
esac
