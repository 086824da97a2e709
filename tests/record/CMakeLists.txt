tsp_add_tests(LABELS record LINKS truespin::interp)
