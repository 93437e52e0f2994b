cmake_minimum_required(VERSION 3.16)
project(count_barriers C)

# With -DWARPSIM_GIT=URL, warpsim is fetched and built too; otherwise it must be installed.
if(WARPSIM_GIT)
  include(FetchContent)
  FetchContent_Declare(warpsim GIT_REPOSITORY ${WARPSIM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(warpsim)
else()
  find_package(warpsim REQUIRED)
endif()

add_executable(count_barriers count_barriers.c)
target_link_libraries(count_barriers PRIVATE warpsim::warpsim)
