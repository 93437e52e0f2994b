warpsim_layer(frontends FOLDERS api ptx launch compiler fatbin device USES warpsim_traces PkgConfig::UNPACKERS
  ${CMAKE_DL_LIBS})
add_subdirectory(cuda)

# The public library. Only what warpsim.h declares is visible.
file(CONFIGURE OUTPUT public.c CONTENT "// All its code comes from the layers' archives.\n")
add_library(warpsim_library SHARED "${CMAKE_CURRENT_BINARY_DIR}/public.c")
add_library(warpsim::warpsim ALIAS warpsim_library)
set_target_properties(warpsim_library PROPERTIES OUTPUT_NAME warpsim EXPORT_NAME warpsim SOVERSION 0 PUBLIC_HEADER "${CMAKE_CURRENT_SOURCE_DIR}/api/warpsim.h")
target_link_libraries(warpsim_library PRIVATE -Wl,--whole-archive warpsim_frontends -Wl,--no-whole-archive,--gc-sections,--as-needed)
configure_file(api/warpsim.h "${PROJECT_BINARY_DIR}/include/warpsim.h" COPYONLY)
target_include_directories(warpsim_library INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)

# The compiler looks for the CUDA headers in lib/warpsim/include, beside the folder that holds warpsim.
# They are copied, so that a build works without its source.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" include/*)
foreach(header ${headers})
  configure_file(${header} "${PROJECT_BINARY_DIR}/lib/warpsim/${header}" COPYONLY)
endforeach()
install(DIRECTORY include DESTINATION lib/warpsim)
