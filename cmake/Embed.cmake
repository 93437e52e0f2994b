# warpsim_embed(TARGET SYMBOL FOLDER PATTERN...)
# Defines `const EmbeddedFile SYMBOL[]` (support/embedded.h) in TARGET, holding the files under FOLDER
# that match a pattern, named by their paths within it. The build runs this same file as a script.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(warpsim_embed target symbol folder)
    get_filename_component(folder "${folder}" ABSOLUTE)
    list(TRANSFORM ARGN PREPEND "${folder}/")
    file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${ARGN})
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
    set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
    add_custom_command(OUTPUT "${output}" DEPENDS ${paths} "${script}" VERBATIM
      COMMAND "${CMAKE_COMMAND}" "-DSYMBOL=${symbol}" "-DFOLDER=${folder}" "-DPATHS=${paths}"
              "-DOUTPUT=${output}" -P "${script}")
    target_sources(${target} PRIVATE "${output}")
  endfunction()
  return()
endif()

set(code "#include \"support/embedded.h\"\n\nconst EmbeddedFile ${SYMBOL}[] = {\n")
foreach(path IN LISTS PATHS)
  file(RELATIVE_PATH name "${FOLDER}" "${path}")
  file(READ "${path}" hex HEX)
  string(LENGTH "${hex}" digits)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND code "    {\"${name}\", \"${bytes}\", ${digits} / 2},\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}    {0},\n};\n")
