if(NOT TARGET sample_town)
    return()
endif()

# Contact sheets outlive the run, for a person or a CI job to collect.
set(sheets ${CMAKE_CURRENT_BINARY_DIR}/sheets)
file(MAKE_DIRECTORY ${sheets})
add_compile_definitions(SHEETS="${sheets}")
tsp_add_tests(LABELS visual LINKS sample_town)

# On pictures this small, llvmpipe's threads cost more than they save.
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES
                     ENVIRONMENT "MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR};LP_NUM_THREADS=0")
