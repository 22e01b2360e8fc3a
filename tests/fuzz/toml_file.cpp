// Any text is a TOML file, or is refused with an Error that names the file.

#include "util/options/toml_file.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        fabmark::parse_toml({data, data + size}, "input");
    } catch (const fabmark::Error& error) {
        if (!std::string_view(error.what()).starts_with("input:")) {
            std::abort();
        }
    }
    return 0;
}
