#!/usr/bin/env bash
# All GDScript is typed and free of warnings, and the library needs nothing that users must install.
. "$(dirname "$0")/common.sh"
cp -r "$tests/../demo/." .
cp "$tests/project/project.godot" .
extract_manual
run_tests lint.gd

! objdump --private-headers addons/truespin/bin/* | grep -E 'NEEDED|DLL Name' |
    grep -viE ' (lib[cm]\.so|ld-linux|kernel32|msvcrt)' || fail "the add-on needs those libraries"
