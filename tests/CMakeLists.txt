# Every tests/FOLDER/test_NAME.c is one program; what they share is in harness/.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(test_harness STATIC ${harness_sources})
target_include_directories(test_harness PUBLIC .)
target_link_libraries(test_harness PUBLIC warpsim_cli warpsim_conformance PkgConfig::CHECK)
target_compile_definitions(test_harness PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
add_custom_target(tests)
foreach(source ${test_sources})
  string(REGEX REPLACE "/test_(.*)\\.c$" "/\\1" name "${source}")
  string(REPLACE "/" "_" target "test_${name}")
  add_executable(${target} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${target} PRIVATE test_harness)
  add_dependencies(tests ${target})
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
set_target_properties(test_harness PROPERTIES EXCLUDE_FROM_ALL ON)

add_test(NAME page COMMAND "${PROJECT_SOURCE_DIR}/tools/web/tests/run" $<TARGET_FILE:warpsim>)
set_tests_properties(page PROPERTIES SKIP_RETURN_CODE 77)
# The longest go first, so that no core is left idle at the end.
set_tests_properties(check/programs tools/validation frontends/nvcc frontends/sass_nvcc frontends/device_nvcc tools/docs
  tools/endings tools/scaling tools/memory tools/slurm page PROPERTIES COST 100)
# CI has no time to run these a second time.
set_tests_properties(advice/pairs frontends/clang frontends/device_clang frontends/turnaround sim/known_counts sim/windows
  tools/calibrate tools/calibrate_round_trip tools/cards tools/endings tools/exercises tools/old_driver tools/progress
  tools/progress_line PROPERTIES LABELS slow-when-sanitized)

# Every python/test_NAME.py is one test. An interpreter cannot load libraries that are built with a sanitizer.
set(WARPSIM_TEST_PYTHON "${PROJECT_SOURCE_DIR}/build-tools/python/bin/python" CACHE FILEPATH
  "A Python that has the packages in tests/python/requirements.txt")
if(NOT WARPSIM_SANITIZE)
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    string(REGEX REPLACE ".*/test_(.*)\\.py$" "python/\\1" name "${file}")
    add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/python/run" "${WARPSIM_TEST_PYTHON}" "${file}")
    # One skipped case marks the file as skipped, unless pytest's summary also has a failure or an error.
    set_tests_properties(${name} PROPERTIES COST 50 SKIP_RETURN_CODE 77
      SKIP_REGULAR_EXPRESSION "\n([0-9]+ passed, )?[0-9]+ skipped(, [0-9]+ (xfailed|warnings?))* in "
      ENVIRONMENT "WARPSIM=$<TARGET_FILE:warpsim>;PYTHONPATH=${PROJECT_BINARY_DIR}/lib/warpsim/python")
  endforeach()
endif()

if(WARPSIM_SANITIZE MATCHES "fuzzer")
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
  add_custom_target(fuzzers)
  foreach(source ${fuzz_sources})
    get_filename_component(name "${source}" NAME_WE)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(fuzz_${name} PRIVATE warpsim_cli)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
else()
  # Never built: it only tells the linter how these files are compiled.
  file(GLOB other_sources CONFIGURE_DEPENDS fuzz/*.c)
  add_library(linted OBJECT EXCLUDE_FROM_ALL ${other_sources} ../examples/library/count_barriers.c)
  target_link_libraries(linted PRIVATE warpsim_cli warpsim::warpsim)
endif()
