#!/usr/bin/env bash
# cmake --install, then find_package from a prefix that has been moved.
. "$(dirname "$0")/common.sh"

install_truespin
mv prefix moved
use_prefix "$scratch/moved"
build_consumer
run_consumers
moved/bin/truespin selftest
moved/bin/truck_town --headless --size 160x90 --seconds 0.2 --shot town.png
test -s town.png
