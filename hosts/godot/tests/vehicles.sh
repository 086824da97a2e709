#!/usr/bin/env bash
# Vehicles in both of Godot's physics engines.
. "$(dirname "$0")/common.sh"
drive_in_our_world
run_tests physics.gd vehicle.gd definition.gd model.gd
ENGINE=jolt run_tests physics.gd vehicle.gd
