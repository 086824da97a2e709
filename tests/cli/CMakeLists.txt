if(NOT TARGET truespin)
    return()
endif()
tsp_add_tests(LABELS io LINKS truespin_app PROGRAMS truespin)
