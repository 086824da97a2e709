# Names a compiler or a dependency that will not do, before its errors would puzzle anyone.

# The kernels use the vector extensions of these versions.
set(oldest_GNU 12)
set(oldest_Clang 14)
set(oldest_AppleClang 14)
set(oldest ${oldest_${CMAKE_C_COMPILER_ID}})
if(MSVC OR (oldest AND CMAKE_C_COMPILER_VERSION VERSION_LESS oldest))
    message(FATAL_ERROR "truespin needs gcc 12, clang 14 or later (on Windows, MinGW's), but the "
            "compiler is ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}. Name another with "
            "CC, or use the conda-forge environment; see docs/platforms.md.")
endif()

# Finds a pkg-config module as pkg_check_modules(TSP_<module>) does, and checks its version.
function(tsp_require_module module oldest)
    string(TOUPPER TSP_${module} prefix)
    pkg_check_modules(${prefix} QUIET ${module})
    if(NOT ${prefix}_FOUND)
        message(FATAL_ERROR "truespin needs ${module} ${oldest} or later, but pkg-config finds "
                "none; see docs/install.md.")
    elseif(${prefix}_VERSION VERSION_LESS oldest)
        message(FATAL_ERROR "truespin needs ${module} ${oldest} or later, but pkg-config finds "
                "${${prefix}_VERSION}; see docs/platforms.md.")
    endif()
endfunction()

# cglm is used through its inline functions alone, so nothing links it.
tsp_require_module(cglm 0.8.8)
if(TRUESPIN_FILES)
    tsp_require_module(jansson 2.13)
endif()
if(TRUESPIN_IO)
    tsp_require_module(assimp 5.2)
endif()
if(TRUESPIN_RENDER AND NOT EMSCRIPTEN)
    tsp_require_module(glfw3 3.3)
endif()
if(TRUESPIN_PHYSICS)
    tsp_require_module(ode 0.16)
    include(CheckSymbolExists)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_INCLUDES ${TSP_ODE_INCLUDE_DIRS})
    set(CMAKE_REQUIRED_DEFINITIONS ${TSP_ODE_CFLAGS_OTHER})
    check_symbol_exists(dSINGLE ode/odeconfig.h TRUESPIN_ODE_IS_SINGLE)
    unset(CMAKE_REQUIRED_INCLUDES)
    unset(CMAKE_REQUIRED_DEFINITIONS)
    if(TRUESPIN_ODE_IS_SINGLE)
        unset(TRUESPIN_ODE_IS_SINGLE CACHE)
        message(FATAL_ERROR "The ODE in ${TSP_ODE_LIBDIR} has single precision, but truespin needs "
                "double. scripts/configure builds one from source; see docs/platforms.md.")
    endif()
endif()
