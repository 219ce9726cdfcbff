# A wheel cannot hold symbolic links, so the library goes in under its plain name.
install(FILES $<TARGET_FILE:lanemath> DESTINATION lanemath COMPONENT python EXCLUDE_FROM_ALL
        RENAME ${CMAKE_SHARED_LIBRARY_PREFIX}lanemath${CMAKE_SHARED_LIBRARY_SUFFIX})

# Python cannot load a library that needs a sanitizer's runtime.
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING AND NOT CMAKE_CROSSCOMPILING
   AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # The first python3 on PATH is often one that cannot see the system's packages.
  set(LANEMATH_TEST_PYTHON /usr/bin/python3 CACHE STRING "A Python that has NumPy and pytest")
  add_test(NAME python COMMAND ${LANEMATH_TEST_PYTHON} -B -m pytest -p no:cacheprovider
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME python.manual
           COMMAND ${LANEMATH_TEST_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/manual/run_pages.py python)
  set_tests_properties(python python.manual PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR};LANEMATH_LIBRARY=$<TARGET_FILE:lanemath>"
    SKIP_REGULAR_EXPRESSION "No module named '?(pytest|numpy)")
endif()
