# How libraries and programs are declared.

# In a run path, this stands for the folder of the library or program itself.
set(TSP_OWN_FOLDER "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")

# The language, warnings and floating-point rules of every target.
function(tsp_compile_rules target)
    set_target_properties(${target} PROPERTIES C_STANDARD 17 C_STANDARD_REQUIRED ON
                          C_EXTENSIONS OFF CXX_STANDARD 17)
    target_compile_definitions(${target} PRIVATE _XOPEN_SOURCE=700
        $<$<PLATFORM_ID:Darwin>:_DARWIN_C_SOURCE> $<$<PLATFORM_ID:Windows>:_FILE_OFFSET_BITS=64>)
    # Without fused multiply-adds every instruction set rounds alike, so results are deterministic.
    target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno
        -Wall -Wextra -Wpedantic -Wshadow -Wundef -Wvla -Wformat=2 -Wfloat-conversion
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
        $<$<BOOL:${TRUESPIN_WERROR}>:-Werror>)
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        # There gcc spills wide vectors to a stack that is not aligned for them, takes %zu for an
        # error, and warns of its own isfinite().
        target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move
                               -Wformat=0 -Wno-float-conversion)
    endif()
endfunction()

# Builds each kernel source once for every instruction set of the target processor.
function(tsp_add_kernels target prefix)
    set(sets baseline)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND sets avx2 avx512)
    endif()
    # Without a tuning, gcc 12 copies vectors in halves, which defeats store forwarding.
    set(flags_avx2 -mavx2 -mtune=znver2)
    set(flags_avx512 -mavx512f -mavx512vl -mavx512dq -mavx512bw -mprefer-vector-width=512)
    foreach(isa IN LISTS sets)
        set(objects ${prefix}_${isa})
        add_library(${objects} OBJECT ${ARGN})
        tsp_compile_rules(${objects})
        set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON
                              C_VISIBILITY_PRESET hidden)
        target_include_directories(${objects} PRIVATE
                                   $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
        target_compile_definitions(${objects} PRIVATE KERNEL_SET=${isa})
        target_compile_options(${objects} PRIVATE ${flags_${isa}})
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endforeach()
endfunction()

# Sets `result` to the pkg-config modules of these libraries: a_b becomes truespin-a-b.
function(tsp_module_names result)
    set(names ${ARGN})
    list(TRANSFORM names REPLACE _ -)
    list(TRANSFORM names PREPEND truespin-)
    set(${result} ${names} PARENT_SCOPE)
endfunction()

function(tsp_install_pkg_config module description requires links)
    list(JOIN requires " " requires)
    # A library's path would be taken for a source file after a compiler's -x option.
    list(TRANSFORM links REPLACE "^(/.*)/lib([^/.]+)\\.[^/]+$" "-L\\1 -l\\2")
    list(JOIN links " " links)
    file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
    set(pc ${PROJECT_BINARY_DIR}/pkgconfig/${module}.pc)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/truespin.pc.in ${pc} @ONLY)
    install(FILES ${pc} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Makes the target of a library. `kind` is STATIC, or empty to follow BUILD_SHARED_LIBS.
function(tsp_add_binary target kind)
    add_library(${target} ${kind})
    tsp_compile_rules(${target})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
        INSTALL_RPATH ${TSP_OWN_FOLDER} C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
    if(BUILD_SHARED_LIBS AND WIN32 AND NOT kind)
        target_compile_definitions(${target} PRIVATE "TSP_API=__declspec(dllexport)")
    elseif(BUILD_SHARED_LIBS AND NOT kind)
        target_compile_definitions(${target} PRIVATE
                                   "TSP_API=__attribute__((visibility(\"default\")))")
        # The first lets public functions be inlined, and the second hides C++'s templates.
        target_compile_options(${target} PRIVATE
                               $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
        target_link_options(${target} PRIVATE
            $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map>)
    endif()
    target_include_directories(${target} SYSTEM PRIVATE ${TSP_CGLM_INCLUDE_DIRS})
    target_link_libraries(${target} PUBLIC m)
endfunction()

# Declares the library truespin::<name> from the calling folder. A shared library exports only its
# public functions, so libraries that call each other's private ones use STATIC or INSIDE.
#   STATIC   it has only private functions, and each of its users links a copy
#   INSIDE   the library whose binary it becomes part of
#   SOURCES  folders whose .c files are built, "src" by default; a *_kernel.c file is a kernel
#   USES     our libraries that it builds on; their private/ headers become visible to it
#   PACKAGES pkg-config modules that it links
#   LINKS    linker flags of dependencies that have no pkg-config module
function(tsp_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC" "DESCRIPTION;INSIDE"
                          "SOURCES;USES;PACKAGES;LINKS")
    set(target truespin_${name})
    set(binary ${target})
    set(links -l${target} ${arg_LINKS})
    if(arg_INSIDE)
        set(binary truespin_${arg_INSIDE})
        set(links ${arg_LINKS})
        list(PREPEND arg_USES ${arg_INSIDE})
        list(REMOVE_DUPLICATES arg_USES)
        add_library(${target} INTERFACE)
        target_link_libraries(${target} INTERFACE truespin::${arg_INSIDE})
    elseif(arg_STATIC)
        tsp_add_binary(${target} STATIC)
    else()
        tsp_add_binary(${target} "")
    endif()
    add_library(truespin::${name} ALIAS ${target})

    set(private ${CMAKE_CURRENT_SOURCE_DIR}/private)
    set(requires ${arg_USES})
    foreach(used IN LISTS arg_USES)
        get_target_property(its_binary truespin_${used} TSP_BINARY)
        get_target_property(its_kind ${its_binary} TYPE)
        if(BUILD_SHARED_LIBS AND its_kind STREQUAL STATIC_LIBRARY)
            # Its code becomes part of this library, so users never need it.
            target_link_libraries(${binary} PUBLIC $<BUILD_INTERFACE:truespin::${used}> truespin::core)
            list(TRANSFORM requires REPLACE ^${used}$ core)
        elseif(NOT its_binary STREQUAL binary)
            target_link_libraries(${binary} PUBLIC truespin::${used})
        endif()
        get_target_property(inherited truespin_${used} TSP_PRIVATE_INCLUDES)
        list(APPEND private ${inherited})
    endforeach()
    list(REMOVE_DUPLICATES private)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} TSP_BINARY ${binary}
                          TSP_PRIVATE_INCLUDES "${private}")
    target_include_directories(${binary} PRIVATE ${private})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
        target_include_directories(${binary} PUBLIC
                                   $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
        install(DIRECTORY include/ TYPE INCLUDE)
        file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include
             include/truespin/*.h)
        set_property(GLOBAL APPEND PROPERTY TSP_HEADERS ${headers})
    endif()

    if(arg_PACKAGES)
        pkg_check_modules(${target}_packages REQUIRED ${arg_PACKAGES})
        target_include_directories(${binary} SYSTEM PRIVATE ${${target}_packages_INCLUDE_DIRS})
        target_link_libraries(${binary} PRIVATE ${${target}_packages_LINK_LIBRARIES})
    endif()
    target_link_libraries(${binary} PRIVATE ${arg_LINKS})

    if(NOT arg_SOURCES)
        set(arg_SOURCES src)
    endif()
    list(TRANSFORM arg_SOURCES APPEND /*.c)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_SOURCES})
    set(kernels ${sources})
    list(FILTER kernels INCLUDE REGEX "_kernel\\.c$")
    list(FILTER sources EXCLUDE REGEX "_kernel\\.c$")
    target_sources(${binary} PRIVATE ${sources})
    if(kernels)
        tsp_add_kernels(${binary} ${target} ${kernels})
    endif()

    if(BUILD_SHARED_LIBS AND arg_STATIC)
        return()
    elseif(BUILD_SHARED_LIBS)
        # A shared library has its dependencies linked already.
        list(FILTER links INCLUDE REGEX ^-ltruespin)
        set(arg_PACKAGES "")
    endif()
    tsp_module_names(requires ${requires})
    tsp_module_names(module ${name})
    tsp_install_pkg_config(${module} "${arg_DESCRIPTION}" "${requires};${arg_PACKAGES}" "${links}")
    set_property(GLOBAL APPEND PROPERTY TSP_LIBRARIES ${name})
    install(TARGETS ${target} EXPORT truespin)
    add_dependencies(truespin_installed ${binary})
endfunction()

# All programs but the tests, and all that is installed.
add_custom_target(truespin_programs)
add_custom_target(truespin_installed)

# Declares a program from SOURCES, linked to LINKS.
function(tsp_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "INSTALL" "" "SOURCES;LINKS")
    add_executable(${name} ${arg_SOURCES})
    tsp_compile_rules(${name})
    target_link_libraries(${name} PRIVATE ${arg_LINKS})
    if(NOT name MATCHES "^test_")
        add_dependencies(truespin_programs ${name})
    endif()
    if(arg_INSTALL)
        set_target_properties(${name} PROPERTIES
                              INSTALL_RPATH ${TSP_OWN_FOLDER}/../${CMAKE_INSTALL_LIBDIR})
        install(TARGETS ${name})
        add_dependencies(truespin_installed ${name})
    endif()
endfunction()
