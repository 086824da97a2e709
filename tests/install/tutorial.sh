#!/usr/bin/env bash
# Follows the tutorial from an empty folder: its files as printed, its build, and a drive.
. "$(dirname "$0")/common.sh"

save_block() {
    awk -v fence="\`\`\`$1" '/^```/ { inside = $0 == fence; next } inside' \
        "$source/docs/tutorial.md" >"$2"
}

install_truespin
mkdir game
cd game
save_block csv circuit.csv
save_block cmake CMakeLists.txt
save_block c game.c
../prefix/bin/truespin race circuit.csv --map lap.svg
cmake -B build --log-level=WARNING && cmake --build build

# It runs until it is stopped.
exec {announcement}< <(exec Xvfb -displayfd 1 -nolisten tcp)
server=$!
read -r -u "$announcement" number
status=0
DISPLAY=:$number timeout 3 build/game || status=$?
kill "$server"
((status == 124)) || fail "the game ended by itself, with status $status"
