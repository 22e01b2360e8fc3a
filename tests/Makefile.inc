AM_TESTS_ENVIRONMENT = export MPIEXEC='$(MPIEXEC)';
TESTS =

INTERCEPT_SOURCES = \
    tests/preload/faults.cpp \
    tests/preload/intercept.cpp \
    tests/preload/intercept_collectives.cpp

if HAVE_GTEST
AM_CPPFLAGS += $(GTEST_CFLAGS)

# Tests are compiled without optimization, which halves the time that they take to build.
tests/%.o: override CXXFLAGS += -O0 -fPIC

# What is preloaded also reaches launchers, which have no sanitizer.
tests/preload/%.o: override CXXFLAGS += -O0 -fPIC -fno-sanitize=all

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
    tests/support/errors.hpp \
    tests/support/lone_team.hpp \
    tests/support/process.cpp \
    tests/support/process.hpp
TEST_LIBS = tests/libsupport.a $(UTIL_LIBS) $(GTEST_LIBS)

# No MPI.
check_PROGRAMS += tests/unit_tests
TESTS += tests/unit_tests
tests_unit_tests_LDADD = $(TEST_LIBS)
tests_unit_tests_SOURCES = \
    tests/unit/machine_test.cpp \
    tests/unit/measuring_test.cpp \
    tests/unit/options_test.cpp \
    tests/unit/patterns_test.cpp \
    tests/unit/values_test.cpp

# Starts the programs, and tests/mpi_tests, under $(MPIEXEC).
check_PROGRAMS += tests/launch_tests
TESTS += tests/launch_tests
tests_launch_tests_LDADD = $(TEST_LIBS)
tests_launch_tests_SOURCES = \
    tests/launch/faults_test.cpp \
    tests/launch/gpu_test.cpp \
    tests/launch/programs_test.cpp \
    tests/launch/slurm_test.cpp

check_PROGRAMS += tests/mpi_tests
tests_mpi_tests_LDADD = libmpi_programs.a libmpi_runtime.a $(TEST_LIBS) -ldl
tests_mpi_tests_SOURCES = \
    tests/mpi/harness.cpp \
    tests/mpi/harness.hpp \
    tests/mpi/traffic_test.cpp \
    tests/mpi/validation_test.cpp \
    $(INTERCEPT_SOURCES)
else
check-local:
	@echo 'make check needs GoogleTest: install libgtest-dev and libgmock-dev, and configure again' >&2; exit 1
endif

PRELOADS = intercept yield_when_idle
check_DATA = $(PRELOADS:%=tests/%.so)
CLEANFILES += $(check_DATA)
EXTRA_DIST += tests/preload tests/fuzz tests/support/hosts tests/support/slurm tests/support/library_leaks.txt

tests/%.so: tests/preload/%.cpp
	$(LINK_PRELOAD)

# It yields too, since a process has one LD_PRELOAD.
tests/intercept.so: $(INTERCEPT_SOURCES:.cpp=.o) tests/preload/yield_when_idle.cpp
	$(LINK_PRELOAD)
