warpsim_layer(tools FOLDERS cli text USES warpsim_frontends)

add_executable(warpsim cli/main.c)
target_link_libraries(warpsim PRIVATE warpsim_tools)
target_compile_definitions(warpsim PRIVATE WARPSIM_VERSION="${PROJECT_VERSION}")
