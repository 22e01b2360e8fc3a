EXTRA_DIST += bench
CLEANFILES += bench/bare_loop.so

bench/%.so: bench/%.cpp
	$(LINK_PRELOAD)
