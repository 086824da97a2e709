if(NOT TARGET skeleton_lab)
    return()
endif()
tsp_add_tests(LABELS skeleton LINKS sample_cars test_cli_shared PROGRAMS skeleton_lab)

# Otherwise Mesa keeps compiled shaders in the user's home folder.
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR})
