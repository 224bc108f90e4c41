poise_test(support
  SOURCES
    files_test.cpp
    text_test.cpp
  LINKS poise_support)
