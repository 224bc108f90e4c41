poise_library(tabular
  SOURCES
    cells.cpp
    column.cpp
    layout.cpp
    line_reader.cpp
    number.cpp
    stamp.cpp
    table_reader.cpp
    time_column.cpp
  LINKS poise_support FastFloat::fast_float libcsv)
