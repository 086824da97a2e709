#!/usr/bin/env bash
# The verdicts of logger.gd and check.gd on the scenes of project/logged/scenes.gd.
# With REAL_TIME_RUNS=N, each is also run N times against the wall clock, with its uneven frames.
. "$(dirname "$0")/common.sh"
export GODOT_EDITOR_CUSTOM_FEATURES=interpolated
pace=(--fixed-fps 60)

# check STATUS SCENES [OPTION…]
check() {
    local status=0
    SCENES=$2 timeout 120 "$GODOT" --headless --no-header "${pace[@]}" \
        --script addons/truespin/check.gd -- logged/scene.tscn --seconds 3.5 "${@:3}" >said 2>&1 || status=$?
    [[ $status == "$1" ]] || fail "$(cat said)"$'\n'"exit $status, not $1, for $2 ${pace[*]}"
    [[ $1 == 2 ]] || says "faults? in"
    [[ $1 == 2 ]] || ! grep ERROR said || fail "$2 logged an error"
}

says() {
    grep -qE -- "$1" said || fail "$(cat said)"$'\n'"that does not say: $1"
}

# Each argument is a fault and its node, and there must be no other.
faults() {
    diff <(awk '/^fault /,/^$/ { if (NR > 1 && NF && $1 != "fault") print $1, $NF }' said | sort) \
        <(printf '%s\n' "$@" | sort) || fail "$(cat said)"$'\n'"those are not the faults at ${pace[*]}"
}

verdicts() {
    check 0 "vehicle vehicle_in_our_branch" --tps 15
    check 0 "moved_in_frames our_moved_in_frames smooth_camera rigid_camera short_teleport \
our_short_teleport hammer our_hammer our_vehicle our_fan comings_and_goings"
    says "judged only for judder: .*mover/rotor"
    says "switched off.*: Scene/comings_and_goings/mover/dial$"
    says "particles.*: Scene/comings_and_goings/mover/smoke$"
    check 0 "slow_motion our_vehicle our_fan hammer our_hammer smooth_camera"
    check 0 "pause our_fan hammer smooth_camera"
    check 1 "camera_on_ticks rigid_camera_on_ticks camera_blended_again reset_too_soon no_reset \
our_fan our_fan_disabled silent_wheel" --rolls Scene/silent_wheel/mover/wheel=0.25
    faults "jitter Scene/camera_on_ticks/camera" "stepped Scene/rigid_camera_on_ticks/camera" \
        "jitter Scene/camera_blended_again/camera" "streak Scene/reset_too_soon/mover" \
        "streak Scene/no_reset/mover" "aliased-spin Scene/our_fan_disabled/ours/fan" \
        "aliased-spin Scene/silent_wheel/mover/wheel"
}

for fps in 60 144 47; do
    pace=(--fixed-fps "$fps")
    verdicts
    GODOT_EDITOR_CUSTOM_FEATURES=interpolated,jolt check 0 "vehicle our_vehicle hammer our_hammer" --tps 15
done
pace=()
for ((run = 0; run < ${REAL_TIME_RUNS:-0}; run++)); do
    verdicts
done
pace=(--fixed-fps 60)

# With Godot's interpolation off, only our branch is drawn rightly.
export GODOT_EDITOR_CUSTOM_FEATURES=
check 0 "vehicle_in_our_branch our_fan" --tps 15 --strict
check 0 our_vehicle
check 1 "our_fan short_teleport"
faults "stepped Scene/short_teleport/mover"
export GODOT_EDITOR_CUSTOM_FEATURES=interpolated

check 0 no_reset --from 2 --out later
check 1 quits_early
check 1 silent_wheel --strict
says set_turn
check 2 failing_script
check 2 fan --seconds soon
check 2 fan --rolls Scene/nothing=1
"$GODOT" --headless --script addons/truespin/check.gd -- none.tscn >said 2>&1 || true
says "there is no scene"
[[ -f later/check.html && ! -f truespin_traces/check.html ]] || fail "a verdict is missing or stale"

# The autoload writes traces that the command line reads.
printf '[autoload]\nTruespinLogger="*res://addons/truespin/logger.gd"\n' >>project.godot
autoload() {
    SCENES=$1 "$GODOT" --headless --no-header --fixed-fps 60 --quit-after 120 logged/scene.tscn
    "$TRUESPIN" check truespin_traces/{ticks,frames}.csv >said
}
autoload our_fan || fail "our node fails the check"
! autoload our_fan_disabled || fail "Godot's own interpolation passes the check"
says aliased-spin

# A fresh checkout has not been opened in the editor.
sed -i '/autoload/,$d' project.godot
rm -r .godot
check 2 short_teleport
says --import
