#!/usr/bin/env bash
# A host and a guest play racer in two windows, with a computer-driven player between them.
# usage: racer.sh FOLDER_OF_PROGRAMS [FOLDER_FOR_PICTURES]
. "$(dirname "$0")/common.sh"
PATH=$1:$PATH
pictures=${2:-.}
command -v Xvfb xdotool >/dev/null || exit 77
export ALSOFT_DRIVERS=null
Xvfb -displayfd 3 -nolisten tcp 3>display 2>/dev/null &
await '[[ -s display ]]'
export DISPLAY
DISPLAY=:$(<display)

await_title() {
    # A search fails if a window closes meanwhile, so it is repeated.
    await "xdotool search --onlyvisible --name '$1' 2>/dev/null"
}

awk 'BEGIN { print "x,y,width"
             for (i = 0; i < 40; i++) print 150 * cos(i * 0.157) "," 90 * sin(i * 0.157) ",12" }' >oval.csv
racer oval.csv --car van --cars 3 --host 127.0.0.1:0 --name Ann --replay race.replay --json \
    --size 480x270 --shot "$pictures/host.png" >host.json 2>host.log &
players=($!)
await_server host.log
! racer --join "$address" --code guess --headless --size 64x64 2>wrong.log || fail "a guess got in"
grep -q 'the code is wrong' wrong.log || fail "the refusal is not explained"

# The guest has neither the track nor the car.
racer --join "$address" --code "$code" --name Bo --json --size 480x270 --shot "$pictures/guest.png" \
    >guest.json 2>guest.log &
players+=($!)
truespin join "$address" --code "$code" --lag-ms 100 --json >bot.json 2>bot.log &
players+=($!)
guest=$(await_title '^Racer: guest, lobby of 3')
host=$(await_title '^Racer: host, lobby of 3')
xdotool windowfocus --sync "$host" key Return
await_title '^Racer: guest, place' >/dev/null
xdotool windowfocus --sync "$guest" keydown w
await_title '^Racer: guest, .* 0\.0[1-9] km' >/dev/null
xdotool keyup w
xdotool windowfocus --sync "$host" key Escape
await_title '^Racer: host, .*quit' >/dev/null
xdotool key Down key Return
await_title '^Racer: guest, .*ended' >/dev/null
xdotool windowfocus --sync "$guest" key Escape
for player in "${players[@]}"; do
    wait "$player" || fail "a player failed"
done
truespin replay race.replay --verify --json >replay.json || fail "the replay does not verify"
for name in host guest bot; do
    [[ $(field $name hash) == "$(field replay hash)" ]] || fail "$name has another hash"
    [[ $(field $name desyncs) == 0 ]] || fail "$name had to be mended"
done
