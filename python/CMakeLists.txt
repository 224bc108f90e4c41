find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(poise_python NB_SUPPRESS_WARNINGS NOSTRIP
  native/bridge.cpp
  native/environments.cpp
  native/learning.cpp
  native/module.cpp
  native/policies.cpp
  native/power.cpp)
target_link_libraries(poise_python PRIVATE poise_deploy poise_experiment poise_measure poise_power)
set_target_properties(poise_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/poise)

# With links to the sources, PYTHONPATH=build/python gives the package as it is being edited.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} poise/*.py)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/poise)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()

set(for_the_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS poise_python DESTINATION poise ${for_the_wheel})
install(TARGETS poise DESTINATION poise/bin ${for_the_wheel})
if(POISE_GIF)
  install(TARGETS poise_gif DESTINATION poise/bin ${for_the_wheel})
endif()
install(FILES poise_command.py DESTINATION . ${for_the_wheel})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/poise DESTINATION poise/include ${for_the_wheel})
