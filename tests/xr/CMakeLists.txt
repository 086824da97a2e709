if(NOT TARGET truespin::render OR NOT TRUESPIN_XR)
    return()
endif()

pkg_check_modules(XR_GL REQUIRED IMPORTED_TARGET gl)
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
add_library(xr_test_runtime MODULE ${runtime_sources})
tsp_compile_rules(xr_test_runtime)
set_target_properties(xr_test_runtime PROPERTIES C_VISIBILITY_PRESET hidden)
target_include_directories(xr_test_runtime SYSTEM PRIVATE ${TSP_OPENXR_INCLUDE_DIRS})
target_link_libraries(xr_test_runtime PRIVATE PkgConfig::XR_GL m)
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/runtime.json CONTENT [[
{"file_format_version": "1.0.0", "runtime": {"library_path": "$<TARGET_FILE:xr_test_runtime>"}}
]])

set(programs xr_test_runtime)
foreach(sample immediate_mode truck_town)
    if(TARGET ${sample})
        list(APPEND programs ${sample})
    endif()
endforeach()
tsp_add_tests(LABELS xr LINKS truespin::render PROGRAMS ${programs})
target_compile_definitions(test_xr_shared PRIVATE RUNTIME="${CMAKE_CURRENT_BINARY_DIR}/runtime.json")

# Mesa would keep compiled shaders in the user's home folder. The loader 1.0.20 never frees an
# instance, even in a program that only creates and destroys one.
set(leaks ${CMAKE_CURRENT_BINARY_DIR}/leaks.txt)
file(CONFIGURE OUTPUT ${leaks} CONTENT "leak:libopenxr_loader\n")
get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT
             "LSAN_OPTIONS=print_suppressions=0:suppressions='${leaks}'")
