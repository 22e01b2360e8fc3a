AM_TESTS_ENVIRONMENT = export MPIEXEC='$(MPIEXEC)';
TESTS =

if HAVE_GTEST
AM_CPPFLAGS += $(GTEST_CFLAGS)

# Tests are compiled without optimization, which halves the time that they take to build.
tests/%.o: CXXFLAGS += -O0

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
    tests/support/process.cpp \
    tests/support/process.hpp
TEST_LIBS = tests/libsupport.a $(UTIL_LIBS) $(GTEST_LIBS)

# No MPI.
check_PROGRAMS += tests/unit_tests
TESTS += tests/unit_tests
tests_unit_tests_LDADD = $(TEST_LIBS)
tests_unit_tests_SOURCES = \
    tests/unit/values_test.cpp
else
check-local:
	@echo 'make check needs GoogleTest: install libgtest-dev and libgmock-dev, and configure again' >&2; exit 1
endif

PRELOADS = yield_when_idle
check_DATA = $(PRELOADS:%=tests/%.so)
CLEANFILES += $(check_DATA)
EXTRA_DIST += tests/preload tests/support/hosts

tests/%.so: tests/preload/%.cpp
	$(LINK_PRELOAD)
