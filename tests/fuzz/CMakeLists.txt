# Each fuzz_*.c is a libFuzzer target, which scripts/fuzz builds and runs. Other builds only compile
# them, so that they keep up with the code.
if(NOT TARGET truespin::io)
    return()
endif()
option(TRUESPIN_FUZZ "Link the fuzz targets (needs clang, and -fsanitize=fuzzer-no-link)" OFF)
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
set(library_of_fuzz_packets truespin::session)
set(library_of_fuzz_bindings truespin::kit)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(library ${library_of_${name}})
    if(NOT library)
        set(library truespin::io)
    elseif(NOT TARGET ${library})
        continue()
    endif()
    if(TRUESPIN_FUZZ)
        add_executable(${name} ${source})
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(${name} OBJECT ${source})
    endif()
    tsp_compile_rules(${name})
    target_link_libraries(${name} PRIVATE test_support ${library})
endforeach()

# These two call io's private functions.
get_target_property(private truespin_io TSP_PRIVATE_INCLUDES)
target_include_directories(fuzz_replay PRIVATE ${private})
target_include_directories(fuzz_gltf PRIVATE ${private})

# It plays the random game of the rollback tests.
target_sources(fuzz_snapshot PRIVATE ../rollback/game.c)
