# These read real drive cycles and tyres, so they need io too.
tsp_add_tests(LABELS vehicle LINKS test_vehicle_shared truespin::io)
