# These build programs of their own, outside the checkout, against all of an optimised build.
if(NOT TARGET truespin OR NOT TARGET truck_town OR CMAKE_C_FLAGS MATCHES "-fsanitize")
    return()
endif()

# They must find the libraries that scripts/configure built from source, as this build did.
set(environment "")
if(CMAKE_PREFIX_PATH)
    list(JOIN CMAKE_PREFIX_PATH : prefixes)
    list(JOIN CMAKE_PREFIX_PATH /lib/pkgconfig: modules)
    set(environment CMAKE_PREFIX_PATH=${prefixes} PKG_CONFIG_PATH=${modules}/lib/pkgconfig)
endif()

foreach(way find_package pkg_config fetch_content deb interp_alone headers docs layers tutorial
            samples)
    add_test(NAME install/${way}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${way}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    set_tests_properties(install/${way} PROPERTIES LABELS install TIMEOUT 900 SKIP_RETURN_CODE 77
                         ENVIRONMENT "${environment}")
endforeach()
