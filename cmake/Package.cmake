# The man page, the shells' completions and the Debian package.
if(NOT CMAKE_CROSSCOMPILING)
  set(generated
    man ${CMAKE_INSTALL_MANDIR}/man1/poise.1
    bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions/poise
    zsh ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions/_poise
    fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/poise.fish)
  while(generated)
    list(POP_FRONT generated form path)
    cmake_path(GET path FILENAME name)
    cmake_path(GET path PARENT_PATH folder)
    install(CODE "execute_process(COMMAND \"$<TARGET_FILE:poise>\" generate ${form}
      OUTPUT_FILE \"${PROJECT_BINARY_DIR}/poise.${form}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
    install(FILES ${PROJECT_BINARY_DIR}/poise.${form} DESTINATION ${folder} RENAME ${name}
            COMPONENT program)
  endwhile()
endif()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT program)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Poise project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/RelocateService.cmake)
  # One package of our two components, without what fetched libraries would install.
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_COMPONENTS_ALL core program)
  set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # It is loaded on demand, so dpkg-shlibdeps cannot see it.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libpcap0.8)
  include(CPack)
endif()
