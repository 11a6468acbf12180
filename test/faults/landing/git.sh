#!/bin/sh
# Stands in for git. While it is armed, now and then it kills its caller: before git runs, while it does, or after.
roll=$(( ($$ * 7919 + SEED) % (3 * KILL_ONE_IN) ))
if [ "$roll" -gt 2 ] || [ ! -e "$ROUND/armed" ]; then exec "$REAL_GIT" "$@"; fi
for word in "$@"; do
  case $word in /* | -* | *=*) ;; *) step=$word && break ;; esac
done
# Git cannot make good a kill in the middle of its own merge.
if [ "$roll" = 1 ] && [ "$step" != merge ]; then timeout --signal=KILL 0.004 "$REAL_GIT" "$@"
elif [ "$roll" != 0 ]; then "$REAL_GIT" "$@"
fi
echo "$(tr '\0' '\n' < "/proc/$PPID/cmdline" | grep -Ex 'mcp|supervise|merge|task') $step" >> "$ROUND/kills"
kill -KILL "$PPID"
