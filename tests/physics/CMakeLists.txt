if(NOT TARGET truespin::physics)
    return()
endif()

pkg_check_modules(ODE REQUIRED IMPORTED_TARGET ode)
include_directories(${PROJECT_SOURCE_DIR}/physics/private)
tsp_add_tests(LABELS physics LINKS truespin::physics PkgConfig::ODE)
