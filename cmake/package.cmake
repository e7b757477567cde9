include(GNUInstallDirs)
install(DIRECTORY examples plugins DESTINATION ${CMAKE_INSTALL_DATADIR}/projectgate)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

# A package always has libjq 1.8 inside it, whatever the system that it is installed on has.
if(NOT JQ_PREFIX)
  file(REMOVE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
  return()
endif()
install(DIRECTORY ${PROJECT_BINARY_DIR}/licenses DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The projectgate authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Rules on what Argo CD projects may deploy")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "An admission webhook that makes Argo CD's AppProject a boundary on what is in each
object, and commands that give the same verdicts on files.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, git, jsonnet")
include(CPack)
