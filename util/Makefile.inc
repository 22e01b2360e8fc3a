noinst_LIBRARIES += libutil.a
libutil_a_SOURCES = \
    util/error.hpp \
    util/import/csv_reader.cpp \
    util/import/csv_reader.hpp \
    util/import/json_fields.cpp \
    util/import/json_fields.hpp \
    util/import/json_reader.cpp \
    util/import/json_reader.hpp \
    util/import/line_reader.hpp \
    util/import/log_line.cpp \
    util/import/log_line.hpp \
    util/import/log_reader.cpp \
    util/import/log_reader.hpp \
    util/import/nccl_log.cpp \
    util/import/nccl_log.hpp \
    util/import/nccl_row.cpp \
    util/import/nccl_row.hpp \
    util/import/osu_log.cpp \
    util/import/osu_log.hpp \
    util/import/own_records.cpp \
    util/import/own_records.hpp \
    util/import/read_results.cpp \
    util/import/read_results.hpp \
    util/import/record_reader.cpp \
    util/import/record_reader.hpp \
    util/import/run_record.cpp \
    util/import/run_record.hpp \
    util/import/stored.cpp \
    util/import/stored.hpp \
    util/limits.hpp \
    util/measure/activity.cpp \
    util/measure/activity.hpp \
    util/measure/benchmark.hpp \
    util/measure/case.hpp \
    util/measure/checking.cpp \
    util/measure/checking.hpp \
    util/measure/clock.hpp \
    util/measure/collective_case.cpp \
    util/measure/collective_case.hpp \
    util/measure/counters.cpp \
    util/measure/counters.hpp \
    util/measure/end_job.hpp \
    util/measure/fatal_signals.cpp \
    util/measure/fatal_signals.hpp \
    util/measure/folder_roll_call.cpp \
    util/measure/folder_roll_call.hpp \
    util/measure/lifeline.cpp \
    util/measure/lifeline.hpp \
    util/measure/loops.hpp \
    util/measure/overlap.cpp \
    util/measure/overlap.hpp \
    util/measure/pair_setup.cpp \
    util/measure/pair_setup.hpp \
    util/measure/perf_figures.cpp \
    util/measure/perf_figures.hpp \
    util/measure/ping_pong.hpp \
    util/measure/roll_call.cpp \
    util/measure/roll_call.hpp \
    util/measure/socket.cpp \
    util/measure/socket.hpp \
    util/measure/stall.cpp \
    util/measure/stall.hpp \
    util/measure/summary.cpp \
    util/measure/summary.hpp \
    util/measure/sweep.cpp \
    util/measure/sweep.hpp \
    util/measure/team.cpp \
    util/measure/team.hpp \
    util/measure/thread_team.cpp \
    util/measure/thread_team.hpp \
    util/measure/timing.cpp \
    util/measure/timing.hpp \
    util/measure/udp_roll_call.cpp \
    util/measure/udp_roll_call.hpp \
    util/measure/watchdog.cpp \
    util/measure/watchdog.hpp \
    util/measure/window.hpp \
    util/measure/window_plan.cpp \
    util/measure/window_plan.hpp \
    util/memory/accelerator.cpp \
    util/memory/accelerator.hpp \
    util/memory/available.cpp \
    util/memory/available.hpp \
    util/memory/budget.cpp \
    util/memory/budget.hpp \
    util/memory/device.cpp \
    util/memory/device.hpp \
    util/memory/memory.cpp \
    util/memory/memory.hpp \
    util/options/buffer_words.cpp \
    util/options/buffer_words.hpp \
    util/options/command_line.cpp \
    util/options/command_line.hpp \
    util/options/common_options.cpp \
    util/options/common_options.hpp \
    util/options/help.hpp \
    util/options/matrix_file.cpp \
    util/options/matrix_file.hpp \
    util/options/options.hpp \
    util/options/osu_options.cpp \
    util/options/osu_options.hpp \
    util/options/osu_values.cpp \
    util/options/osu_values.hpp \
    util/options/pair_file.cpp \
    util/options/pair_file.hpp \
    util/options/perf_options.cpp \
    util/options/perf_options.hpp \
    util/options/perf_variables.cpp \
    util/options/perf_variables.hpp \
    util/options/text_file.cpp \
    util/options/text_file.hpp \
    util/options/toml_file.cpp \
    util/options/toml_file.hpp \
    util/options/values.cpp \
    util/options/values.hpp \
    util/output.cpp \
    util/output.hpp \
    util/pattern/neighbors.cpp \
    util/pattern/neighbors.hpp \
    util/pattern/pairing.cpp \
    util/pattern/pairing.hpp \
    util/pattern/pattern.cpp \
    util/pattern/pattern.hpp \
    util/pattern/perf_programs.cpp \
    util/pattern/perf_programs.hpp \
    util/pattern/shape.cpp \
    util/pattern/shape.hpp \
    util/pattern/sharing.hpp \
    util/plot/gnuplot.cpp \
    util/plot/gnuplot.hpp \
    util/plot/iteration_graphs.cpp \
    util/plot/iteration_graphs.hpp \
    util/process.cpp \
    util/process.hpp \
    util/result/counter_file.cpp \
    util/result/counter_file.hpp \
    util/result/csv.cpp \
    util/result/csv.hpp \
    util/result/mismatch_log.cpp \
    util/result/mismatch_log.hpp \
    util/result/osu_table.cpp \
    util/result/osu_table.hpp \
    util/result/own_fields.hpp \
    util/result/perf_json.cpp \
    util/result/perf_json.hpp \
    util/result/perf_report.cpp \
    util/result/perf_report.hpp \
    util/result/perf_row.cpp \
    util/result/perf_row.hpp \
    util/result/perf_table.cpp \
    util/result/perf_table.hpp \
    util/result/plateau.cpp \
    util/result/plateau.hpp \
    util/result/records.cpp \
    util/result/records.hpp \
    util/result/remarks.cpp \
    util/result/remarks.hpp \
    util/result/results_file.cpp \
    util/result/results_file.hpp \
    util/result/row.hpp \
    util/result/row_sink.hpp \
    util/result/row_store.hpp \
    util/result/settings.cpp \
    util/result/settings.hpp \
    util/stats/ratio.cpp \
    util/stats/ratio.hpp \
    util/stats/stats.cpp \
    util/stats/stats.hpp \
    util/text.cpp \
    util/text.hpp \
    util/topology/core_distance.cpp \
    util/topology/core_distance.hpp \
    util/topology/hardware.cpp \
    util/topology/hardware.hpp \
    util/topology/hwloc.hpp \
    util/topology/launcher.cpp \
    util/topology/launcher.hpp \
    util/topology/nccl_log.cpp \
    util/topology/nccl_log.hpp \
    util/topology/nccl_path.cpp \
    util/topology/nccl_path.hpp \
    util/topology/perf_ranks.cpp \
    util/topology/perf_ranks.hpp \
    util/topology/placement.cpp \
    util/topology/placement.hpp \
    util/topology/rank_gpu.cpp \
    util/topology/rank_gpu.hpp \
    util/topology/survey_node.cpp \
    util/validate/content.hpp \
    util/validate/encodings.hpp \
    util/validate/generators.hpp \
    util/validate/host_content.cpp \
    util/validate/host_content.hpp \
    util/validate/payload.cpp \
    util/validate/payload.hpp \
    util/validate/pieces.hpp \
    util/validate/validator.cpp \
    util/validate/validator.hpp

