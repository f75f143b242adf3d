# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Build settings and helpers that every Cipherlane C++ package shares.

include(GNUInstallDirs)

# Call once after project(). A plain `colcon build` names no build type, and would be unoptimised.
macro(cipherlane_defaults)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_STANDARD_REQUIRED ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options(-fno-semantic-interposition)  # or GCC inlines no public function
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  option(BUILD_TESTING "Build the tests" ON)
  option(CIPHERLANE_WERROR "Treat warnings as errors" OFF)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${CIPHERLANE_WERROR}>:-Werror>)
  set(CIPHERLANE_SANITIZE "" CACHE STRING "What to give -fsanitize, such as address,undefined")
  if(CIPHERLANE_SANITIZE)
    add_compile_options(-fsanitize=${CIPHERLANE_SANITIZE} -fno-sanitize-recover=all
      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${CIPHERLANE_SANITIZE})
  endif()
  if(BUILD_TESTING)
    enable_testing()
  endif()
endmacro()

# cipherlane_compile_as_one(<target>)
# Without the tests, the target's files are compiled as one, in less than half the time. So two of
# them may not define one name, even in anonymous namespaces. With the tests, an edit compiles only
# its own file, and clang-tidy sees each file.
function(cipherlane_compile_as_one target)
  if(NOT BUILD_TESTING)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    # GCC takes a file that is included for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# cipherlane_library(<name> [SOURCES <generated files>] [PUBLIC <libraries>] [PRIVATE <libraries>])
# Makes cipherlane::<name> from ./src and ./include, and exports it with the project.
function(cipherlane_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(target cipherlane_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  if(sources OR ARG_SOURCES)
    add_library(${target} STATIC ${sources} ${ARG_SOURCES})
    target_link_libraries(${target} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    cipherlane_compile_as_one(${target})
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()
  add_library(cipherlane::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} ${scope} cxx_std_17)
  target_include_directories(${target} ${scope}
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  install(TARGETS ${target} EXPORT ${PROJECT_NAME}Targets ARCHIVE DESTINATION lib)
  install(DIRECTORY include/ DESTINATION include)
endfunction()

# cipherlane_list(<target> <folder> <namespace> <function type>)
# Builds the sources under ./<folder> into the target. Each file or folder NAME directly in it
# defines the function read_NAME, and the private header "<folder>.hpp" gives them all by name.
function(cipherlane_list target folder namespace type)
  file(GLOB members CONFIGURE_DEPENDS ${folder}/*)
  foreach(member ${members})
    cmake_path(GET member STEM name)
    string(APPEND declarations "${type} read_${name};\n")
    string(APPEND entries "{\"${name}\", read_${name}},")
  endforeach()
  file(CONFIGURE OUTPUT generated/${folder}.hpp CONTENT [[
namespace @namespace@ {
@declarations@static std::map<std::string, @type@*> listed_@folder@() { return {@entries@}; }
}
]])
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()

# Installs what find_package needs for the project's libraries: ./cmake and their list.
function(cipherlane_export)
  set(share share/${PROJECT_NAME})
  install(EXPORT ${PROJECT_NAME}Targets NAMESPACE cipherlane:: DESTINATION ${share}/cmake)
  install(DIRECTORY cmake/ DESTINATION ${share}/cmake)
  install(FILES package.xml DESTINATION ${share})
endfunction()

# cipherlane_test(<name> SOURCES ... LIBRARIES ...)
# Makes one GoogleTest program, <name>_test. It may include the private headers in ./src.
function(cipherlane_test name)
  if(NOT BUILD_TESTING)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_executable(${name}_test ${ARG_SOURCES})
  target_include_directories(${name}_test PRIVATE src)
  # Test bodies gain nothing from optimisation, and GoogleTest's macros are slow to optimise.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} GTest::gtest_main)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST)
endfunction()

# cipherlane_fuzz(<name> LIBRARIES ... [SOURCES ...] [INCLUDES <folders>])
# Makes the fuzz target <name>_fuzz from fuzz/<name>_fuzz.cpp. With `fuzzer-no-link` among the
# sanitizers it is a libFuzzer program in the package's fuzz/, and the target `fuzzers` builds it.
# Otherwise it is a test, which runs the seeds and the inputs in fuzz/<name>_found/.
function(cipherlane_fuzz name)
  if(NOT BUILD_TESTING AND NOT CIPHERLANE_SANITIZE MATCHES fuzzer)
    return()
  endif()
  cmake_parse_arguments(ARG "" "" "LIBRARIES;SOURCES;INCLUDES" ${ARGN})
  set(target ${name}_fuzz)
  add_executable(${target} fuzz/${target}.cpp ${ARG_SOURCES})
  target_include_directories(${target} PRIVATE src ${ARG_INCLUDES})
  target_link_libraries(${target} PRIVATE ${ARG_LIBRARIES} cipherlane::fuzzing)
  if(CIPHERLANE_SANITIZE MATCHES fuzzer)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${target} PROPERTIES
      EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
    if(NOT TARGET fuzzers)
      add_custom_target(fuzzers)
    endif()
    add_dependencies(fuzzers ${target})
  else()
    target_compile_options(${target} PRIVATE -O0)
    file(GLOB found CONFIGURE_DEPENDS fuzz/${name}_found/*)
    add_test(NAME fuzz.${name} COMMAND ${target} ${found})
  endif()
endfunction()
