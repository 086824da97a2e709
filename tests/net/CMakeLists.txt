if(NOT TARGET truespin::net OR NOT TARGET truespin)
    return()
endif()
# The sanitizers get shorter races.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
    add_compile_definitions(FULL_RACES=0)
else()
    add_compile_definitions(FULL_RACES=1)
endif()
tsp_add_tests(LABELS net LINKS truespin::net truespin::files PROGRAMS truespin)
# A shared library would hide the seal's functions.
target_sources(test_net_guards PRIVATE ${PROJECT_SOURCE_DIR}/net/transport/src/seal.c)
target_include_directories(test_net_guards SYSTEM PRIVATE ${TSP_SOCKETS_INCLUDE_DIRS})
target_link_libraries(test_net_guards PRIVATE ${TSP_SOCKETS_LINK_LIBRARIES})

if(NOT CMAKE_CROSSCOMPILING)
    add_test(NAME net/processes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/processes.sh $<TARGET_FILE:truespin>)
    set_tests_properties(net/processes PROPERTIES LABELS net TIMEOUT ${hang_seconds})
endif()
if(TARGET truespin::online AND TARGET racer AND NOT CMAKE_CROSSCOMPILING
   AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    add_test(NAME net/racer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/racer.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    set_tests_properties(net/racer PROPERTIES LABELS "net;kit" TIMEOUT ${hang_seconds} SKIP_RETURN_CODE 77
        ENVIRONMENT "MESA_SHADER_CACHE_DIR=${PROJECT_BINARY_DIR};ASAN_OPTIONS=intercept_tls_get_addr=0")
endif()
