if NCCL
noinst_LIBRARIES += libxccl.a
libxccl_a_SOURCES = \
    xccl/collective/collective.hpp \
    xccl/comm/comm_main.cpp \
    xccl/comm/comm_main.hpp \
    xccl/comm/lifecycle.cpp \
    xccl/comm/lifecycle.hpp \
    xccl/device/device_api.cpp \
    xccl/device/device_api.hpp \
    xccl/device/kernels.cu \
    xccl/device/kernels.hpp \
    xccl/osu/catalogue.cpp \
    xccl/osu/catalogue.hpp \
    xccl/perf/binding.cpp \
    xccl/perf/binding.hpp \
    xccl/perf/operation.cpp \
    xccl/perf/operation.hpp \
    xccl/perf/perf_main.cpp \
    xccl/perf/perf_main.hpp \
    xccl/perf/rig.cpp \
    xccl/perf/rig.hpp \
    xccl/perf/status.hpp \
    xccl/perf/sweeps.cpp \
    xccl/perf/sweeps.hpp \
    xccl/pt2pt/links.hpp \
    xccl/runtime/api.cpp \
    xccl/runtime/api.hpp \
    xccl/runtime/buffer.cpp \
    xccl/runtime/buffer.hpp \
    xccl/runtime/channel.hpp \
    xccl/runtime/communicator.cpp \
    xccl/runtime/communicator.hpp \
    xccl/runtime/run_info.hpp \
    xccl/runtime/stream.cpp \
    xccl/runtime/stream.hpp \
    xccl/runtime/version.hpp

XCCL_LIBS = libxccl.a libmpi_runtime.a $(NCCL_LIBS) $(UTIL_LIBS)

pkglibexec_PROGRAMS += fabmark-xccl
fabmark_xccl_SOURCES = c/fabmark_xccl.cpp
fabmark_xccl_LDADD = $(XCCL_LIBS)

PERF_NAMES = all_reduce all_gather alltoall alltoallv broadcast gather hypercube reduce reduce_scatter scatter \
    sendrecv bisection neighbor_exchange

PROGRAM_NAMES += \
    $(addprefix fabmark-xccl:./,$(PERF_NAMES:=_perf) $(PERF_NAMES:=_perf_mpi)) \
    $(addprefix fabmark-xccl:xccl/pt2pt/osu_xccl_,latency bw bibw) \
    $(addprefix fabmark-xccl:xccl/collective/osu_xccl_,allgather allreduce alltoall bcast comm reduce reduce_scatter)
endif
