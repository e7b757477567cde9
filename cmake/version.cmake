# Sets `version` to the chart's, since helm reads that from nowhere else.
set(chart ${CMAKE_CURRENT_SOURCE_DIR}/charts/projectgate/Chart.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${chart})
file(STRINGS ${chart} version REGEX "^(version|appVersion): ")
list(TRANSFORM version REPLACE "^.*: " "")
list(REMOVE_DUPLICATES version)
if(NOT version MATCHES "^[0-9]+\\.[0-9]+\\.[0-9]+$")
  message(FATAL_ERROR "${chart} has the versions ${version}; set version and appVersion to the same MAJOR.MINOR.PATCH.")
endif()
