tsp_add_tests(LABELS record LINKS truespin::interp)
if(TARGET immediate_mode)
    add_dependencies(tests_record immediate_mode)
endif()
set_tests_properties(record/sample PROPERTIES ENVIRONMENT
                     MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR})
