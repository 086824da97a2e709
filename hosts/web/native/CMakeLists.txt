# The package's two WebAssembly modules. They have no JavaScript of Emscripten's: src/core.ts loads
# them.
set_directory_properties(PROPERTIES LINK_OPTIONS "") # the toolchain's are for programs
set(tools ${CMAKE_CURRENT_SOURCE_DIR}/../tools)
set(node ${TRUESPIN_CACHE}/emscripten/bin/node)

set(includes $<TARGET_PROPERTY:web_whole,INCLUDE_DIRECTORIES>)
add_custom_target(web_abi BYPRODUCTS interp.exports whole.exports COMMAND_EXPAND_LISTS VERBATIM
    COMMENT "Generating the package's view of the headers"
    COMMAND ${node} ${tools}/generate.ts ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_C_COMPILER}
            "-I$<JOIN:${includes},;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/web.h)

# Declares web_<name>.wasm, which exports the functions that are listed in the file `exports`.
function(tsp_add_web_module name exports)
    tsp_add_program(web_${name} SOURCES ${ARGN} LINKS truespin::files truespin::session)
    add_dependencies(web_${name} web_abi)
    set_target_properties(web_${name} PROPERTIES SUFFIX .wasm LINK_DEPENDS ${exports}
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_include_directories(web_${name} PRIVATE . ${PROJECT_SOURCE_DIR}/base/private
                               ${PROJECT_SOURCE_DIR}/vehicle/model/private)
    target_link_options(web_${name} PRIVATE --no-entry -sASSERTIONS=0
                        -sINITIAL_HEAP=1MB -sEXPORTED_FUNCTIONS=@${exports} -sMALLOC=emmalloc
                        LINKER:--wrap=_Z14dInitCollidersv)
endfunction()

tsp_add_web_module(interp ${CMAKE_CURRENT_BINARY_DIR}/interp.exports interp.c)
tsp_add_web_module(whole ${CMAKE_CURRENT_BINARY_DIR}/whole.exports
    interp.c callbacks.c files.c ode.c vehicles.c)

foreach(name IN ITEMS interp whole)
    add_custom_command(OUTPUT ${name}-wasm.js DEPENDS web_${name} ${tools}/embed.ts
        COMMENT "Shrinking and embedding the module ${name}"
        COMMAND ${node} ${tools}/embed.ts ${TRUESPIN_CACHE}/emscripten/bin/wasm-opt
                $<TARGET_FILE:web_${name}> ${name}-wasm.js)
endforeach()

# For the tests: the scenes whose hashes are pinned, on the same libraries.
set(tests ${PROJECT_SOURCE_DIR}/tests)
tsp_add_web_module(hashes ${CMAKE_CURRENT_SOURCE_DIR}/../test/hashes.exports ../test/hashes.c
    interp.c files.c ode.c vehicles.c
    ${tests}/determinism/scenes.c ${tests}/determinism/derived_car.c)
target_include_directories(web_hashes PRIVATE ${tests})
target_compile_definitions(web_hashes PRIVATE TEST_SOURCE="")

add_custom_target(web_package DEPENDS interp-wasm.js whole-wasm.js)
