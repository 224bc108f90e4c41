add_subdirectory(support)
add_subdirectory(tabular)
add_subdirectory(measure)
add_subdirectory(cli)
