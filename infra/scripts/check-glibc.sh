#!/usr/bin/env bash
# Fails if a binary needs a newer glibc than Lambda's provided.al2023 runtime has; it would not start there.
set -euo pipefail

lambda_glibc=2.34
for binary in "$@"; do
  needed=$(readelf --version-info --wide "$binary" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
  if [ "$(printf '%s\n' "$needed" "$lambda_glibc" | sort -V | tail -n 1)" != "$lambda_glibc" ]; then
    echo "$binary needs glibc $needed, and Lambda has $lambda_glibc." >&2
    echo "Install cargo-lambda and build again with BUILDER=cargo-lambda." >&2
    exit 1
  fi
done
