if(NOT TARGET truespin::render)
    return()
endif()

pkg_check_modules(RENDER_TESTS REQUIRED IMPORTED_TARGET glfw3 stb x11)
if(TARGET wheel_lab)
    set(programs wheel_lab)
endif()
tsp_add_tests(LABELS render LINKS truespin::render PkgConfig::RENDER_TESTS PROGRAMS ${programs})
