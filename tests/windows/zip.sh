#!/usr/bin/env bash
# Uses the Windows zip under Wine, as its users do. scripts/windows runs this on an X server.
# usage: zip.sh SOURCE_FOLDER OUTPUT_FOLDER ZIP      Pictures are left in the output folder.
. "$(dirname "$0")/../install/common.sh"
export LC_ALL=C.UTF-8 ALSOFT_DRIVERS=null
unset WINEPATH
trap 'wineserver --kill || true; rm -rf "$scratch"' EXIT
wineserver --wait
wineserver --persistent
wineboot --init 2>/dev/null

mkdir 'Гонки 赛车'
(cd 'Гонки 赛车' && cmake -E tar xf "$3")
package=$(echo "$PWD"/*/truespin-*)
truespin() { wine "$package/bin/truespin.exe" "$@"; }

echo "The zip needs only its own DLLs and Windows'"
windows='avrt|kernel32|msvcrt|user32|gdi32|shell32|ole32|winmm|ws2_32|advapi32'
for dll in $(x86_64-w64-mingw32-objdump -p "$package"/bin/* | sed -n 's/.*DLL Name: //p' | sort -u); do
    [[ -e $package/bin/$dll || ${dll,,} =~ ^($windows)\.dll$ ]] || fail "$dll is missing"
done
truespin selftest >/dev/null

echo "Paths may be in any script, with backslashes and a drive"
mkdir 'données 🏁'
truespin car van --out 'données 🏁\車.ini'
truespin drive --car "$(winepath --windows "$PWD/données 🏁/車.ini")" --speed 20 --seconds 1 \
    --ticks 'données 🏁\τικ.csv' >/dev/null
truespin drive --car van --speed 20 --seconds 1 --ticks - >piped.csv 2>/dev/null
cmp piped.csv 'données 🏁/τικ.csv' || fail "standard output is not binary, or the car file differs"
[[ $(truespin inspect 'données 🏁\无.glb' 2>&1) == *无.glb* ]] || fail "a message garbles a name"

echo "An input is not overwritten, however it is spelt"
! truespin resample piped.csv --fps 60 --out '.\PIPED.CSV' 2>/dev/null || fail "it was overwritten"

echo "A program that is killed leaves the earlier file, and nothing else"
mkdir killed
echo earlier >killed/ticks.csv
wine "$package/bin/truespin.exe" drive --car van --seconds 3600 --ticks killed/ticks.csv >/dev/null &
timeout 120 bash -c 'until [[ $(find killed -size +10k) ]]; do sleep 0.05; done'
kill -KILL $!
wait $! 2>/dev/null || true
timeout 20 bash -c 'until [[ $(ls -A killed) == ticks.csv ]]; do sleep 0.1; done'
[[ $(<killed/ticks.csv) == earlier ]] || fail "the earlier file has changed"

echo "C and C++ programs build against the zip, and run"
build_consumer --toolchain "$source/cmake/toolchains/windows.cmake" -DCMAKE_PREFIX_PATH="$package"
cp "$package"/bin/*.dll consumer/build
wine consumer/build/main_job.exe
wine consumer/build/main_job_cpp.exe
PKG_CONFIG_LIBDIR=$package/lib/pkgconfig pkg-config --exists --print-errors truespin

echo "Truck Town draws offscreen"
wine "$package/bin/truck_town.exe" --headless --size 640x360 --seconds 0.1 --shot 'город.png' >/dev/null
mv 'город.png' "$build/truck_town.png"

echo "Racer is driven with keys, and its replay verifies"
await_title() {
    timeout 300 xdotool search --sync --onlyvisible --name "$1" || fail "no window is called $1"
}
awk 'BEGIN { print "x,y"; for (i = 0; i < 40; i++) print 200 * cos(i * 0.157) "," 120 * sin(i * 0.157) }' \
    >'круг.csv'
wine "$package/bin/racer.exe" 'круг.csv' --cars 3 --size 640x360 --replay 'заезд.replay' \
    --shot racer.png &
window=$(await_title '^Racer: ')
xdotool windowfocus --sync "$window" keydown w
await_title '^Racer: .* 0\.0[2-9] km' >/dev/null
xdotool keyup w key Return
await_title '^Racer: replay' >/dev/null
xdotool key Return
await_title '^Racer: place' >/dev/null
xdotool key Escape
wait $!
mv racer.png "$build"
truespin replay заезд.replay* --verify >/dev/null
