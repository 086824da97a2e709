tsp_add_library(base DESCRIPTION "Results, host hooks and maths types of truespin")
target_compile_definitions(truespin_base PRIVATE TSP_VERSION_TEXT="${PROJECT_VERSION}")
