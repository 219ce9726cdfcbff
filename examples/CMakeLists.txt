find_package(ZLIB REQUIRED)
set(FASHION_MNIST_DIR /usr/share/datasets/fashion-mnist CACHE PATH "Where Fashion-MNIST's files are")

add_library(example_support STATIC c/support/fashion_mnist.c c/support/program.c c/support/wav.c)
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

lanemath_add_example(train_mlp ${CMAKE_DL_LIBS})
target_include_directories(train_mlp PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
lanemath_test_example(train_mlp train_mlp $<TARGET_FILE:lanemath>)

lanemath_add_example(train_convnet lanemath::lanemath)
lanemath_test_example(train_convnet train_convnet 2000)

set(model ${CMAKE_CURRENT_SOURCE_DIR}/models/fashion_sru.safetensors)
lanemath_add_example(classic_sru lanemath::lanemath)
lanemath_test_example(classic_sru classic_sru ${model})

# Its model is not ours to ship, so only CI's conformance stage runs it.
lanemath_add_example(detect_voice lanemath::lanemath)

# Builds c/NAME.c, and runs it on the model at every level.
function(lanemath_add_classifier name model)
  lanemath_add_example(${name} lanemath::lanemath)
  get_target_property(levels lanemath_kernels LEVELS)
  set(lower_levels none)
  foreach(level IN LISTS levels)
    lanemath_test_example(${name}.${level} ${name} ${model})
    # A CPU without the level runs a lower one.
    set_tests_properties(example.${name}.${level} PROPERTIES
      ENVIRONMENT LANEMATH_ISA=${level} SKIP_REGULAR_EXPRESSION "Level (${lower_levels}),")
    string(APPEND lower_levels "|${level}")
  endforeach()
endfunction()

lanemath_add_classifier(classify_onnx ${CMAKE_CURRENT_SOURCE_DIR}/models/fashion_lstm.onnx)
lanemath_add_classifier(classify_sru ${model})
lanemath_add_classifier(classify_lstm ${CMAKE_CURRENT_SOURCE_DIR}/models/fashion_lstm.pt)
