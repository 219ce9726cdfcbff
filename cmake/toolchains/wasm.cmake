# WebAssembly with SIMD128 and one thread, with the Emscripten that is on PATH.
execute_process(COMMAND em-config EMSCRIPTEN_ROOT OUTPUT_VARIABLE emscripten
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(EMSCRIPTEN_SYSTEM_PROCESSOR wasm32)
include(${emscripten}/cmake/Modules/Platform/Emscripten.cmake)

set(CMAKE_CXX_FLAGS_INIT "-msimd128 -fwasm-exceptions -sSUPPORT_LONGJMP=wasm")
set(LANEMATH_THREADS none CACHE STRING "A page would need special headers for threads")

include(${CMAKE_CURRENT_LIST_DIR}/header_libraries.cmake)
