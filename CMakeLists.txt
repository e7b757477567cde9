cmake_minimum_required(VERSION 3.25)
include(cmake/version.cmake)
project(projectgate VERSION ${version} LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/options.cmake)
include(cmake/libraries.cmake)
include(cmake/jq.cmake)
include(cmake/targets.cmake)

# In dependency order: a folder may link only those before it.
set(PROJECTGATE_LIBRARIES base policy https kube certs live plans lua secrets lint suite audit suggest diff doctor webhook)
foreach(folder ${PROJECTGATE_LIBRARIES} cli launcher tests bench fuzz)
  add_subdirectory(${folder})
endforeach()

include(cmake/package.cmake)
