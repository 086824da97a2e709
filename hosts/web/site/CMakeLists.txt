# The programs and pages of the site. scripts/web compiles the pages' scripts into the same folder.
cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH site)
cmake_path(APPEND site site)
add_custom_target(truespin_site)
foreach(file style.css icon.svg)
    configure_file(${file} ${site}/${file} COPYONLY)
endforeach()

# Links a program as a module for src/program.ts, and writes its page; see page.cmake.
function(tsp_add_page page template program title keys)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${site})
    target_link_options(${program} PRIVATE -sEXPORT_ES6 -sENVIRONMENT=web -sINVOKE_RUN=0
        -sFORCE_FILESYSTEM -sEXPORTED_RUNTIME_METHODS=AL,FS,callMain,ccall LINKER:--strip-all)
    add_custom_command(OUTPUT ${site}/${page}.html
        COMMAND ${CMAKE_COMMAND} -DTEMPLATE=${template} -DWASM=${site}/${program}.wasm
                -DTITLE=${title} -DKEYS=${keys} -DOUTPUT=${site}/${page}.html
                -P ${CMAKE_CURRENT_SOURCE_DIR}/page.cmake
        DEPENDS ${program} ${template} cover.html page.cmake VERBATIM)
    target_sources(truespin_site PRIVATE ${site}/${page}.html)
endfunction()

# The front page draws with the wheel lab's code.
set(lab ${PROJECT_SOURCE_DIR}/samples/wheel_lab)
tsp_add_program(wheels SOURCES wheels.c ${lab}/draw.c ${lab}/drive.c LINKS sample_common)

tsp_add_page(index index.html wheels "" "")
tsp_add_page(racer game.html racer "Racer"
             "Tab=Menu,Enter=OK,KeyC=Camera,KeyR=Respawn,Space=Drift")
tsp_add_page(wheel_lab game.html wheel_lab "Wheel lab"
             "Tab=Choose,KeyZ=Enlarge,KeyS=Slow,KeyB=Blur,Space=Pause")
tsp_add_page(truck_town game.html truck_town "Truck Town"
             "Tab=Menu,KeyC=Camera,KeyV=Vehicle,KeyR=Respawn,Space=Drift")
