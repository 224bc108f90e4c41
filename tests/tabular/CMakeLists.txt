poise_test(tabular
  SOURCES
    table_test.cpp
    time_test.cpp
  LINKS poise_tabular)
