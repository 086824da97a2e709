#!/usr/bin/env bash
# Follows the tutorial from an empty folder: its files as printed, its build, and a drive. Then it
# adds all the hooks that the tutorial shows, and drives again.
. "$(dirname "$0")/common.sh"

# print_blocks LANGUAGE [FIRST LAST]: prints the tutorial's blocks of code, counted from 1.
print_blocks() {
    awk -v fence="\`\`\`$1" -v first="${2-1}" -v last="${3-99}" '
        /^```/ { inside = $0 == fence && ++count >= first && count <= last; next } inside' \
        "$source/docs/tutorial.md"
}

# As install.md leaves it: in ~/.local, with nothing else to say where that is.
install_truespin
unset CMAKE_PREFIX_PATH PKG_CONFIG_PATH LD_LIBRARY_PATH
mv prefix .local
mkdir game
cd game || exit
print_blocks csv >circuit.csv
print_blocks cmake >CMakeLists.txt
print_blocks c 1 1 >game.c
(($(wc -l <game.c) < 60)) || fail "the tutorial's game has 60 lines or more"
model=$(sed -n 's/^TRUESPIN_DATA:PATH=//p' "$build/CMakeCache.txt")/cars/CesiumMilkTruck.glb
if [[ -e $model ]]; then
    cp "$model" car.glb
else
    sed -i 's/"car.glb"/"sports"/' game.c
fi
print_blocks sh | grep -v '^build/game' | HOME=$scratch bash -e

# The hooked game draws three small frames without a window, and ends.
print_blocks c 2 | grep -oP '^/\* \Kdef\.hooks\.\w+ = my_\w+;' >settings
echo 'def.window.headless = true; def.window.seconds = 4; def.window.fps = 0.5;
      def.window.clip = "clip"; def.window.size[0] = 160; def.window.size[1] = 90;' >>settings
print_blocks c 2 | awk -v RS='#include' '/= my_/ { printf "#include%s", $0 }' >hooked.c
sed '/def.laps/r settings' game.c >>hooked.c
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$scratch/.local" -name truespin.pc)") \
    pkg-config --cflags --libs truespin-kit)
cc hooked.c "${flags[@]}" -o hooked
./hooked
test -s clip/00003.png

# The game itself runs until it is stopped.
command -v Xvfb >/dev/null || skip "Xvfb is not installed"
exec {announcement}< <(exec Xvfb -displayfd 1 -nolisten tcp)
server=$!
read -r -u "$announcement" number
status=0
DISPLAY=:$number timeout 3 build/game || status=$?
kill "$server"
((status == 124)) || fail "the game ended by itself, with status $status"
