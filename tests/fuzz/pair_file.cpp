// The bytes of an index or adjacency file. What is accepted must read the same when it is written out cleanly.

#include "util/options/pair_file.hpp"

#include <cstdlib>

#include "util/error.hpp"
#include "util/options/text_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace fabmark;
    PairFile file;
    try {
        file = parse_pairs(normalize_text({data, size}, "f"), "f");
    } catch (const Error&) {
        return 0;
    }
    std::string clean;
    for (const NumberPair& pair : file.pairs) {
        clean += concat(pair.first, ',', pair.second, '\n');
    }
    if (parse_pairs(clean, "f").digest() != file.digest()) {
        std::abort();
    }
    return 0;
}
