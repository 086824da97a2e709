# What the windowed samples share.
if(NOT TARGET truespin::render OR NOT TARGET truespin_app)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sample_common STATIC ${sources})
tsp_compile_rules(sample_common)
target_include_directories(sample_common PUBLIC ..)
target_link_libraries(sample_common PUBLIC truespin::render truespin_app
                      $<TARGET_NAME_IF_EXISTS:truespin::io>)
