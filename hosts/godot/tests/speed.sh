#!/usr/bin/env bash
# Not a test: prints the figures of docs/godot.md, each beside Godot's own.
. "$(dirname "$0")/common.sh"
drive_in_our_world
run_tests speed.gd
ENGINE=jolt ONLY=cars run_tests speed.gd
