# These build programs of their own, outside the checkout, against all of an optimised build.
if(NOT TARGET truespin OR NOT TARGET truck_town OR CMAKE_C_FLAGS MATCHES "-fsanitize")
    return()
endif()

foreach(way find_package pkg_config fetch_content deb interp_alone headers docs layers tutorial)
    add_test(NAME install/${way}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${way}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    set_tests_properties(install/${way} PROPERTIES LABELS install TIMEOUT 900)
endforeach()
