#!/usr/bin/env bash
# A copy of the samples builds against the installed package alone, and each of them runs.
. "$(dirname "$0")/common.sh"

install_truespin
cp -r "$source/samples" .
cmake -G Ninja -S samples -B samples/build --log-level=WARNING -DJolt_ROOT="$source/.peers" \
    -DCMAKE_C_FLAGS=-Werror=implicit-function-declaration
cmake --build samples/build >build.log || fail "$(tail -n 30 build.log)"
for sample in hello_spin hello_car custom_loop; do
    "samples/build/bin/$sample" >/dev/null
done
for sample in truck_town racer wheel_lab skeleton_lab immediate_mode; do
    "samples/build/bin/$sample" --headless --size 64x36 --seconds 0.2 --shot "$sample.png" >/dev/null
    test -s "$sample.png"
done
for sample in car_in_jolt car_in_bullet on_bullet; do
    [[ ! -e $build/bin/$sample || -e samples/build/bin/$sample ]] || fail "$sample was not built"
done
