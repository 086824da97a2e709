# Writes the C file OUTPUT, which holds the default fonts from FOLDER; see src/fonts.h. If SUBSETTER
# names hb-subset, they keep only Latin, Greek and Cyrillic letters, punctuation and common signs.
set(kept 20-17f,384-3ce,400-45f,2010-203a,2070-2089,20ac,2190-2195,2212,221a,221e,2248,2264,2265,25a0-25cf,fffd)
file(WRITE ${OUTPUT} "#include <stdint.h>\n#include <string.h>\n"
     "const uint8_t *tspi_builtin_font(const char *name) {\n")
foreach(font DejaVuSans DejaVuSans-Bold DejaVuSansMono)
    set(path ${FOLDER}/${font}.ttf)
    if(SUBSETTER)
        execute_process(COMMAND ${SUBSETTER} ${path} --unicodes=${kept} --no-hinting --notdef-outline
                        --layout-features=kern -o ${OUTPUT}.ttf COMMAND_ERROR_IS_FATAL ANY)
        set(path ${OUTPUT}.ttf)
    endif()
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes ${bytes})
    file(APPEND ${OUTPUT}
         "if (strcmp(name, \"built-in ${font}\") == 0) return (const uint8_t *)\"${bytes}\";\n")
endforeach()
file(APPEND ${OUTPUT} "return NULL;\n}\n")
