tsp_add_library(session DESCRIPTION "Online races with rollback, over any transport" USES race)
