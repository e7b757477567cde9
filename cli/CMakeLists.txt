file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(projectgate ${sources})
foreach(folder base policy kube https certs live lua secrets lint suite audit diff webhook)
  if(TARGET ${folder})
    target_link_libraries(projectgate PRIVATE ${folder})
  endif()
endforeach()
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS "PROJECTGATE_VERSION=\"${PROJECT_VERSION}\";JQ_VERSION=\"${JQ_VERSION}\"")

include(GNUInstallDirs)
install(TARGETS projectgate)
