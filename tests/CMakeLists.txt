if(NOT PROJECTGATE_TESTS)
  return()
endif()
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL main.cpp ${sources})
# Test code gains nothing from the optimiser, and would take most of the build's time in it.
target_compile_options(unit_tests PRIVATE -O0 -U_FORTIFY_SOURCE)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(unit_tests PRIVATE rapidcheck PkgConfig::httplib OpenSSL::SSL)
target_link_libraries(unit_tests PRIVATE ${PROJECTGATE_LIBRARIES})

# tests/apply/ looks for it beside projectgate.
add_executable(apply_driver EXCLUDE_FROM_ALL apply/apply_driver.cpp)
target_compile_options(apply_driver PRIVATE -O0 -U_FORTIFY_SOURCE)
target_link_libraries(apply_driver PRIVATE policy)
add_dependencies(unit_tests apply_driver)

# The same, for tests/previews/.
add_executable(appset_driver EXCLUDE_FROM_ALL previews/appset_driver.cpp)
target_compile_options(appset_driver PRIVATE -O0 -U_FORTIFY_SOURCE)
target_link_libraries(appset_driver PRIVATE diff)
add_dependencies(unit_tests appset_driver)
