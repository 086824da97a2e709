# The same cars in truespin and, where they are found, in Bullet and Jolt.
add_library(bench_simulators STATIC simulators.c truespin.c)
tsp_compile_rules(bench_simulators)
target_link_libraries(bench_simulators PUBLIC truespin::vehicle)

tsp_add_program(truespin_steadiness SOURCES steadiness.c LINKS bench_simulators)

if(NOT CMAKE_CXX_COMPILER)
    return()
endif()

function(add_peer name library)
    add_library(bench_${name} STATIC ${name}.cpp)
    tsp_compile_rules(bench_${name})
    target_link_libraries(bench_${name} PRIVATE truespin::vehicle ${library})
    target_link_libraries(bench_simulators PRIVATE bench_${name})
    string(TOUPPER ${name} capitals)
    target_compile_definitions(bench_simulators PRIVATE WITH_${capitals})
endfunction()

pkg_check_modules(BULLET IMPORTED_TARGET bullet)
if(BULLET_FOUND)
    add_peer(bullet PkgConfig::BULLET)
endif()

# scripts/peers installs it here; CMAKE_PREFIX_PATH or Jolt_DIR finds another.
find_package(Jolt CONFIG QUIET HINTS ${PROJECT_SOURCE_DIR}/.peers)
if(Jolt_FOUND)
    # Jolt's package picks its definitions by our build type, but they must suit its own.
    get_target_property(built_as Jolt::Jolt IMPORTED_CONFIGURATIONS)
    get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    if(built_as STREQUAL "DISTRIBUTION")
        list(FILTER definitions EXCLUDE REGEX "[<>]")
        set_target_properties(Jolt::Jolt PROPERTIES
                              INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")
    endif()
    add_peer(jolt Jolt::Jolt)
endif()
