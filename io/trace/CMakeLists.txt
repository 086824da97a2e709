tsp_add_library(trace DESCRIPTION "Tick and frame traces, and check reports, of truespin"
                USES interp PACKAGES jansson LINKS -lcsv)
