if(NOT TARGET skeleton_lab)
    return()
endif()
tsp_add_tests(LABELS skeleton LINKS truespin::io test_cli_shared PROGRAMS skeleton_lab)
