#!/usr/bin/env bash
# Each public header stands alone in C, and all of them compile together as C++.
. "$(dirname "$0")/common.sh"

install_truespin
strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Werror -Iprefix/include)
for header in prefix/include/truespin/*.h; do
    echo "#include <${header#prefix/include/}>" >>all.cpp
    echo 'int main(void);' | cc -std=c17 "${strict[@]}" -include "$header" -x c -
done
c++ -std=c++11 "${strict[@]}" all.cpp
