cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(TRUESPIN_URL)
    include(FetchContent)
    FetchContent_Declare(truespin GIT_REPOSITORY ${TRUESPIN_URL} GIT_TAG main)
    FetchContent_MakeAvailable(truespin)
else()
    find_package(truespin 0.1 REQUIRED)
endif()

add_executable(main_job main_job.c)
target_link_libraries(main_job PRIVATE truespin::vehicle)

configure_file(main_job.c main_job.cpp COPYONLY)
add_executable(main_job_cpp ${CMAKE_CURRENT_BINARY_DIR}/main_job.cpp)
target_link_libraries(main_job_cpp PRIVATE truespin::truespin)
