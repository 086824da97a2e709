# What the command line and the samples share. It prints and exits, so it is no part of
# truespin::truespin. It is installed so that the samples can be built against the package.
pkg_check_modules(APP_JANSSON REQUIRED jansson)
find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(truespin_app STATIC ${sources})
add_library(truespin::app ALIAS truespin_app)
tsp_compile_rules(truespin_app)
get_target_property(private truespin_files TSP_PRIVATE_INCLUDES)
target_include_directories(truespin_app PRIVATE ${private}
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# A cross build keeps its Jansson inside the checkout, and CMake exports no plain path from there.
target_include_directories(truespin_app SYSTEM PUBLIC "$<1:${APP_JANSSON_INCLUDE_DIRS}>")
target_link_libraries(truespin_app PUBLIC truespin::${TSP_IMPORTER} ${APP_JANSSON_LINK_LIBRARIES}
                      ${CMAKE_THREAD_LIBS_INIT})
if(BUILD_SHARED_LIBS)
    # Shared libraries keep their private code to themselves, so this one takes a copy.
    target_sources(truespin_app PRIVATE $<TARGET_OBJECTS:truespin_text>
                   $<TARGET_OBJECTS:truespin_base>)
endif()
if(WIN32)
    enable_language(RC)
    add_library(truespin_manifest OBJECT utf8.rc)
    # Programs get UTF-8 arguments, and as large a stack as on Linux.
    target_link_libraries(truespin_app INTERFACE
                          $<BUILD_INTERFACE:$<TARGET_OBJECTS:truespin_manifest>>)
    add_dependencies(truespin_app truespin_manifest)
    target_link_options(truespin_app INTERFACE LINKER:--stack,0x800000)
endif()

set_target_properties(truespin_app PROPERTIES EXPORT_NAME app)
install(TARGETS truespin_app EXPORT truespin)
install(DIRECTORY include/ TYPE INCLUDE)
add_dependencies(truespin_installed truespin_app)
