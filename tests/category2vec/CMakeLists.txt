# One program in the style of category2vec's own, built as C and as C++, in float and in double.
configure_file(program.c program.cpp COPYONLY)
set(source_c program.c)
set(source_cpp ${CMAKE_CURRENT_BINARY_DIR}/program.cpp)

foreach(language IN ITEMS c cpp)
  foreach(real IN ITEMS float double)
    set(program category2vec_${language}_${real})
    add_executable(${program} ${source_${language}})
    target_compile_definitions(${program} PRIVATE $<$<STREQUAL:${real},double>:USE_DOUBLE>)
    target_link_libraries(${program} PRIVATE lanemath::lanemath m)
    add_test(NAME category2vec.${language}.${real} COMMAND ${program})
  endforeach()
endforeach()

# The copy is C, whatever its name says, and clang-tidy checks the original.
set_target_properties(category2vec_cpp_float category2vec_cpp_double PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
