if(NOT TARGET immediate_mode)
    return()
endif()
tsp_add_tests(LABELS record LINKS truespin::interp PROGRAMS immediate_mode)
