# The samples use only what is installed, so this folder is a project of its own too:
#     cmake -S samples -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
if(NOT TARGET truespin::interp)
    project(truespin_samples C)
    find_package(truespin REQUIRED)
    find_package(PkgConfig REQUIRED)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    set(CMAKE_CXX_STANDARD 17)

    function(tsp_compile_rules target)
    endfunction()

    function(tsp_add_program name)
        cmake_parse_arguments(PARSE_ARGV 1 arg "INSTALL" "" "SOURCES;LINKS")
        add_executable(${name} ${arg_SOURCES})
        target_link_libraries(${name} PRIVATE ${arg_LINKS})
    endfunction()
endif()

# Declares a sample from SOURCES (by default <name>.c, or the folder <name>), if all the targets
# of ours in LINKS are being built.
function(tsp_add_sample name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    foreach(link IN LISTS arg_LINKS)
        if(link MATCHES "^(truespin::|sample_)" AND NOT TARGET ${link})
            return()
        endif()
    endforeach()
    if(NOT arg_SOURCES)
        file(GLOB arg_SOURCES CONFIGURE_DEPENDS ${name}.c ${name}/*.c)
    endif()
    # Those that open a window are installed. They make their own assets.
    if(arg_LINKS MATCHES "sample_")
        set(installed INSTALL)
    endif()
    tsp_add_program(${name} ${installed} SOURCES ${arg_SOURCES} LINKS ${arg_LINKS})
endfunction()

# The options that the windowed samples share.
if(TARGET truespin::kit)
    add_library(sample_common STATIC common/sample.c)
    tsp_compile_rules(sample_common)
    target_include_directories(sample_common PUBLIC .)
    target_link_libraries(sample_common PUBLIC truespin::kit truespin::app)
endif()

# One line a sample.
tsp_add_sample(hello_spin LINKS truespin::interp)
tsp_add_sample(custom_loop LINKS truespin::interp)
tsp_add_sample(hello_car LINKS truespin::vehicle)
add_subdirectory(truck_town)
tsp_add_sample(racer LINKS sample_common $<TARGET_NAME_IF_EXISTS:truespin::online>)
if(TARGET racer)
    target_compile_definitions(racer PRIVATE HAS_ONLINE=$<TARGET_EXISTS:truespin::online>)
endif()
tsp_add_sample(immediate_mode LINKS sample_common)
tsp_add_sample(skeleton_lab LINKS sample_common truespin::io)
tsp_add_sample(wheel_lab LINKS sample_common)

include(engines/FindEngines.cmake)
if(Jolt_FOUND)
    tsp_add_sample(car_in_jolt SOURCES engines/car_in_jolt.cpp
                   LINKS truespin::vehicle_model Jolt::Jolt)
endif()
if(BULLET_FOUND)
    tsp_add_sample(car_in_bullet SOURCES engines/car_in_bullet.cpp
                   LINKS truespin::vehicle_model PkgConfig::BULLET)
    tsp_add_sample(on_bullet SOURCES on_bullet.cpp LINKS truespin::interp PkgConfig::BULLET)
endif()
