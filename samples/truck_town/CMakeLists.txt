# The town and the game are a library, which tests and benchmarks link too.
if(NOT TARGET sample_common)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c town/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(sample_town STATIC ${sources})
tsp_compile_rules(sample_town)
target_link_libraries(sample_town PUBLIC sample_common)

tsp_add_sample(truck_town SOURCES main.c LINKS sample_town)
