if(TARGET truespin::online)
    tsp_add_tests(LABELS net kit LINKS truespin::online)
endif()
