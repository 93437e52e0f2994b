warpsim_layer(tools FOLDERS cli text page debug tune crosscheck calibrate conformance USES warpsim_frontends PkgConfig::EDIT)
warpsim_embed(warpsim_tools EXAMPLE_FILES ../examples *)

add_executable(warpsim cli/main.c)
target_link_libraries(warpsim PRIVATE warpsim_tools)
target_compile_definitions(warpsim_tools PUBLIC WARPSIM_VERSION="${PROJECT_VERSION}")
warpsim_embed(warpsim_tools PAGE_FILES page/parts *.js *.css *.html)
add_dependencies(warpsim cuda_libraries)

# CUDA libraries that are built with a sanitizer need its runtime loaded before them.
set(sanitizer_runtime "")
if(WARPSIM_SANITIZE MATCHES "address|thread")
  string(SUBSTRING "${CMAKE_MATCH_0}" 0 1 initial)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${initial}san.so
    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
target_compile_definitions(warpsim_tools PRIVATE SANITIZER_RUNTIME="${sanitizer_runtime}")

add_executable(record_conformance conformance/main.c)
target_link_libraries(record_conformance PRIVATE warpsim_tools)

add_executable(write_reference reference/main.c)
target_link_libraries(write_reference PRIVATE warpsim_tools)
