# The command, and the libraries for Pawl's own targets. Meson builds those, and writes down in
# targets.ini how to use them, as lists that CMake can take as they are.

# Has Meson's ninja make `output`, or everything, before `user`. Only one may run at a time.
function(_pawl_build_for user output)
  if(NOT PAWL_BUILD_DIR)
    return()
  endif()
  string(MAKE_C_IDENTIFIER "pawl_build_${user}" name)
  set(byproducts "${output}")
  if(output)
    file(RELATIVE_PATH output "${PAWL_BUILD_DIR}" "${output}")
  endif()
  add_custom_target(${name} COMMAND flock . ninja ${output} BYPRODUCTS ${byproducts}
    WORKING_DIRECTORY "${PAWL_BUILD_DIR}" VERBATIM)
  add_dependencies(${user} ${name})
endfunction()

function(_pawl_import_library name section prefix)
  foreach(key gcc-flags clang-flags link-flags include-dirs libraries linker-scripts)
    string(REGEX MATCH "\n${key}=([^\n]*)" line "${section}")
    set(${key} "${CMAKE_MATCH_1}")
  endforeach()
  if(NOT libraries)
    return() # Its tools were missing when Pawl was built.
  endif()
  foreach(key include-dirs libraries linker-scripts)
    list(TRANSFORM ${key} PREPEND "${prefix}/" REGEX "^[^/]")
  endforeach()
  list(TRANSFORM linker-scripts PREPEND -T)
  set(flags ${gcc-flags})
  if(CMAKE_C_COMPILER_ID MATCHES Clang OR CMAKE_CXX_COMPILER_ID MATCHES Clang)
    set(flags ${clang-flags})
  endif()
  # It must follow the objects.
  list(REMOVE_ITEM link-flags -lm)

  add_library(${name} STATIC IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION "${libraries}"
    IMPORTED_NO_SYSTEM ON
    INTERFACE_INCLUDE_DIRECTORIES "${include-dirs}"
    INTERFACE_COMPILE_OPTIONS "${flags};$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions$<SEMICOLON>-fno-rtti>"
    INTERFACE_COMPILE_FEATURES "$<$<BOOL:${CMAKE_CXX_COMPILER_LOADED}>:cxx_std_17>"
    INTERFACE_LINK_OPTIONS "${link-flags};${linker-scripts}"
    INTERFACE_LINK_LIBRARIES m)
  _pawl_build_for(${name} "${libraries}")
endfunction()

function(_pawl_import command description prefix)
  add_executable(pawl::command IMPORTED GLOBAL)
  set_target_properties(pawl::command PROPERTIES IMPORTED_LOCATION "${command}")
  _pawl_build_for(pawl::command "${command}")

  file(READ "${description}" text)
  set(names sim m33 qemu pico2 pico2_release pico2_harness)
  set(groups sim m33 qemu pico2.alone pico2.release pico2.harness)
  foreach(name group IN ZIP_LISTS names groups)
    string(REGEX MATCH "\n\\[${group}\\]((\n[^[\n][^\n]*)*)" found "${text}")
    _pawl_import_library(pawl::${name} "${CMAKE_MATCH_1}" "${prefix}")
  endforeach()
endfunction()

function(_pawl_set_up_meson)
  # CMake puts the firmware's compiler into the environment.
  set(compiler --unset=CC --unset=CFLAGS --unset=LDFLAGS)
  if(NOT CMAKE_CROSSCOMPILING AND CMAKE_C_COMPILER)
    list(APPEND compiler "CC=${CMAKE_C_COMPILER}")
  endif()
  if(NOT EXISTS "${PAWL_BUILD_DIR}/build.ninja")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E env ${compiler} meson setup "${PAWL_BUILD_DIR}"
        "${PAWL_SOURCE_DIR}" --buildtype plain -Dtests=disabled -Dpanel=disabled
      RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(failed)
      message(FATAL_ERROR "Meson cannot set up Pawl's command; docs/projects.md lists what it "
        "needs.\n${output}")
    endif()
  endif()
  _pawl_import("${PAWL_BUILD_DIR}/tools/pawl" "${PAWL_BUILD_DIR}/tools/targets.ini" "")
endfunction()

# pawl_add_scenarios(FILE... [TARGET NAME] [IMAGE EXECUTABLE] [OPTIONS WORD...])
function(pawl_add_scenarios)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "TARGET;IMAGE" OPTIONS)
  if(NOT given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "pawl_add_scenarios: name at least one scenario")
  endif()
  if(NOT TARGET pawl::command)
    _pawl_set_up_meson()
  endif()
  if(NOT TARGET pawl_for_scenarios)
    add_custom_target(pawl_for_scenarios ALL)
    add_dependencies(pawl_for_scenarios pawl::command)
  endif()
  # Only an image for the simulator runs with the command alone.
  if(NOT (given_IMAGE AND "${given_TARGET}" MATCHES "^(sim)?$") AND NOT TARGET pawl_build_pawl_for_scenarios)
    _pawl_build_for(pawl_for_scenarios "")
  endif()

  set(words ${given_OPTIONS})
  set(suffix "")
  if(given_TARGET)
    list(APPEND words --target ${given_TARGET})
    set(suffix ".${given_TARGET}")
  endif()
  if(given_IMAGE)
    list(APPEND words --image "$<TARGET_FILE:${given_IMAGE}>")
    string(APPEND suffix ".${given_IMAGE}")
  endif()
  foreach(file IN LISTS given_UNPARSED_ARGUMENTS)
    get_filename_component(path "${file}" ABSOLUTE)
    if(NOT EXISTS "${path}")
      message(FATAL_ERROR "pawl_add_scenarios: there is no ${path}")
    endif()
    file(RELATIVE_PATH name "${CMAKE_SOURCE_DIR}" "${path}")
    string(REGEX REPLACE "\\.[^./]*$" "" name "${name}")
    add_test(NAME "${name}${suffix}" COMMAND pawl::command run "${path}" ${words})
  endforeach()
endfunction()
