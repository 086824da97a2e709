# The npm package and the site. They share one build of the libraries.

get_property(libraries GLOBAL PROPERTY TSP_LIBRARIES)
foreach(library IN LISTS libraries)
    foreach(target IN ITEMS truespin_${library} truespin_${library}_baseline)
        if(TARGET ${target})
            set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
        endif()
    endforeach()
endforeach()

# Everything is downloaded, so the preset optimises for size alone, with -Oz. That inlines nothing,
# which is too slow for what runs for each vehicle or node in each step.
foreach(library IN ITEMS interp vehicle_model physics)
    target_compile_options(truespin_${library}_baseline PRIVATE -Os)
endforeach()
function(tsp_optimise_for_speed library folder)
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/${folder}/\\0.c")
    set_property(SOURCE ${ARGN} TARGET_DIRECTORY truespin_${library} APPEND PROPERTY COMPILE_OPTIONS -Os)
endfunction()
tsp_optimise_for_speed(interp interp/src/scene frame tick write)
tsp_optimise_for_speed(vehicle_model vehicle/model/src gearbox readout step)
tsp_optimise_for_speed(physics physics/src broad_phase chassis pairs rotation solver substeps wheel_cast)
tsp_optimise_for_speed(physics vehicle/src ground world_fleet)

add_subdirectory(native)
add_subdirectory(site)
