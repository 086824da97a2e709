#!/usr/bin/env bash
# What reaches the screen, with Godot's own interpolation off and on.
. "$(dirname "$0")/common.sh"
# At this frame rate no frame shows the ball at an angle where the pixels are symmetric.
for features in "" interpolated; do
    GODOT_EDITOR_CUSTOM_FEATURES=$features timeout 900 xvfb-run --auto-servernum "$GODOT" --no-header \
        --rendering-driver opengl3 --audio-driver Dummy --fixed-fps 53 --script run.gd -- pixels.gd
done
