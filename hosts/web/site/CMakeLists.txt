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

tsp_add_page(truck_town game.html truck_town "Truck Town"
             "Tab=Menu,KeyC=Camera,KeyV=Vehicle,KeyR=Respawn,Space=Drift")
