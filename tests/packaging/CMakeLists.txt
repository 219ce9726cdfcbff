# What a C or C++ user gets.
function(lanemath_test_packaging name)
  add_test(NAME packaging.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
  set_tests_properties(packaging.${name} PROPERTIES
    LABELS packaging SKIP_RETURN_CODE 77
    ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endfunction()

lanemath_test_packaging(headers ${PROJECT_SOURCE_DIR}/capi/include)
if(APPLE)
  lanemath_skip_tests("these tests use Linux's loader" packaging.installed packaging.old_headers)
else()
  lanemath_test_packaging(installed ${PROJECT_BINARY_DIR})
  lanemath_test_packaging(old_headers $<TARGET_FILE_DIR:lanemath>)
endif()
