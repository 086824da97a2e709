include_directories(${PROJECT_SOURCE_DIR}/interp/private)
tsp_add_tests(LABELS interp LINKS truespin::interp)
