if NCCL
noinst_LIBRARIES += libxccl.a
libxccl_a_SOURCES = \
    xccl/collective/collective.hpp \
    xccl/osu/catalogue.cpp \
    xccl/osu/catalogue.hpp \
    xccl/pt2pt/links.hpp \
    xccl/runtime/api.cpp \
    xccl/runtime/api.hpp \
    xccl/runtime/communicator.cpp \
    xccl/runtime/communicator.hpp

XCCL_LIBS = libxccl.a libmpi_runtime.a $(NCCL_LIBS) $(UTIL_LIBS)

pkglibexec_PROGRAMS += fabmark-xccl
fabmark_xccl_SOURCES = c/fabmark_xccl.cpp
fabmark_xccl_LDADD = $(XCCL_LIBS)

PROGRAM_NAMES += \
    $(addprefix fabmark-xccl:xccl/pt2pt/osu_xccl_,latency bw bibw) \
    $(addprefix fabmark-xccl:xccl/collective/osu_xccl_,allgather allreduce alltoall bcast reduce reduce_scatter)
endif
