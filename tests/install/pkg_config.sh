#!/usr/bin/env bash
# pkg-config gives all that a C or a C++ program needs.
. "$(dirname "$0")/common.sh"

install_truespin
# shellcheck disable=SC2046
cc "$source/tests/install/consumer/main_job.c" $(pkg-config --cflags --libs truespin-vehicle) -o c
# shellcheck disable=SC2046
c++ -x c++ "$source/tests/install/consumer/main_job.c" $(pkg-config --cflags --libs truespin) -o cpp
./c
./cpp
