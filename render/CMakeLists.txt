# OpenXR needs its headers alone: the loader is opened when a headset is asked for.
pkg_check_modules(TSP_OPENXR openxr)
cmake_dependent_option(TRUESPIN_XR "Build OpenXR support (needs its headers, and GLX)" ON
                       "CMAKE_SYSTEM_NAME STREQUAL Linux;TSP_OPENXR_FOUND" OFF)
set(xr SOURCES xr_absent)
if(TRUESPIN_XR)
    set(xr SOURCES xr PACKAGES gl x11 LINKS -ldl)
endif()
set(system SOURCES desktop offscreen_egl PACKAGES glfw3 egl)
if(WIN32 OR APPLE)
    set(system SOURCES desktop offscreen_hidden PACKAGES glfw3)
elseif(EMSCRIPTEN)
    set(system SOURCES browser LINKS -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2)
endif()

tsp_add_library(render DESCRIPTION "Window, OpenGL renderer and pixel-test harness of truespin"
                SOURCES src USES interp ${xr} ${system})
find_path(TRUESPIN_STB stb_image.h PATH_SUFFIXES stb REQUIRED NO_CMAKE_FIND_ROOT_PATH
          DOC "The folder of stb's headers")
target_include_directories(truespin_render SYSTEM PRIVATE ${TRUESPIN_STB}
                           ${TSP_OPENXR_INCLUDE_DIRS})
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

# The loader keeps its functions in a struct (--mx) and takes our prefix, so that it has no globals
# and cannot clash with a program's own glad. The glad command names its own Python.
find_program(TRUESPIN_GLAD glad REQUIRED DOC "The generator of glad 2")
execute_process(COMMAND ${TRUESPIN_GLAD} --help OUTPUT_VARIABLE glad_help ERROR_QUIET)
if(NOT glad_help MATCHES "--merge")
    message(FATAL_ERROR "${TRUESPIN_GLAD} is not glad 2, which the renderer needs. scripts/configure "
            "installs that; or name it with -DTRUESPIN_GLAD.")
endif()
add_custom_command(OUTPUT ${generated}/src/gl.c ${generated}/include/glad/gl.h
    COMMAND ${TRUESPIN_GLAD} --quiet --reproducible --api gl:core=3.3,gles2=3.0 --merge
            --out-path ${generated} --extensions GL_EXT_texture_filter_anisotropic
            c --mx 2>${generated}/glad.log
    COMMENT "Generating the OpenGL loader")
target_sources(truespin_render PRIVATE ${generated}/src/gl.c ${generated}/include/glad/gl.h)
target_include_directories(truespin_render SYSTEM PRIVATE ${generated}/include)
set_source_files_properties(${generated}/src/gl.c PROPERTIES COMPILE_OPTIONS -w)
target_compile_definitions(truespin_render PRIVATE GLFW_INCLUDE_NONE
    gladLoadGLContext=tspi_load_gl gladLoadGLContextUserPtr=tspi_load_gl_with
    gladLoadGLES2Context=tspi_load_gles gladLoadGLES2ContextUserPtr=tspi_load_gles_with)

# Each shaders/<name>.glsl becomes the string <name>_glsl in shaders.h.
file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
set(strings "")
foreach(shader IN LISTS shaders)
    cmake_path(GET shader STEM name)
    file(READ ${shader} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
    string(APPEND strings "static const char ${name}_glsl[] = {${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/include/shaders.h CONTENT "${strings}")

# conda-forge has these fonts only inside Matplotlib.
file(GLOB conda_fonts $ENV{CONDA_PREFIX}/lib/python3*/site-packages/matplotlib/mpl-data/fonts/ttf)
find_path(TRUESPIN_FONTS DejaVuSans-Bold.ttf REQUIRED DOC "The folder of the default fonts"
          HINTS ${conda_fonts} PATHS /usr/share/fonts $ENV{HOME}/Library/Fonts
          PATH_SUFFIXES truetype/dejavu dejavu TTF NO_CMAKE_FIND_ROOT_PATH)
# Whole, they would be two thirds of what a page downloads.
if(EMSCRIPTEN)
    find_program(TRUESPIN_HB_SUBSET hb-subset REQUIRED DOC "HarfBuzz's font subsetter")
endif()
add_custom_command(OUTPUT ${generated}/src/fonts.c DEPENDS embed_fonts.cmake
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${TRUESPIN_FONTS} -DOUTPUT=${generated}/src/fonts.c
            -DSUBSETTER=${TRUESPIN_HB_SUBSET} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_fonts.cmake
    COMMENT "Embedding the default fonts" VERBATIM)
target_sources(truespin_render PRIVATE ${generated}/src/fonts.c)
set_source_files_properties(${generated}/src/fonts.c PROPERTIES COMPILE_OPTIONS -w)
