# The page and its chart library are compiled in, so that a report needs no other file.
find_file(POISE_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
  PATHS /usr/share/javascript/chart.js /usr/share/nodejs/chart.js/dist CMAKE_FIND_ROOT_PATH_BOTH)
if(POISE_CHART_JS)
  file(READ ${POISE_CHART_JS} chart_library)
endif()
if(NOT chart_library MATCHES "Chart\\.js v[34]\\.")
  FetchContent_Declare(chartjs
    URL https://github.com/chartjs/Chart.js/releases/download/v3.9.1/chart.js-3.9.1.tgz)
  FetchContent_MakeAvailable(chartjs)
  file(READ ${chartjs_SOURCE_DIR}/dist/chart.min.js chart_library)
endif()
foreach(file page.css charts.js replay.js page.js)
  string(MAKE_C_IDENTIFIER ${file} name)
  file(READ web/${file} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${file})
endforeach()
configure_file(page_template.cpp.in page_template.cpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-overlength-strings)

poise_library(motion
  SOURCES
    motion/gif.cpp
    motion/live.cpp
    motion/player.cpp
    motion/screen.cpp
    motion/stage.cpp
    motion/terminal.cpp
  LINKS poise_train)

poise_library(report
  SOURCES
    comparison_page.cpp
    contenders.cpp
    cost_tables.cpp
    curves.cpp
    page.cpp
    power_page.cpp
    records.cpp
    results.cpp
    run_page.cpp
    table.cpp
    telemetry.cpp
    training_pages.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp
  LINKS poise_motion poise_experiment poise_measure poise_power)
# Their time goes to the libraries that they call, and JSON is slow to optimise.
target_compile_options(poise_motion PRIVATE -O1)
target_compile_options(poise_report PRIVATE -O1)

include(CMakeDependentOption)
cmake_dependent_option(POISE_GIF "Build the module that writes GIFs, with Cairo and cgif" ON
  "NOT POISE_STATIC" OFF)
if(POISE_GIF)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(gif_libraries REQUIRED IMPORTED_TARGET cairo cgif)
  add_library(poise_gif MODULE motion/gif_module.cpp)
  target_link_libraries(poise_gif PRIVATE poise_options fmt::fmt PkgConfig::gif_libraries)
  set_target_properties(poise_gif PROPERTIES
    PREFIX "" OUTPUT_NAME poise-gif LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  install(TARGETS poise_gif DESTINATION ${CMAKE_INSTALL_LIBDIR}/poise COMPONENT program)

  target_compile_definitions(poise_motion PRIVATE POISE_GIF_MODULE="$<TARGET_FILE_NAME:poise_gif>")
  add_dependencies(poise_motion poise_gif)
endif()
