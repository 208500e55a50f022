# For add_subdirectory and FetchContent; see docs/cmake.md. Pawl itself builds with Meson.
cmake_minimum_required(VERSION 3.18)

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  message(FATAL_ERROR "Build Pawl with Meson. This file is for a CMake project that includes Pawl.")
endif()

set(PAWL_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}" CACHE INTERNAL "")
set(PAWL_BUILD_DIR "${CMAKE_CURRENT_BINARY_DIR}/meson" CACHE INTERNAL "")
include(tools/cmake/pawl.cmake)
