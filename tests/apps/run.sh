#!/usr/bin/env bash
# Runs the server, a browser and the apps in a network namespace of their own, so that nothing leaves the machine.
set -euo pipefail
cd "$(dirname "$0")"
exec unshare --net --map-root-user sh -c 'ip link set lo up && exec node --test "$@" apps.test.mjs' sh "$@"
