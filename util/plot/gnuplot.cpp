#include "util/plot/gnuplot.hpp"

#include "config.h"
#include "util/error.hpp"
#include "util/process.hpp"

namespace fabmark {

std::string run_gnuplot(const std::string& script) {
    Finished finished;
    try {
        finished = run_tool({GNUPLOT, "--default-settings"}, script);
    } catch (const Error& error) {
        throw Error("plots need gnuplot; install it, or name it with configure --with-gnuplot=DIR (", error.what(),
                    ')');
    }
    if (finished.status != 0) {
        throw Error("gnuplot failed: ", printable(trim(split(trim(finished.err), '\n').back())));
    }
    return std::move(finished.out);
}

}  // namespace fabmark
