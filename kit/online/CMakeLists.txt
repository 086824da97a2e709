tsp_add_library(online DESCRIPTION "Hosting and joining races with the game kit of truespin"
                USES kit net)
target_include_directories(truespin_online PRIVATE ../src)
