#include "util/result/perf_row.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iomanip>

#include "util/stats/stats.hpp"
#include "util/text.hpp"

namespace fabmark::perf {

std::string Device::bus_id() const { return lower(pci_address.substr(0, pci_address.find('.'))); }

IterationStats::IterationStats(const std::vector<double>& samples_s, std::uint64_t skipped) {
    std::vector<double> us(samples_s.begin() + static_cast<std::ptrdiff_t>(skipped), samples_s.end());
    std::transform(us.begin(), us.end(), us.begin(), [](double seconds) { return seconds * 1e6; });
    std::sort(us.begin(), us.end());
    const auto count = static_cast<double>(us.size());
    min = us.front();
    max = us.back();
    // nccl-tests takes the upper median, and the deviation of a whole population.
    p50 = us[us.size() / 2];
    deviation = stats::standard_deviation(us) * std::sqrt((count - 1) / count);
    mean = stats::mean(us);
    p95 = stats::percentile(us, 95);
    p99 = stats::percentile(us, 99);
}

std::string local_time() {
    const std::time_t seconds = std::time(nullptr);
    std::tm parts{};
    return concat(std::put_time(localtime_r(&seconds, &parts), "%F %T"));
}

}  // namespace fabmark::perf
