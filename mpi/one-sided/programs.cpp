#include "mpi/catalogue.hpp"
#include "mpi/one-sided/benchmark.hpp"

namespace fabmark::mpi {
namespace {

constexpr RmaOperation put = rma_operation(Effect::put, [](const Access& a) {
    MPI_Put(a.origin, a.count, a.type, a.peer, a.displacement, a.count, a.type, a.window);
});

constexpr RmaOperation get = rma_operation(Effect::get, [](const Access& a) {
    MPI_Get(a.origin, a.count, a.type, a.peer, a.displacement, a.count, a.type, a.window);
});

constexpr RmaOperation accumulate = rma_operation(Effect::add, [](const Access& a) {
    MPI_Accumulate(a.origin, a.count, a.type, a.peer, a.displacement, a.count, a.type, MPI_SUM, a.window);
});

constexpr RmaOperation get_accumulate = rma_operation(
    Effect::fetch_and_add,
    [](const Access& a) {
        MPI_Get_accumulate(a.origin, a.count, a.type, a.result, a.count, a.type, a.peer, a.displacement, a.count,
                           a.type, MPI_SUM, a.window);
    },
    Exclusive::always);

constexpr RmaOperation fetch_and_op = rma_operation(
    Effect::fetch_and_add,
    [](const Access& a) { MPI_Fetch_and_op(a.origin, a.result, a.type, a.peer, a.displacement, MPI_SUM, a.window); },
    Exclusive::with_lock_epochs);

constexpr RmaOperation compare_and_swap = rma_operation(
    Effect::compare_and_swap,
    [](const Access& a) {
        MPI_Compare_and_swap(a.origin, a.compare, a.result, a.type, a.peer, a.displacement, a.window);
    },
    Exclusive::with_lock_epochs);

Program one_sided(const char* name, const char* title, const RmaOperation& operation, RmaTest test = RmaTest::latency) {
    const auto family = test == RmaTest::latency ? latency_program : bandwidth_program;
    Program program =
        family(name, title, [&operation, test](const Job& job) { return make_rma_benchmark(job, operation, test); });
    program.syntax.groups = takes::types | takes::epochs | (test == RmaTest::latency ? 0 : takes::window);
    program.syntax.buffers = BufferRule::plain_pair;
    program.table.starts_with_empty_line = false;
    program.table.says_average = false;
    program.table.is_one_sided = true;
    program.table.is_atomic = operation.effect != Effect::put && operation.effect != Effect::get;
    return program;
}

Program of_one_element(Program program) {
    program.sweep.sizes = Sizes::one_element;
    return program;
}

}  // namespace

void add_one_sided_programs(Catalogue& catalogue) {
    Program two_way =
        one_sided("osu_put_bibw", "MPI_Put@ Bi-directional Bandwidth Test", put, RmaTest::two_way_bandwidth);
    two_way.syntax.defaults.epoch = Epoch::pscw;

    Program fetching = one_sided("osu_get_acc_latency", "MPI_Get_accumulate latency Test", get_accumulate);
    fetching.syntax.defaults.window_kind = WindowKind::create;
    fetching.syntax.defaults.epoch = Epoch::lock;
    fetching.table.names_type = false;

    catalogue.insert(
        catalogue.end(),
        {one_sided("osu_put_latency", "MPI_Put@ Latency Test", put),
         one_sided("osu_get_latency", "MPI_Get@ latency Test", get),
         one_sided("osu_acc_latency", "MPI_Accumulate@ latency Test", accumulate), fetching,
         of_one_element(one_sided("osu_fop_latency", "MPI_Fetch_and_op@ latency Test", fetch_and_op)),
         of_one_element(one_sided("osu_cas_latency", "MPI_Compare_and_swap@ latency Test", compare_and_swap)),
         one_sided("osu_put_bw", "MPI_Put@ Bandwidth Test", put, RmaTest::bandwidth),
         one_sided("osu_get_bw", "MPI_Get@ Bandwidth Test", get, RmaTest::bandwidth), two_way});
}

}  // namespace fabmark::mpi
