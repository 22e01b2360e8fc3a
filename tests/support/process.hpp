#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

// Runs the built programs as a user would.
namespace fabmark::testing {

using Words = std::vector<std::string>;

// With its default algorithms, MPICH 4.0 really delivers wrong data in three persistent collectives.
inline const Words sound_algorithms{"MPIR_CVAR_IALLGATHER_INTRA_ALGORITHM=tsp_ring",
                                    "MPIR_CVAR_IGATHER_INTRA_ALGORITHM=tsp_tree",
                                    "MPIR_CVAR_ISCATTER_INTRA_ALGORITHM=tsp_tree"};

struct Outcome {
    std::string command;
    int status;
    std::string out;
    std::string err;

    // The lines of `out` that start with a number, split at spaces.
    [[nodiscard]] std::vector<Words> rows() const;

    // The first word of each row.
    [[nodiscard]] Words sizes() const;

    // The lines of `err` that start with `prefix`, which leaves out what a launcher adds.
    [[nodiscard]] Words errors(const std::string& prefix = "osu_") const;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// Splits at spaces.
Words words_of(const std::string& text);

// The build's bin/ is first in PATH. `environment` has entries NAME=VALUE. A command that hangs is ended, and fails.
Outcome run(const Words& command, const Words& environment = {});

// The same under $MPIEXEC, where `environment` reaches only the ranks.
Outcome launch(int ranks, const Words& command, const Words& environment = {});

// $MPIEXEC, split at spaces.
Words launcher();

bool launcher_is_mpich();
bool launcher_is_open_mpi_4();

std::filesystem::path build_folder();
std::filesystem::path source_folder();

// "LD_PRELOAD=..." for the library that tests/preload/NAME.cpp builds.
std::string preload(const std::string& name);

std::string read_file(const std::filesystem::path& path);

// With a byte order mark, as Windows saves it.
std::string as_utf16(const std::string& ascii, bool big_endian);

// A new folder that is removed with all in it.
class TempFolder {
  public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    [[nodiscard]] std::string path(const std::string& name = "") const { return folder_ / name; }

    // Returns the file's path.
    std::string write(const std::string& name, const std::string& bytes);

  private:
    std::filesystem::path folder_;
};

}  // namespace fabmark::testing