# A back end's compiler flags reach only its own object, so builds that differ in back ends share the others.
UTIL_LIBS += $(PAPI_LIBS) $(SYCL_LIBS)
util/measure/counters.o: override CPPFLAGS += $(PAPI_CPPFLAGS)

CUDA_BACK_END = \
    util/memory/cuda.cpp \
    util/memory/cuda_api.hpp \
    util/memory/cuda_call.hpp \
    util/memory/cuda_kernels.cu \
    util/memory/cuda_kernels.hpp

if CUDA
libutil_a_SOURCES += $(CUDA_BACK_END)
endif

if ROCM
libutil_a_SOURCES += $(CUDA_BACK_END) util/memory/rocm.hpp
endif

if OPENACC
libutil_a_SOURCES += util/memory/openacc.cpp
UTIL_LIBS += $(OPENACCFLAGS)
util/memory/openacc.o: override CXXFLAGS += $(OPENACCFLAGS)
endif

EXTRA_DIST += util/memory/sycl.cpp
if SYCL
libutil_a_LIBADD = util/memory/sycl.o
CLEANFILES += util/memory/sycl.o util/memory/sycl-host.o util/memory/sycl-device.o util/memory/sycl.d
-include $(wildcard util/memory/sycl.d)

# The kernels are linked here, so that MPI's compiler can link the programs. Nothing refers to the object that holds
# them, so it is joined to the host's.
util/memory/sycl.o: util/memory/sycl.cpp Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    $(SYCLCXX) $(SYCLFLAGS) -std=c++20 -O2 -fPIC $(filter -W%,$(AM_CXXFLAGS)) -I$(top_srcdir) \
	        -MMD -MP -MT $@ -MF $(@:.o=.d) -c -o $(@:.o=-host.o) $< && \
	    $(SYCLCXX) $(SYCLFLAGS) -fPIC -fsycl-link -o $(@:.o=-device.o) $(@:.o=-host.o) && \
	    $(LD) -r -o $@ $(@:.o=-host.o) $(@:.o=-device.o)
endif
