#!/usr/bin/env bash
# Vehicles in both of Godot's physics engines.
. "$(dirname "$0")/common.sh"
export MALLOC_PERTURB_=165 # so that a use of freed memory shows
drive_in_our_world
run_tests physics.gd vehicle.gd definition.gd model.gd
ENGINE=jolt run_tests physics.gd vehicle.gd
ENGINE=threaded run_tests vehicle.gd
