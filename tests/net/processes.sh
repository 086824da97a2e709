#!/usr/bin/env bash
# `truespin serve` and `truespin join` as real processes, on 127.0.0.1.
# usage: processes.sh TRUESPIN [OTHER...]    OTHER is the command of a second build, for one player.
. "$(dirname "$0")/common.sh"
truespin=$1
other=("${@:2}")
((${#other[@]} > 0)) || other=("$truespin")

# serve NAME OPTION...: starts a server on a free port, and sets `server`, `address` and `code`.
serve() {
    "$truespin" serve --listen 127.0.0.1:0 --json "${@:2}" >"$1.json" 2>"$1.log" &
    server=$!
    await_server "$1.log"
}

# exits STATUS TEXT ARGUMENT...: truespin must end with that status, and say that.
exits() {
    local status=0
    "$truespin" "${@:3}" 2>last.log || status=$?
    [[ $status == "$1" && $(<last.log) == *"$2"* ]] || fail "${*:3} gave $status"
}

echo "Strangers and bad addresses are refused"
serve race --players 3 --cars 4 --replay race.replay
exits 2 'the code is wrong' join "$address" --code guess
exits 2 "give the race's code" join "$address"
exits 2 'the port is in use' serve --listen "$address"
exits 2 'is not an address' serve --listen 127.0.0.1:70000
exits 2 'the code is empty' serve --listen 127.0.0.1:0 --code ''

echo "A killed client harms nobody, and all others finish with the hash of the replay"
"${other[@]}" join "$address" --code "$code" --name Ann --json >ann.json 2>ann.log &
players=($!)
"$truespin" join "$address" --code "$code" --name Bo --lag-ms 150 --jitter-ms 30 --loss-percent 5 \
    --json >bo.json &
players+=($!)
"$truespin" join "$address" --code "$(tr 'a-z01-' 'A-ZOI ' <<<"$code")" --name Cy & # as read aloud
victim=$!
await "(( \$(grep -c takes race.log) >= 3 ))"
size=$(stat -c %s race.replay)
await "(( \$(stat -c %s race.replay) > $size + 5000 ))"
kill -KILL $victim
await "grep -q 'Cy leaves' race.log"
"$truespin" join "$address" --code "$code" --name Di --json >di.json &
players+=($!)
await "grep -q 'Di takes' race.log"
kill -TERM $server
wait $server || (($? == 1)) || fail "the server failed"
for player in "${players[@]}"; do
    wait "$player" || fail "a player failed"
done
"$truespin" replay race.replay --verify --json >replay.json || fail "the replay does not verify"
for name in ann bo di replay; do
    [[ $(field race hash) && $(field $name hash) == "$(field race hash)" ]] || fail "$name differs"
    [[ $name == replay || $(field $name desyncs) == 0 ]] || fail "$name had to be mended"
done
(($(field bo rollbacks) > 0)) || fail "nothing was predicted"
echo "hash $(field race hash) after $(field race seconds) s"

echo "A killed server leaves a replay that plays"
serve killed --cars 2 --replay killed.replay
size=$(stat -c %s killed.replay)
"$truespin" join "$address" --code "$code" >/dev/null 2>&1 &
await "(( \$(stat -c %s killed.replay) > $size ))"
kill -KILL $server
"$truespin" replay killed.replay --verify --frames frames.csv >/dev/null || fail "it does not play"
(($(wc -l <frames.csv) > 100)) || fail "it has no frames"
