tsp_add_tests(LABELS interp)
