#!/usr/bin/env bash
# What TruespinInterpolation3D draws, with Godot's own interpolation off and on.
. "$(dirname "$0")/common.sh"
run_tests interpolation.gd
ENGINE=jolt,interpolated run_tests interpolation.gd
