# Writes the page OUTPUT from TEMPLATE, for the program in the file WASM. KEYS lists the touch
# screen's buttons beside the arrows, as "KeyboardEvent.code=label,...".
cmake_path(GET WASM STEM PROGRAM)
file(SIZE ${WASM} BYTES)
file(READ ${CMAKE_CURRENT_LIST_DIR}/cover.html COVER)
string(REGEX REPLACE "([^=]+)=([^,]+),?" "<button data-key=\"\\1\">\\2</button>" BUTTONS "${KEYS}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/${TEMPLATE} ${OUTPUT} @ONLY)
