#!/usr/bin/env bash
# The demo, and the manual's example: the editor imports a model, and the manual's script drives it.
. "$(dirname "$0")/common.sh"
cp -r "$tests/../demo/." .
cp "$tests/project/project.godot" .
extract_manual
ONLY=exported run_tests model.gd
timeout 900 "$GODOT" --headless --import >editor.log 2>&1 || fail "$(cat editor.log)"
! grep -A 1 -E 'ERROR|WARNING' editor.log || fail "the editor complains"
ENGINE=jolt,interpolated run_tests manual.gd
