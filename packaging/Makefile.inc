EXTRA_DIST += packaging

# In the layout of the sources, so that the links between the pages hold.
dist_doc_DATA = README.md CHANGELOG.md LICENSE
pagesdir = $(docdir)/doc
pages_DATA = $(wildcard $(srcdir)/doc/*.*)
referencesdir = $(docdir)/c/fabmark/explain
references_DATA = c/fabmark/explain/references.toml
examplesdir = $(docdir)/examples
examples_DATA = $(wildcard $(srcdir)/examples/*)

AM_DISTCHECK_CONFIGURE_FLAGS = CXX='$(filter-out -std=c++20,$(CXX))' MPIEXEC='$(MPIEXEC)'

# Automake copies a folder of EXTRA_DIST with all that was built in it.
dist-hook:
	find '$(distdir)' \( -name '*.o' -o -name '*.so' -o -name .deps -o -name .dirstamp -o -name '*~' \) -prune -exec rm -rf {} +
	$(SHELL) $(srcdir)/packaging/add-header-libraries '$(distdir)/third-party' $(CXX) $(JSON_CFLAGS) $(CPPFLAGS) $(CXXFLAGS)

if HAVE_GTEST
check_PROGRAMS += tests/packaging_tests
TESTS += tests/packaging_tests
tests_packaging_tests_LDADD = libmanual.a $(TEST_LIBS)
tests_packaging_tests_SOURCES = tests/packaging/packaging_test.cpp
endif
