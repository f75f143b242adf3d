# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_bringup VERSION 0.1.0 LANGUAGES NONE)

# A workspace may hold this package through a link, so the checkout is found from its real path.
file(REAL_PATH ${CMAKE_CURRENT_SOURCE_DIR} package_dir)
cmake_path(SET checkout NORMALIZE "${package_dir}/../../")
install(DIRECTORY "${checkout}launch" "${checkout}config" DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)

find_package(ament_cmake QUIET)
if(ament_cmake_FOUND)
  find_package(ament_cmake_python REQUIRED)
  ament_python_install_package(${PROJECT_NAME})
  if(BUILD_TESTING)
    # For `colcon test`. `./cipherlane test` leaves out their label, as its pytest runs them.
    file(GLOB tests CONFIGURE_DEPENDS "${checkout}tests/ros/test_*.py" test/test_*.py)
    foreach(test IN LISTS tests)
      cmake_path(GET test STEM name)
      cmake_path(GET test PARENT_PATH folder)
      cmake_path(GET folder FILENAME kind)
      set(name ${kind}_${name})
      set(result "${AMENT_TEST_RESULTS_DIR}/${PROJECT_NAME}/${name}.xunit.xml")
      ament_add_test(${name} RESULT_FILE "${result}" TIMEOUT 1200 WORKING_DIRECTORY "${checkout}"
        COMMAND "${Python3_EXECUTABLE}" -m pytest -p no:cacheprovider "--junit-xml=${result}" "${test}")
      set_tests_properties(${name} PROPERTIES LABELS pytest)
    endforeach()
  endif()
  ament_package()
else()
  message(STATUS "ROS 2 was not found: installing launch/ and config/ only")
  install(FILES package.xml DESTINATION share/${PROJECT_NAME})
  # colcon puts a package on CMAKE_PREFIX_PATH only if it has a config file.
  file(GENERATE OUTPUT ${PROJECT_NAME}Config.cmake CONTENT "# Built without ROS 2: no targets.\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${PROJECT_NAME}Config.cmake
    DESTINATION share/${PROJECT_NAME}/cmake)
endif()
