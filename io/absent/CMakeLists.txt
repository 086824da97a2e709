# Stands in for truespin::io where there is no Assimp, so that games link, and refuse models.
tsp_add_library(no_models DESCRIPTION "The model import of truespin, absent: models are refused"
                SOURCES . USES files)
target_sources(truespin_no_models PRIVATE ../src/car_import.c)
target_include_directories(truespin_no_models PUBLIC
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/io/include>)
install(FILES ../include/truespin/model_ground.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/truespin)
