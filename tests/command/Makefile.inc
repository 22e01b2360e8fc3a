EXTRA_DIST += tests/command/fixtures

if HAVE_GTEST
check_PROGRAMS += tests/command_tests
TESTS += tests/command_tests
tests_command_tests_LDADD = libcommand.a $(TEST_LIBS)
tests_command_tests_SOURCES = \
    tests/command/judging_test.cpp \
    tests/command/reading_test.cpp \
    tests/command/running_test.cpp \
    tests/command/samples.hpp
endif
