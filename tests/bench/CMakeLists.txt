if(NOT TRUESPIN_BENCH OR NOT TRUESPIN_FILES)
    return()
endif()

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
tsp_add_program(truespin_bench SOURCES bench.c builds.c pool.c yardstick.c
                LINKS test_support PkgConfig::JANSSON)
target_include_directories(truespin_bench PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(yardstick.c plain_skeleton.c PROPERTIES COMPILE_OPTIONS -O2)

# Adds rows_<name>.c, if all of our libraries in LINKS are being built.
function(tsp_bench_group name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    foreach(link IN LISTS arg_LINKS)
        if(link MATCHES "^truespin::" AND NOT TARGET ${link})
            return()
        endif()
    endforeach()
    target_sources(truespin_bench PRIVATE rows_${name}.c ${arg_SOURCES})
    target_link_libraries(truespin_bench PRIVATE ${arg_LINKS})
    set(declarations "${declarations}void bench_${name}(bench *run);\n" PARENT_SCOPE)
    set(calls "${calls}bench_${name}(run), " PARENT_SCOPE)
endfunction()

# Groups, in the order of the output.
tsp_bench_group(loop LINKS truespin::interp)
tsp_bench_group(scene LINKS truespin::interp)
tsp_bench_group(crowds LINKS truespin::interp)
if(TARGET truespin)
    tsp_bench_group(cli LINKS truespin::trace)
    tsp_bench_group(check LINKS truespin::trace)
    add_dependencies(truespin_bench truespin)
endif()
if(TARGET truespin::vehicle)
    include(CheckLanguage)
    check_language(CXX)
    if(CMAKE_CXX_COMPILER)
        enable_language(CXX)
    endif()
    add_subdirectory(peers)
    tsp_bench_group(vehicle LINKS bench_simulators truespin::io)
    tsp_bench_group(traffic LINKS truespin::vehicle)
    if(TARGET bench_prop_peers)
        tsp_bench_group(props LINKS truespin::physics bench_prop_peers)
    endif()
endif()
tsp_bench_group(render LINKS truespin::render)

tsp_bench_group(skeleton SOURCES plain_skeleton.c LINKS truespin::interp)

tsp_bench_group(record LINKS truespin::interp)

tsp_bench_group(model LINKS truespin::io assimp)
if(TARGET truespin::io)
    set_source_files_properties(builds.c PROPERTIES COMPILE_DEFINITIONS WITH_ASSIMP)
endif()

if(TARGET truespin)
    tsp_bench_group(race LINKS truespin::io truespin_app)
endif()
if(TARGET sample_town)
    tsp_bench_group(town LINKS sample_town)
endif()

# groups.h declares each group's function, and BENCH_RUN_GROUPS calls them all.
file(CONFIGURE OUTPUT groups.h
     CONTENT "${declarations}#define BENCH_RUN_GROUPS(run) (${calls}(void)0)\n")
