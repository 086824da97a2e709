# libsodium's portable C code, for scripts/dependencies. Its own build needs the autotools.
cmake_minimum_required(VERSION 3.21)
project(sodium C)
set(source ${SOURCES}/libsodium/src/libsodium)

file(GLOB_RECURSE sources ${source}/*.c)
add_library(sodium STATIC ${sources})
target_include_directories(sodium PRIVATE ${source}/include/sodium ${SOURCES}/libsodium/builds/msvc)
target_compile_definitions(sodium PRIVATE CONFIGURED SODIUM_STATIC NATIVE_LITTLE_ENDIAN
                           HAVE_INLINE_ASM)
target_compile_options(sodium PRIVATE -w -O2 -fno-strict-aliasing -fno-strict-overflow)

install(TARGETS sodium)
install(DIRECTORY ${source}/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(FILES ${SOURCES}/libsodium/builds/msvc/version.h DESTINATION include/sodium)
