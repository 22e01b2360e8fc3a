# What needs neither MPI nor a GPU.
noinst_LIBRARIES += libcommand.a
libcommand_a_SOURCES = \
    c/fabmark/commands.hpp \
    c/fabmark/common/command.cpp \
    c/fabmark/common/command.hpp \
    c/fabmark/common/curve.cpp \
    c/fabmark/common/curve.hpp \
    c/fabmark/common/embedded.hpp \
    c/fabmark/common/layout.cpp \
    c/fabmark/common/layout.hpp \
    c/fabmark/common/rails.hpp \
    c/fabmark/common/sources.cpp \
    c/fabmark/common/sources.hpp \
    c/fabmark/common/topic.cpp \
    c/fabmark/common/topic.hpp \
    c/fabmark/compare/compare_main.cpp \
    c/fabmark/compare/comparison.cpp \
    c/fabmark/compare/comparison.hpp \
    c/fabmark/compare/matching.cpp \
    c/fabmark/compare/matching.hpp \
    c/fabmark/explain/cliffs.cpp \
    c/fabmark/explain/cliffs.hpp \
    c/fabmark/explain/expectation.cpp \
    c/fabmark/explain/expectation.hpp \
    c/fabmark/explain/explain_main.cpp \
    c/fabmark/explain/explanation.cpp \
    c/fabmark/explain/explanation.hpp \
    c/fabmark/explain/references.cpp \
    c/fabmark/explain/references.hpp \
    c/fabmark/explain/verdict.cpp \
    c/fabmark/explain/verdict.hpp \
    c/fabmark/report/cards.cpp \
    c/fabmark/report/cards.hpp \
    c/fabmark/report/charts.cpp \
    c/fabmark/report/charts.hpp \
    c/fabmark/report/html.cpp \
    c/fabmark/report/html.hpp \
    c/fabmark/report/page.cpp \
    c/fabmark/report/page.hpp \
    c/fabmark/report/report_main.cpp

# None of this is timed, and it builds a third sooner.
c/fabmark/%.o util/options/toml_file.o: override CXXFLAGS += -O1

EMBEDDED = c/fabmark/explain/references.toml c/fabmark/report/page.css
nodist_libcommand_a_SOURCES = c/fabmark/embedded.cpp
EXTRA_DIST += $(EMBEDDED)
CLEANFILES += c/fabmark/embedded.cpp

c/fabmark/embedded.cpp: $(EMBEDDED)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
	    echo '#include "c/fabmark/common/embedded.hpp"'; \
	    for file in $^; do \
	        printf 'const char* const fabmark::command::embedded::%s = R"embedded(' "$$(basename "$$file" | tr . _)"; \
	        cat "$$file"; echo ')embedded";'; \
	    done; } >$@

pkglibexec_PROGRAMS += fabmark
fabmark_SOURCES = c/fabmark/main.cpp
fabmark_LDADD = libcommand.a libutil.a
PROGRAM_NAMES += fabmark:./fabmark

# The subcommands that start MPI. fabmark-job hands over to fabmark-job-nccl where NCCL is needed.
noinst_LIBRARIES += libjob.a
libjob_a_SOURCES = \
    c/fabmark/info/info_main.cpp \
    c/fabmark/job/job.cpp \
    c/fabmark/job/job.hpp \
    c/fabmark/job/launching.cpp \
    c/fabmark/job/launching.hpp \
    c/fabmark/job/toolbox.cpp \
    c/fabmark/job/toolbox.hpp \
    c/fabmark/list/list_main.cpp \
    c/fabmark/run/cloudai.cpp \
    c/fabmark/run/driver.cpp \
    c/fabmark/run/driver.hpp \
    c/fabmark/run/outcomes.cpp \
    c/fabmark/run/outcomes.hpp \
    c/fabmark/run/plan.cpp \
    c/fabmark/run/plan.hpp \
    c/fabmark/run/recorder.hpp \
    c/fabmark/run/run_main.cpp \
    c/fabmark/run/scenario.cpp \
    c/fabmark/run/scenario.hpp \
    c/fabmark/run/scenario_draft.hpp \
    c/fabmark/run/session.cpp \
    c/fabmark/run/session.hpp \
    c/fabmark/run/wish.hpp

pkglibexec_PROGRAMS += fabmark-job
fabmark_job_SOURCES = c/fabmark/job/mpi_main.cpp
fabmark_job_LDADD = libjob.a libcommand.a $(MPI_LIBS)

if NCCL
pkglibexec_PROGRAMS += fabmark-job-nccl
fabmark_job_nccl_SOURCES = c/fabmark/job/xccl_main.cpp
fabmark_job_nccl_LDADD = libjob.a libcommand.a libmpi_programs.a $(XCCL_LIBS)
endif

EXTRA_DIST += examples
