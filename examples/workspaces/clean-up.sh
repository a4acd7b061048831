#!/bin/sh
# Frees the previews that have not changed for 14 days, but for those named as arguments.
set -eu
for running; do
  shift
  set -- "$@" --except "preview/$running"
done
portplan release --workspace 'preview/*' --older-than "${AGE:-14d}" "$@" --yes
