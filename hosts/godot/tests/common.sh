#!/usr/bin/env bash
# Sourced by each test. It makes a fresh copy of project/ with the add-on from the zip, and goes there.
# scripts/godot sets $GODOT, $GODOT_ZIP and $TRUESPIN, which is the command line.
set -euo pipefail
tests=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
export XDG_CONFIG_HOME=$work/home XDG_DATA_HOME=$work/home XDG_CACHE_HOME=$work/home
export GODOT_SILENCE_ROOT_WARNING=1

cp -r "$tests/project" "$work"
cd "$work/project"
cmake -E tar xf "$GODOT_ZIP"
# The editor would write this when it first opens the project.
mkdir .godot
echo res://addons/truespin/truespin.gdextension >.godot/extension_list.cfg

fail() {
    echo "$*" >&2
    exit 1
}

# Runs the functions test_… of the scripts that are named, at 60 frames a second. With ENGINE=jolt
# they run on Jolt Physics.
run_tests() {
    GODOT_EDITOR_CUSTOM_FEATURES=${ENGINE:-} timeout 900 "$GODOT" --headless --no-header \
        --fixed-fps 60 --script run.gd -- "$@"
}

# Writes the telemetry of the manoeuvres of project/manoeuvres.gd, driven in the built-in world.
drive_in_our_world() {
    local manoeuvre name brake steer
    for manoeuvre in "stop 1 0" "bend 0 0.05" "turn 0 0.3"; do
        read -r name brake steer <<<"$manoeuvre"
        printf 'time,brake,steer\n0,%s,%s\n' "$brake" "$steer" >controls.txt
        "$TRUESPIN" drive --car reference --speed 20 --seconds 4 --controls controls.txt \
            --telemetry "$name.txt" >/dev/null
    done
}

# Writes each script of the manual as manual_N.gd.
extract_manual() {
    awk '/^```/ { file = "" } file { print > file } /^```gdscript/ { file = "manual_" ++n ".gd" }' \
        addons/truespin/README.md
}
