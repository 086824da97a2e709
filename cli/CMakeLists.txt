file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET truespin::net)
    list(FILTER sources EXCLUDE REGEX "/(serve|join)\\.c$")
endif()
tsp_add_program(truespin INSTALL SOURCES ${sources}
                LINKS truespin::app truespin::text $<TARGET_NAME_IF_EXISTS:truespin::net>)
target_compile_definitions(truespin PRIVATE HAS_NET=$<TARGET_EXISTS:truespin::net>)
get_target_property(private truespin_files TSP_PRIVATE_INCLUDES)
target_include_directories(truespin PRIVATE ${private})
