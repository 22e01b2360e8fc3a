#include "xccl/perf/sweeps.hpp"

#include <unistd.h>

#include "util/measure/activity.hpp"
#include "xccl/perf/status.hpp"
#include "xccl/runtime/run_info.hpp"

namespace fabmark::perf {

bool Sweeps::run() {
    rig_.emplace(team_, request_);
    plan();
    rig_->start();
    Report report(team_, request_, describe());
    for (const Variant& variant : variants_) {
        sweep(variant, report);
    }
    activity().set_phase("ending NCCL");
    const MemoryUse memory = rig_->memory_use();
    return report.finish(memory, xccl::last_error());
}

void Sweeps::plan() {
    const Program& program = request_.program;
    team_.agree([&] {
        for (const Gpu& gpu : rig_->gpus()) {
            workloads_.emplace_back(program, options_, request_.variables.traffic, gpu.rank, rig_->group_ranks());
        }
    });
    const int compute_capability = rig_->compute_capability();
    std::vector<DataType> types;
    agree(team_, Status::unsuitable_gpus, [&] { types = runnable_types(program, options_, compute_capability); });

    // All groups make the same calls, so they take only the roots that each of them has.
    const bool has_every_root = program.pattern.rooted && options_.root == every_root;
    const int roots = has_every_root ? rig_->membership().smallest_size * options_.process_gpus() : 1;
    for (const DataType type : types) {
        for (const Reduction reduction :
             program.shows_reduction() ? options_.reductions : std::vector{Reduction::none}) {
            for (int root = 0; root < roots; ++root) {
                variants_.push_back({type, reduction,
                                     !program.pattern.rooted ? -1
                                     : has_every_root        ? root
                                                             : options_.root});
            }
        }
    }
}

Setting Sweeps::describe() {
    const std::size_t ranks = team_.hosts().size() * rig_->gpus().size();
    Opening opening{request_.words, request_.called_as, xccl::header_version, xccl::library_version(),
                    std::vector<Device>(ranks)};
    std::vector<Placement> by_rank(ranks);
    for (std::size_t position = 0; position < rig_->gpus().size(); ++position) {
        const Gpu& gpu = rig_->gpus()[position];
        const auto placements = gather_placements(team_, gpu.accelerator.get());
        const auto numbers = team_.gather(concat(rig_->membership().color, ' ', getpid(), ' ', gpu.index()));
        for (std::size_t thread = 0; thread < placements.size(); ++thread) {
            const std::size_t rank = thread * rig_->gpus().size() + position;
            const Placement& placement = by_rank[rank] = placements[thread];
            Device& device = opening.devices[rank] = {
                .host = placement.host, .pci_address = placement.gpu_pci_address, .name = placement.gpu_name};
            std::istringstream(numbers[thread]) >> device.group >> device.pid >> device.index;
        }
    }
    return {std::move(opening), xccl::describe_run(team_, options_.common, std::move(by_rank), notes()),
            rig_->group_ranks(), [this] { return log_.transports(); }};
}

std::vector<std::string> Sweeps::notes() const {
    const Membership& membership = rig_->membership();
    std::vector<std::string> notes;
    if (membership.smallest_size != membership.largest_size) {
        notes.emplace_back("The groups differ in size: the times are of all, and the sizes and factors of the first.");
    }
    if (options_.lanes() > 1) {
        notes.push_back(concat("Each GPU runs ", counted(static_cast<unsigned>(options_.communicators), "communicator"),
                               " with ", counted(static_cast<unsigned>(options_.streams), "stream"),
                               " each, at once: the figures are of them all together."));
    }
    if (!request_.program.runs_in_place()) {
        notes.emplace_back(
            "NCCL cannot exchange within one buffer, so the second set of columns sends from the receive buffer back.");
    }
    return notes;
}

std::vector<Load> Sweeps::loads(const Variant& variant, std::uint64_t bytes) const {
    std::vector<Load> all;
    for (const Workload& workload : workloads_) {
        all.push_back(workload.load(variant.type, bytes, variant.root));
    }
    return all;
}

// A GPU that moves only zeros draws less power, and may run faster than on real data.
void Sweeps::fill_buffers(const Variant& variant) const {
    for (const Lane& lane : rig_->lanes()) {
        const Content content{variant.type, Reduction::sum, rig_->group_ranks(), lane.gpu.rank};
        for (const xccl::DeviceBuffer* buffer : {&lane.send, &lane.recv}) {
            buffer->start().memory->write({buffer->start().data, buffer->bytes()}, content);
            buffer->start().memory->finish_writes();
        }
    }
}

void Sweeps::sweep(const Variant& variant, Report& report) {
    fill_buffers(variant);
    // NCCL connects for each algorithm on its first use, and the size chooses the algorithm.
    Options doubling = options_;
    doubling.step_factor = 2;
    for (const std::uint64_t bytes : doubling.sizes(variant.type)) {
        activity().set_phase(concat("warming up at ", counted(bytes, "byte")));
        const std::vector<Load> at_size = loads(variant, bytes);
        Operation(team_, *rig_, request_, variant, at_size, false).warm_up();
    }
    // A run with no end still ends on wrong data, or its status would never tell.
    for (std::uint64_t cycle = 0; options_.cycles == 0 ? !report.has_wrong_data() : cycle < options_.cycles; ++cycle) {
        for (const std::uint64_t bytes : options_.sizes(variant.type)) {
            measure(variant, bytes, report);
        }
    }
}

void Sweeps::measure(const Variant& variant, std::uint64_t bytes, Report& report) {
    const std::vector<Load> at_size = loads(variant, bytes);
    const Load& load = at_size[0];
    TableRow row{load.bytes, load.count, variant.type, variant.reduction, variant.root};
    std::array<Checked, 2> checked;
    for (const std::size_t in_place : {0U, 1U}) {
        const std::string what = concat(counted(load.bytes, "byte"), in_place == 1 ? " in place" : "");
        activity().set_phase("timing " + what);
        const Operation operation(team_, *rig_, request_, variant, at_size, in_place == 1);
        row.placements.at(in_place) = figures_of(team_, options_, load, operation.time());
        activity().set_phase("checking " + what);
        for (std::uint64_t i = 0; i < options_.checks; ++i) {
            operation.check(++seed_, checked.at(in_place));
        }
    }
    report.add(row, load, checked);

    if (request_.variables.traffic.prints_summary) {
        std::vector<std::string> totals;
        for (std::size_t i = 0; i < at_size.size(); ++i) {
            const Layout& layout = at_size[i].layout;
            totals.push_back(concat("rank ", rig_->gpus()[i].world_rank, " sends ",
                                    layout.send_count() * size_of(variant.type), " bytes and receives ",
                                    layout.recv_count() * size_of(variant.type)));
        }
        report.add_remarks(totals);
    }
}

}  // namespace fabmark::perf
