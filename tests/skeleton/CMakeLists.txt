tsp_add_tests(LABELS skeleton LINKS truespin::interp)
