cmake_minimum_required(VERSION 3.20)
project(sprites LANGUAGES C)

find_program(DOIT doit REQUIRED)
set(ATLASES "${PROJECT_BINARY_DIR}/atlases")

# doit knows when to bake, so this runs in every build, and finds new art without reconfiguring.
# It leaves an unchanged header alone. BYPRODUCTS makes Ninja look at the header only afterwards.
add_custom_target(bake
    COMMAND "${CMAKE_COMMAND}" -E env
        "PACKRAT_OUTPUT=${ATLASES}"
        "PACKRAT_CACHE=${PROJECT_BINARY_DIR}/packrat"
        PYTHONDONTWRITEBYTECODE=1
        "${DOIT}" --file "${PROJECT_SOURCE_DIR}/dodo.py" --db-file "${PROJECT_BINARY_DIR}/doit.db"
    BYPRODUCTS "${ATLASES}/sprites.h"
    COMMENT "Baking atlases"
    VERBATIM)

add_executable(list_sprites main.c)
add_dependencies(list_sprites bake)
target_include_directories(list_sprites PRIVATE "${ATLASES}")
target_compile_features(list_sprites PRIVATE c_std_99)
