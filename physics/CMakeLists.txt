tsp_add_library(physics DESCRIPTION "Rigid bodies on ODE that do not tunnel at low tick rates"
                USES interp PACKAGES ode LINKS -pthread)
