#!/usr/bin/env bash
# Packs the command, the built functions and a template that points at them, for deploying without Rust.
# Usage: make-dist.sh COMMAND ARCHITECTURE FUNCTION...
set -euo pipefail

command=$1 architecture=$2
shift 2
folder=dist/club-office
rm -rf "$folder"
mkdir -p "$folder/functions"

cp -R "$command" "$(dirname "$command")/pdf-text" LICENSE README.md docs "$folder"
for name in "$@"; do
  zip --quiet --junk-paths "$folder/functions/$name.zip" "target/lambda/$name"/*
done
sed -E -e 's|(CodeUri: functions/[a-z-]+)|\1.zip|' -e '/BuildMethod: makefile/d' \
  -e "s|Default: x86_64|Default: $architecture|" template.yaml > "$folder/template.yaml"

tar -C dist -czf dist/club-office.tar.gz club-office
rm -r "$folder"
echo "Wrote dist/club-office.tar.gz"
