#!/usr/bin/env bash
# What the tests of real processes share. They run in a temporary folder, and on 127.0.0.1 only.
set -euo pipefail
scratch=$(mktemp -d)
# shellcheck disable=SC2046
trap 'kill -KILL $(jobs -p) 2>/dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $1" >&2
    tail ./*.log ./*.json >&2
    exit 1
}

await() {
    timeout 120 bash -c "until $1; do sleep 0.05; done" || fail "never: $1"
}

field() {
    sed -En "s/^  \"$2\": \"?([^\",]*).*/\1/p" "$1.json" | tr -d '\r'
}

# Sets `address` and `code` from what a server has written to the file $1.
# shellcheck disable=SC2034
await_server() {
    await "grep -qs 'code is' $1"
    address=$(grep -oE '127\.0\.0\.1:[0-9]+' "$1")
    code=$(sed -n 's/.*the code is //p' "$1")
}
