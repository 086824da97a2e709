#!/usr/bin/env bash
# FetchContent from a git URL, as shared libraries that export only tsp_ names.
. "$(dirname "$0")/common.sh"

git init --quiet --bare --initial-branch=main truespin.git
snapshot=(git --git-dir="$scratch/truespin.git" --work-tree="$source" -C "$source")
"${snapshot[@]}" add --all
"${snapshot[@]}" -c user.name=test -c user.email=test@localhost commit --quiet --message snapshot

build_consumer -DTRUESPIN_URL="file://$scratch/truespin.git" -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_SHARED_LINKER_FLAGS=-Wl,--no-undefined
run_consumers

mapfile -t libraries < <(find consumer/build -name 'libtruespin_*.so')
((${#libraries[@]} == 7)) || fail "expected 7 shared libraries, found: ${libraries[*]}"
foreign=$(nm --dynamic --defined-only --format=just-symbols "${libraries[@]}" | grep -v '^tsp_' || true)
[[ -z $foreign ]] || fail "exported without the tsp_ prefix: $foreign"
