# What both ways into Pawl offer. PAWL_BUILD_DIR is empty for an installation.
cmake_policy(VERSION 3.18)
include("${CMAKE_CURRENT_LIST_DIR}/guest.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tools.cmake")

if(COMMAND pico_sdk_init)
  _pawl_add_pico_sdk()
endif()

# Firmware for a chip needs no Meson, until it asks for scenarios.
if(PAWL_BUILD_DIR AND (PAWL_TOOLS OR NOT CMAKE_CROSSCOMPILING))
  _pawl_set_up_meson()
endif()
