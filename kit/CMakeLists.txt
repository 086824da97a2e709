set(openal PACKAGES openal)
if(EMSCRIPTEN)
    set(openal LINKS -lopenal)
endif()
tsp_add_library(kit DESCRIPTION "The game kit of truespin: loop, input, cars, effects, sound and HUD"
                USES ${TSP_IMPORTER} render ${openal})
target_include_directories(truespin_kit PRIVATE src)
target_include_directories(truespin_kit SYSTEM PRIVATE ${TRUESPIN_STB})

if(TARGET truespin::net)
    add_subdirectory(online)
endif()
