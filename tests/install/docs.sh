#!/usr/bin/env bash
# Every C block of the manual compiles, and links if it is a program; every link leads somewhere.
. "$(dirname "$0")/common.sh"

anchors_of() { sed -nE 's/^#+ //p' "$1" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-'; }

install_truespin
read -ra compile < <(pkg-config --cflags truespin)
read -ra link < <(pkg-config --libs truespin)

for page in "$source"/*.md "$source"/docs/*.md; do
    awk -v page="$page" -v name="$(basename "$page" .md)" '
        /^```/ { file = "" }
        file { print > file }
        /^```c$/ { file = name "-" NR ".c"; print "#line " NR + 1 " \"" page "\"" > file }' "$page"
    for target in $(grep -oP '\]\(\K(?!https?:)[^)]+' "$page" || true); do
        file=$(dirname "$page")/${target%#*}
        [[ $target != \#* ]] || file=$page
        [[ -e $file ]] || fail "$page: $target does not exist"
        [[ $target != *\#* ]] || grep -qxF -- "${target#*#}" <(anchors_of "$file") ||
            fail "$page: $target names no heading"
    done
done

for example in *.c; do
    cc -std=c17 -Wall -Wextra -Werror "${compile[@]}" -c "$example" -o example.o
    if grep --quiet '^int main' "$example"; then
        cc example.o "${link[@]}" -o "${example%.c}"
    fi
done
first_of() { printf '%s\n' "$1"-*.c | sort -V | head -n 1; }
added=$(diff "$(first_of tutorial)" "$(first_of online)" | grep -c '^> [^#]' || true)
((added > 0 && added < 20)) || fail "going online takes $added more lines than the tutorial's game"
# The README's game is left out, since it opens a window and waits for a player.
for example in $(grep -L truespin/game.h README-*.c) pixel-tests-*.c; do
    "./${example%.c}"
done
