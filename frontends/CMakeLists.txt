warpsim_layer(frontends FOLDERS api ptx launch compiler fatbin device USES warpsim_traces PkgConfig::UNPACKERS
  ${CMAKE_DL_LIBS})
add_subdirectory(cuda)

# The compiler looks for the CUDA headers in lib/warpsim/include, beside the folder that holds warpsim.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warpsim")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/lib/warpsim/include" SYMBOLIC)
install(DIRECTORY include DESTINATION lib/warpsim)
