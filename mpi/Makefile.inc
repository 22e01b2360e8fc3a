noinst_LIBRARIES += libmpi_runtime.a libmpi_programs.a
libmpi_runtime_a_SOURCES = \
    mpi/runtime/api.hpp \
    mpi/runtime/job.hpp \
    mpi/runtime/library.cpp \
    mpi/runtime/library.hpp \
    mpi/runtime/message.cpp \
    mpi/runtime/message.hpp \
    mpi/runtime/osu_main.cpp \
    mpi/runtime/osu_main.hpp \
    mpi/runtime/pair_benchmark.hpp \
    mpi/runtime/program.cpp \
    mpi/runtime/program.hpp \
    mpi/runtime/requests.hpp \
    mpi/runtime/run_info.hpp \
    mpi/runtime/run_program.cpp \
    mpi/runtime/run_program.hpp \
    mpi/runtime/world.cpp \
    mpi/runtime/world.hpp

libmpi_programs_a_SOURCES = \
    mpi/catalogue.hpp \
    mpi/collective/barrier_check.cpp \
    mpi/collective/barrier_check.hpp \
    mpi/collective/bindings.cpp \
    mpi/collective/cases.cpp \
    mpi/collective/cases.hpp \
    mpi/collective/collective.hpp \
    mpi/collective/forms.hpp \
    mpi/collective/neighbor_comm.cpp \
    mpi/collective/neighbor_comm.hpp \
    mpi/collective/operands.hpp \
    mpi/collective/programs.cpp \
    mpi/one-sided/benchmark.cpp \
    mpi/one-sided/benchmark.hpp \
    mpi/one-sided/epochs.hpp \
    mpi/one-sided/programs.cpp \
    mpi/one-sided/window.cpp \
    mpi/one-sided/window.hpp \
    mpi/pt2pt/forked_link.cpp \
    mpi/pt2pt/forked_link.hpp \
    mpi/pt2pt/links.hpp \
    mpi/pt2pt/partitioned.cpp \
    mpi/pt2pt/partitioned.hpp \
    mpi/pt2pt/programs.cpp \
    mpi/pt2pt/threaded.cpp \
    mpi/pt2pt/threaded.hpp \
    mpi/startup/startup.cpp \
    mpi/startup/startup.hpp

MPI_LIBS = libmpi_programs.a libmpi_runtime.a $(UTIL_LIBS)

pkglibexec_PROGRAMS += fabmark-mpi osu_hello osu_init
fabmark_mpi_SOURCES = c/fabmark_mpi.cpp
fabmark_mpi_LDADD = $(MPI_LIBS)
osu_hello_SOURCES = c/osu_hello.cpp
osu_hello_LDADD = $(MPI_LIBS)
osu_init_SOURCES = c/osu_init.cpp
osu_init_LDADD = $(MPI_LIBS)

PT2PT = latency latency_mt latency_mp bw bibw partitioned_latency mbw_mr multi_lat
PERSISTENT_PT2PT = latency_persistent bw_persistent bibw_persistent latency_p bw_p bibw_p
COLLECTIVES = allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast gather gatherv reduce \
    reduce_scatter reduce_scatter_block scatter scatterv
NEIGHBOR_COLLECTIVES = neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv neighbor_alltoallw
ONE_SIDED = put_latency get_latency acc_latency get_acc_latency fop_latency cas_latency put_bw get_bw put_bibw

PROGRAM_NAMES += \
    $(addprefix fabmark-mpi:mpi/pt2pt/osu_,$(PT2PT) $(PERSISTENT_PT2PT)) \
    $(addprefix fabmark-mpi:mpi/pt2pt/persistent/osu_,$(PERSISTENT_PT2PT)) \
    $(addprefix fabmark-mpi:mpi/congestion/osu_,bw_fan_in bw_fan_out) \
    $(addprefix fabmark-mpi:mpi/collective/osu_,$(COLLECTIVES) $(NEIGHBOR_COLLECTIVES) $(COLLECTIVES:=_persistent)) \
    $(addprefix fabmark-mpi:mpi/collective/osu_i,$(COLLECTIVES) $(NEIGHBOR_COLLECTIVES)) \
    $(addprefix fabmark-mpi:mpi/one-sided/osu_,$(ONE_SIDED)) \
    osu_hello:mpi/startup/osu_hello osu_init:mpi/startup/osu_init
