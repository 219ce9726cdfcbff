# .NET cannot load a library that needs a sanitizer's runtime.
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_test(NAME dotnet.package COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tests/package.sh
                                       $<TARGET_FILE_DIR:lanemath> ${FASHION_MNIST_DIR})
  set_tests_properties(dotnet.package PROPERTIES SKIP_RETURN_CODE 77)
endif()
