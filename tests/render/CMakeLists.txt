if(NOT TARGET truespin::render)
    return()
endif()

pkg_check_modules(RENDER_TESTS REQUIRED IMPORTED_TARGET stb x11)
tsp_add_tests(LABELS render LINKS truespin::render PkgConfig::RENDER_TESTS)
