#!/usr/bin/env bash
# Each folder uses only what lies under it, and libraries leave the process to their host.
. "$(dirname "$0")/common.sh"

dependencies='ode/|enet/|sodium|assimp|draco|meshopt|csv|ini\.h|jansson|expat|zlib|stb|webp|GL|EGL|glad|X11|openxr|AL/'

# check_layer FOLDER DEPENDENCIES USED...: fails if a source of the folder includes a dependency's
# header that does not match the pattern, or one of ours from outside the folders that it may use.
# A subfolder with a CMakeLists.txt of its own is a layer of its own.
check_layer() {
    local folder=$1 allowed=$2 files header used
    shift 2
    mapfile -t files < <(find "$source/$folder" -mindepth 1 \
        -type d -exec test -e '{}/CMakeLists.txt' ';' -prune -o -name '*.[ch]*' -print)
    ! grep -HE "#include <($dependencies)" "${files[@]}" | grep -vE "<($allowed)" ||
        fail "$folder uses a dependency of another layer"
    while read -r header; do
        [[ -e $source/$folder/src/$header || -e $source/$folder/$header ]] && continue
        for used in "$folder" "$@"; do
            [[ -e $source/$used/include/$header || -e $source/$used/private/$header ]] && continue 2
        done
        fail "$folder includes $header, which is of a later layer"
    done < <(grep -hoP '#include (<\Ktruespin|"\K\w+)/\w+\.h' "${files[@]}" | sort -u)
}

world=(base interp vehicle/model physics vehicle race)
files=("${world[@]}" text check check/trace io/car_files io/files)
check_layer base none
check_layer text 'csv|ini' base
check_layer interp none base
check_layer check none base interp
check_layer check/trace jansson base text interp check
check_layer vehicle/model none base interp
check_layer physics ode base interp
check_layer vehicle none base interp vehicle/model physics
check_layer race none base interp vehicle/model physics vehicle
check_layer net none "${world[@]}"
check_layer net/transport 'enet|sodium' "${world[@]}" net
check_layer io/car_files none base text interp vehicle/model
check_layer io/files 'jansson|expat|zlib' "${files[@]}"
check_layer io 'assimp|draco|meshopt|jansson|zlib|stb|webp' "${files[@]}"
check_layer render 'stb|GL|EGL|glad|X11|openxr' base interp
check_layer io/absent none "${files[@]}" io
check_layer kit 'stb|AL/' "${files[@]}" io render
check_layer kit/online none "${files[@]}" io render kit net net/transport
check_layer cli/app jansson "${files[@]}" io
check_layer cli jansson "${files[@]}" io net net/transport

# Prints "user used" for each source file in a folder that includes or calls another there.
uses_within() {
    grep -roP --include='*.h' '#include "\K\w+\.h' "$source/$1" | sed 's|.*/||; s|:| |'
    # shellcheck disable=SC2046
    nm --print-file-name --extern-only $(find "$build/interp" -regextype egrep -regex "$2/[^/]*\.o") |
        awk '{ sub(/\.o:.*/, "", $1); sub(/.*\//, "", $1) }
             $2 == "U" { uses[$1, $3] } $2 != "U" { home[$3] = $1 }
             END { for (pair in uses) { split(pair, p, SUBSEP)
                                        if (p[2] in home) print p[1], home[p[2]] } }'
}
uses_within check/src '.*/check/src' | tsort >/dev/null || fail "files of check use each other"
uses_within interp/skeleton '.*\.dir/skeleton' | tsort >/dev/null ||
    fail "files of skeleton use each other"
uses_within interp/src/scene '.*\.dir/src/scene' | tsort >/dev/null ||
    fail "files of scene use each other"

install_truespin
! grep -nE "#include <($dependencies|cglm)" prefix/include/truespin/*.h | grep -v '/ode.h:' ||
    fail "a public header shows a dependency"
! grep -nE '__attribute__|__declspec|__builtin|__restrict|#pragma' prefix/include/truespin/*.h ||
    fail "a public header uses a compiler extension"

# truespin::app is a part of programs, and the kit's loop prints warnings unless it is told not to.
mapfile -t libraries < <(find prefix -name 'libtruespin_*.a' -not -name '*_app.a')
! nm --print-file-name --undefined-only "${libraries[@]}" | grep -v print_warning |
    grep -wE 'printf|puts|perror|stderr|exit|abort|__assert_fail' || fail "a library prints or exits"
! nm --defined-only --extern-only "${libraries[@]}" | grep -P ' [TDBR] (?!tspi?_)' ||
    fail "a library has a name without our prefix"
# The one mutable global is the lock around ODE's process-wide state. The names that are left out
# belong to stb and to C++'s streams.
globals=$(objdump --syms "${libraries[@]}" | grep -P ' O \.(bss|data|data\.rel|data\.rel\.local)\t' |
    grep -vE 'basis\.|firstmap|mapping\.|invalid_chunk|__ioinit' || true)
(($(wc -l <<<"$globals") == 1)) || fail "mutable globals: $globals"
