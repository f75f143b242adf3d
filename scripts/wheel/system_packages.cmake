# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Names, all at once, the system packages that the build lacks. Installs the licences of the
# libraries among them, which are compiled into the program or which auditwheel bundles.

set(instead "If you only want to analyse bags, run this instead:\n  pip install ./analysis")
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "Runs need Linux, and this is ${CMAKE_SYSTEM_NAME}. ${instead}")
endif()

file(STRINGS "${checkout}requirements/apt.txt" lines REGEX "^(run|optional) +[^ ]+ +[^ #]")
set(missing "")
foreach(line IN LISTS lines)
  string(REGEX MATCH "^([^ ]+) +([^ ]+) +([^ ]+)" _ "${line}")
  set(when ${CMAKE_MATCH_1})
  set(package ${CMAKE_MATCH_2})
  set(sign ${CMAKE_MATCH_3})

  unset(found)
  if(sign MATCHES "\\.h(pp)?$")
    find_file(found ${sign} PATH_SUFFIXES include NO_CACHE)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION "${licences}/${package}" OPTIONAL)
  else()
    find_program(found ${sign} HINTS ENV CARGO_HOME "$ENV{HOME}/.cargo" PATH_SUFFIXES bin NO_CACHE)
  endif()
  if(NOT found AND when STREQUAL run)
    string(APPEND missing " ${package}")
  endif()
endforeach()

if(missing)
  message(FATAL_ERROR "System packages are missing. On Debian or Ubuntu, run this and try again:\n"
    "  sudo apt-get install${missing}\n${instead}")
endif()
