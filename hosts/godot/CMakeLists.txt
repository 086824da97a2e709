# The library of the Godot add-on. scripts/godot sets TRUESPIN_GODOT, and makes the rest of it.
find_package(Python3 REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS src/*.[ch] help/*.xml)
file(GLOB classes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/help help/*.xml)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
list(TRANSFORM classes REPLACE "(.*)\\.xml" "${generated}/\\1.inc")
add_custom_command(OUTPUT ${generated}/godot_api.h ${classes} DEPENDS generate.py ${inputs}
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${TRUESPIN_GODOT}
            ${generated})

add_library(truespin_godot MODULE EXCLUDE_FROM_ALL ${sources} ${generated}/godot_api.h)
tsp_compile_rules(truespin_godot)
set_target_properties(truespin_godot PROPERTIES C_VISIBILITY_PRESET hidden PREFIX ""
                      OUTPUT_NAME truespin)
target_include_directories(truespin_godot PRIVATE src ${PROJECT_SOURCE_DIR}/base/private)
target_include_directories(truespin_godot SYSTEM PRIVATE ${generated})
if(NOT WIN32)
    # Not all of Debian's libjansson.a can go in a shared library, so take only what reports need.
    target_link_libraries(truespin_godot PRIVATE $<TARGET_FILE:truespin::trace> -l:libjansson.a)
endif()
target_link_libraries(truespin_godot PRIVATE truespin::car_files truespin::trace)
if(WIN32)
    target_link_options(truespin_godot PRIVATE -static)
else()
    # The archive comes before the shared library of the same name, so users need not install that.
    target_link_options(truespin_godot PRIVATE LINKER:--as-needed,--exclude-libs,ALL,--no-undefined
                        LINKER:--push-state,--whole-archive,-l:libinih.a,--pop-state)
endif()
