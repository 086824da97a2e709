if(TARGET truespin)
    set(programs truespin)
endif()
tsp_add_tests(LABELS record LINKS truespin::interp PROGRAMS ${programs})
