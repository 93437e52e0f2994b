# The stand-ins for NVIDIA's libraries. They live in lib/warpsim, where no other program looks.
include(exports/Exports.cmake)

function(cuda_library target name soversion)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${soversion}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpsim" INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  # They leave signal handlers behind, so they are never unloaded.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic,-z,nodelete)
  add_dependencies(cuda_libraries ${target})
  install(TARGETS ${target} DESTINATION lib/warpsim)
endfunction()

add_custom_target(cuda_libraries)

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
cuda_library(cuda_driver cuda 1 ${driver_sources})
target_link_libraries(cuda_driver PRIVATE warpsim_frontends ${CMAKE_DL_LIBS})
warpsim_exports(cuda_driver "" exports/driver.txt)

file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
add_library(cuda_runtime OBJECT ${runtime_sources})
target_include_directories(cuda_runtime PUBLIC "${PROJECT_BINARY_DIR}/layers/frontends" "${PROJECT_BINARY_DIR}/layers/isa")
target_link_libraries(cuda_runtime PUBLIC warpsim_support cuda_driver)
foreach(version 12 13)
  cuda_library(cuda_runtime_${version} cudart ${version} cuda${version}.c)
  target_link_libraries(cuda_runtime_${version} PRIVATE cuda_runtime)
  warpsim_exports(cuda_runtime_${version} libcudart.so.${version} exports/cuda${version}.txt exports/runtime.txt)
endforeach()
