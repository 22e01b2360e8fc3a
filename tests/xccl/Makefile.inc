if HAVE_GTEST
# These need neither CUDA nor NCCL.
tests_unit_tests_SOURCES += \
    tests/xccl/input_test.cpp \
    tests/xccl/output_test.cpp

if NCCL
# Starts the programs. A test that needs a GPU is skipped where there is none.
check_PROGRAMS += tests/xccl_tests
TESTS += tests/xccl_tests
tests_xccl_tests_LDADD = libxccl.a $(NCCL_LIBS) $(TEST_LIBS)
tests_xccl_tests_SOURCES = \
    tests/xccl/faults_test.cpp \
    tests/xccl/gpu.hpp \
    tests/xccl/programs_test.cpp

check_DATA += tests/nccl_faults.so
tests/nccl_faults.so: tests/xccl/nccl_faults.cpp
	$(LINK_PRELOAD) $(CUDA_LIBS)
endif
endif

EXTRA_DIST += tests/xccl/nccl_faults.cpp
