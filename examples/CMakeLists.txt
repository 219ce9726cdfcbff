find_package(ZLIB REQUIRED)
set(FASHION_MNIST_DIR /usr/share/datasets/fashion-mnist CACHE PATH "Where Fashion-MNIST's files are")

add_library(example_support STATIC c/support/fashion_mnist.c c/support/program.c)
target_compile_definitions(example_support PRIVATE FASHION_MNIST_DIR="${FASHION_MNIST_DIR}")
target_link_libraries(example_support PUBLIC m PRIVATE ZLIB::ZLIB)

# Builds c/NAME.c, and links it to the libraries that follow.
function(lanemath_add_example name)
  add_executable(${name} c/${name}.c)
  target_link_libraries(${name} PRIVATE example_support ${ARGN})
endfunction()

# An example fails by itself when it falls short of the accuracy that it should reach.
function(lanemath_test_example name)
  add_test(NAME example.${name} COMMAND ${ARGN})
  set_tests_properties(example.${name} PROPERTIES LABELS example)
  if(NOT EXISTS ${FASHION_MNIST_DIR})
    set_tests_properties(example.${name} PROPERTIES DISABLED ON)
  endif()
endfunction()
