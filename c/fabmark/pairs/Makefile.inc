# `fabmark pairs`. Its schedule and diagnosis need no MPI.
libcommand_a_SOURCES += \
    c/fabmark/pairs/baseline.cpp \
    c/fabmark/pairs/baseline.hpp \
    c/fabmark/pairs/blame.cpp \
    c/fabmark/pairs/blame.hpp \
    c/fabmark/pairs/coverage.hpp \
    c/fabmark/pairs/diagnosis.cpp \
    c/fabmark/pairs/diagnosis.hpp \
    c/fabmark/pairs/heat_map.cpp \
    c/fabmark/pairs/heat_map.hpp \
    c/fabmark/pairs/inquest.cpp \
    c/fabmark/pairs/inquest.hpp \
    c/fabmark/pairs/investigation.cpp \
    c/fabmark/pairs/investigation.hpp \
    c/fabmark/pairs/model.cpp \
    c/fabmark/pairs/model.hpp \
    c/fabmark/pairs/records.cpp \
    c/fabmark/pairs/records.hpp \
    c/fabmark/pairs/schedule.cpp \
    c/fabmark/pairs/schedule.hpp \
    c/fabmark/pairs/topic.cpp \
    c/fabmark/pairs/topic.hpp

libjob_a_SOURCES += \
    c/fabmark/pairs/cases.hpp \
    c/fabmark/pairs/meeting.cpp \
    c/fabmark/pairs/meeting.hpp \
    c/fabmark/pairs/pairs_main.cpp \
    c/fabmark/pairs/request.cpp \
    c/fabmark/pairs/request.hpp \
    c/fabmark/pairs/rounds.cpp \
    c/fabmark/pairs/rounds.hpp

EXTRA_DIST += tests/pairs

# The figure for 4,096 nodes in doc/speed.md.
bench/pairs_simulation: bench/pairs_simulation.cpp libcommand.a libutil.a
	$(AM_V_CXXLD)$(MKDIR_P) $(@D) && $(CXX) -I. $(AM_CPPFLAGS) $(AM_CXXFLAGS) $(AM_LDFLAGS) -O2 -o $@ $^
CLEANFILES += bench/pairs_simulation

if HAVE_GTEST
tests_command_tests_SOURCES += \
    tests/pairs/diagnosis_test.cpp \
    tests/pairs/running_test.cpp \
    tests/pairs/simulation.hpp
endif
