# A user's project, in C alone. It takes Lanemath from LANEMATH_SOURCE if that is set, and from an
# installation otherwise.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(LANEMATH_SOURCE)
  add_subdirectory(${LANEMATH_SOURCE} lanemath EXCLUDE_FROM_ALL)
else()
  find_package(lanemath 1.0 REQUIRED)
endif()
find_package(ZLIB REQUIRED)

set(examples ${CMAKE_CURRENT_SOURCE_DIR}/../../../examples/c)
add_library(support STATIC ${examples}/support/fashion_mnist.c ${examples}/support/program.c)
target_compile_definitions(support PRIVATE FASHION_MNIST_DIR="/usr/share/datasets/fashion-mnist")
target_link_libraries(support PUBLIC m ZLIB::ZLIB)

add_executable(classify_sru ${examples}/classify_sru.c)
target_link_libraries(classify_sru PRIVATE lanemath::lanemath support)

# This one only reads the headers, and loads the library when it runs.
add_executable(train_mlp ${examples}/train_mlp.c)
target_include_directories(train_mlp PRIVATE
  $<TARGET_PROPERTY:lanemath::lanemath,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(train_mlp PRIVATE support ${CMAKE_DL_LIBS})
