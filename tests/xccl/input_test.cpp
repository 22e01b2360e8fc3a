// What the *_perf programs read, and what a size means in each.

#include <map>
#include <random>

#include "tests/support/errors.hpp"
#include "util/pattern/perf_programs.hpp"
#include "util/topology/perf_ranks.hpp"

namespace fabmark::perf {
namespace {

using fabmark::testing::error_of;
using fabmark::testing::TempFolder;
using fabmark::testing::words_of;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::SizeIs;

Options parse(const std::string& line) { return parse_options(words_of(line)); }

Variables variables(const std::map<std::string, std::string>& values) {
    return read_variables([&](const char* name) { return values.contains(name) ? values.at(name).c_str() : nullptr; },
                          true);
}

Load load(const std::string& name, int rank, int ranks, std::uint64_t bytes, const Traffic& traffic = {},
          DataType type = DataType::float32, const Options& options = {}) {
    return Workload(*find_program(name + "_perf"), options, traffic, rank, ranks).load(type, bytes, ranks - 1);
}

TEST(PerfOptions, TakeTheLinesThatDriversSend) {
    const Options o = parse(
        "--nthreads 2 --ngpus 4 --minbytes 1.5K --maxbytes 8GiB --stepbytes 1M --op all --datatype bfloat16 --root all "
        "--iters 0x20 --warmup 010 --agg_iters 1e2 --average 3 --parallel_init 0 --check 1 --blocking 0 --cudagraph 0 "
        "--stepfactor None --use_deepep_matrix False --min_busbw None");
    EXPECT_EQ(std::tuple(o.process_gpus(), o.min_bytes, o.max_bytes, o.root), std::tuple(8, 1536, 8ULL << 30, -1));
    EXPECT_EQ(std::tuple(o.iterations, o.warmup, o.aggregated, o.step_factor), std::tuple(32, 8, 100, 1));
    EXPECT_EQ(o.reductions.size(), 6U);
    EXPECT_EQ(o.average, Average::max);
    EXPECT_EQ(parse("-b 0.1k").min_bytes, 102U);
    EXPECT_EQ(parse("-c 5 --no-check").checks, 0U);
    EXPECT_FALSE(parse("-G 1 -I 1 -z 3").per_iteration);
}

TEST(PerfOptions, RefuseWhatThePeerIgnores) {
    for (const auto& [line, part] : std::map<std::string, std::string>{{"-d flaot", "-d 'flaot'"},
                                                                       {"-o add", "-o 'add'"},
                                                                       {"-b 8X", "invalid size"},
                                                                       {"-b -8", "invalid size"},
                                                                       {"-e 2T", "invalid size"},
                                                                       {"-b 64M", "above -e"},
                                                                       {"-n 0", "-n '0'"},
                                                                       {"-V 129", "-V '129'"},
                                                                       {"-J out.txt", ".json"},
                                                                       {"-D 1", "-R 2"},
                                                                       {"-K 1", "-I 1"},
                                                                       {"-I 1 -K 20", "below -n"},
                                                                       {"-b 8 -i 0", "raise -i"},
                                                                       {"-b 8 -i 1", "raise -i"},
                                                                       {"-G 1 -z 1", "drop -z"},
                                                                       {"-G 1 -y 1", "null"},
                                                                       {"-G 1 -n 1e6", "at most"},
                                                                       {"8", "unexpected word"}}) {
        EXPECT_THAT(error_of([&, words = line] { parse(words); }), HasSubstr(part)) << line;
    }
}

TEST(PerfOptions, ListTheirSizes) {
    EXPECT_THAT(parse("-b 0 -e 20 -f 2").sizes(DataType::float32), ElementsAre(0, 4, 8, 16));
    EXPECT_THAT(parse("-b 0 -e 0 -f 2").sizes(DataType::int8), ElementsAre(0));
    EXPECT_THAT(parse("-f 3 -i 1 -b 8 -e 72").sizes(DataType::int8), ElementsAre(8, 24, 72));
    EXPECT_THAT(parse("-b 8 -e 30 -i 10").sizes(DataType::int8), ElementsAre(8, 18, 28));
}

TEST(PerfOptions, AcceptOrRefuseAnyWords) {
    std::mt19937 random(4);
    const auto words = words_of("-b -e -f -i -n -m -r -G -I -K -z -d --grid 0 1 3 -1 8K 1T 0x 09 1e3 . x all None 2x2");
    int accepted = 0;
    for (int i = 0; i < 1500; ++i) {
        std::vector<std::string> line(2 * (1 + random() % 2));
        for (std::size_t at = 0; at < line.size(); ++at) {
            line[at] = words[at % 2 == 0 ? random() % 13 : random() % words.size()];
        }
        error_of([&] {
            const Options o = parse_options(line);
            const auto sizes = o.sizes(DataType::float32);
            EXPECT_EQ(sizes.front(), o.min_bytes);
            EXPECT_LE(sizes.back(), o.max_bytes) << join(line, " ");
            ++accepted;
        });
    }
    EXPECT_GT(accepted, 100);
}

TEST(PerfSplit, TakesEverySpelling) {
    for (const auto& [text, color] : std::map<std::string, unsigned>{{"AND 0x7", 5},
                                                                     {"&0b11", 1},
                                                                     {"or 2", 15},
                                                                     {"| 010", 13},
                                                                     {"Mod4", 1},
                                                                     {"%5", 3},
                                                                     {"DIV 4", 3},
                                                                     {"", 0}}) {
        EXPECT_EQ(variables({{"NCCL_TESTS_SPLIT", text}}).split.color_of(13), color) << text;
    }
    EXPECT_EQ(variables({{"NCCL_TESTS_SPLIT_MASK", "c"}}).split.color_of(13), 12U);
    EXPECT_EQ(variables({{"NCCL_TESTS_SPLIT_MASK", ""}, {"NCCL_TESTS_SPLIT", "%5"}}).split.color_of(13), 0U);
    for (const char* text : {"XOR 1", "MOD 0", "/", "7"}) {
        EXPECT_THAT(error_of([&] { variables({{"NCCL_TESTS_SPLIT", text}}); }), HasSubstr("NCCL_TESTS_SPLIT=")) << text;
    }
}

TEST(PerfSplit, NumbersEachGroupInOrder) {
    const Membership own = membership_of(4, 5, {'%', 3});
    EXPECT_EQ(std::tuple(own.color, own.leader, own.position, own.size), std::tuple(1U, 1, 1, 2));
    EXPECT_EQ(std::tuple(own.smallest_size, own.largest_size), std::tuple(1, 2));
}

TEST(PerfGpus, AreEachProcessesOwn) {
    EXPECT_THAT(choose_gpus({.local_process = 1, .wanted = 4, .visible = 8}), ElementsAre(4, 5, 6, 7));
    EXPECT_THAT(choose_gpus({.local_process = 5, .wanted = 1, .visible = 1}), ElementsAre(0));
    EXPECT_THAT(choose_gpus({.local_process = 5, .wanted = 2, .visible = 8, .first = 3}), ElementsAre(3, 4));
    EXPECT_THAT(choose_gpus({.wanted = 3, .visible = 2, .may_share = true}), ElementsAre(0, 1, 0));
    EXPECT_THAT(error_of([] { choose_gpus({.wanted = 8, .visible = 4}); }), HasSubstr("8 requested but only 4"));
}

TEST(PerfMatrix, ReadsAlikeHoweverItWasSaved) {
    TempFolder folder;
    for (const char* text : {"0 16\n32 1024\n",
                             "\xef\xbb\xbf"
                             "0,16\r\n\r\n32,1024",
                             "# bytes\n\"0\";\"16\"\n 32\t1.024e+03 \n"}) {
        const Variables read = variables({{"NCCL_TESTS_ALLTOALLV_MATRIX_FILE", folder.write("m", text)},
                                          {"NCCL_TESTS_ALLTOALLV_MATRIX_SCALE", "0.5"}});
        EXPECT_EQ(read.traffic.matrix, (Matrix{{0, 8}, {16, 512}})) << text;
    }
    EXPECT_THAT(error_of([] { parse_matrix("1 2\n\n3\n", "m"); }), HasSubstr("'m', line 3: this row has 1 number"));
    EXPECT_THAT(error_of([] { parse_matrix("1 2\n3 -4\n", "m"); }), HasSubstr("line 2"));
    EXPECT_THAT(error_of([] { parse_matrix("1,024 2,048\n3,072 4,096\n", "m"); }), HasSubstr("square"));
    EXPECT_THAT(error_of([] { parse_matrix("", "m"); }), HasSubstr("no line with numbers"));
    EXPECT_THAT(error_of([] { parse_matrix("0 65.536\n0 0", "m"); }), HasSubstr("line 1: '65.536' is not a whole"));
}

TEST(PerfMatrix, OfAnyTextIsSquareOrRefused) {
    std::mt19937 random(7);
    const std::string letters = "0011 \n\n,;#.e-\"";
    int accepted = 0;
    for (int i = 0; i < 5000; ++i) {
        std::string text(random() % 12, ' ');
        std::generate(text.begin(), text.end(), [&] { return letters[random() % letters.size()]; });
        error_of([&] {
            const Matrix matrix = parse_matrix(text, "m");
            EXPECT_THAT(matrix, Each(AllOf(SizeIs(matrix.size()), Each(Ge(0))))) << text;
            ++accepted;
        });
    }
    EXPECT_GT(accepted, 500);
}

TEST(PerfMatrix, MustFitTheJobAndTheSize) {
    const Traffic traffic{.matrix = {{0, 100, 9}, {4096, 47, 9}, {9, 9, 9}}};
    const Load part = load("alltoallv", 0, 2, 32 << 20, traffic);
    EXPECT_EQ(std::tuple(part.count, part.bytes, part.layout.send_count()), std::tuple(0, 4128, 24));
    EXPECT_THAT(error_of([&] { load("alltoallv", 0, 4, 0, traffic); }), HasSubstr("has 3 rows"));
    EXPECT_THAT(error_of([&] { load("alltoallv", 0, 2, 0, traffic, {}, parse("-b 4K -e 4K")); }), HasSubstr("4128"));
}

TEST(PerfSizes, AreThoseOfNcclTests) {
    using Expected =
        std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, double>;  // count, size, algbw bytes, factor
    for (const auto& [name, expected] : std::map<std::string, Expected>{{"all_reduce", {250, 1000, 1000, 1.5}},
                                                                        {"reduce", {250, 1000, 1000, 1}},
                                                                        {"broadcast", {250, 1000, 1000, 1}},
                                                                        {"sendrecv", {250, 1000, 1000, 1}},
                                                                        {"bisection", {250, 1000, 1000, 1}},
                                                                        {"all_gather", {60, 960, 960, 0.75}},
                                                                        {"gather", {60, 960, 960, 0.75}},
                                                                        {"scatter", {60, 960, 960, 0.75}},
                                                                        {"reduce_scatter", {60, 960, 960, 0.75}},
                                                                        {"alltoall", {60, 960, 960, 0.75}},
                                                                        {"alltoallv", {60, 960, 960, 0.75}},
                                                                        {"hypercube", {60, 960, 720, 1}},
                                                                        {"neighbor_exchange", {124, 992, 992, 1}}}) {
        const Load at = load(name, 1, 4, 1003);
        EXPECT_EQ(Expected(at.count, at.bytes, at.algorithm_bytes, at.bus_factor), expected) << name;
    }
    EXPECT_EQ(load("all_gather", 0, 2, 16ULL << 30).count, 1ULL << 31);
    EXPECT_EQ(load("all_gather", 0, 4, 63).bytes, 0U);
}

TEST(PerfSizes, GoToThePartnersThatEachProgramNames) {
    const auto destinations = [](const Load& at) {
        std::vector<std::uint32_t> ids;
        for (const Block& block : at.layout.send) {
            ids.push_back(block.id);
        }
        return ids;
    };
    EXPECT_THAT(destinations(load("sendrecv", 5, 6, 64)), ElementsAre(0));
    EXPECT_THAT(destinations(load("bisection", 4, 6, 64)), ElementsAre(1));
    EXPECT_THAT(destinations(load("neighbor_exchange", 0, 12, 64, {}, {}, parse("--grid 3x4"))),
                ElementsAre(1, 3, 4, 8));
    EXPECT_THAT(error_of([] { load("bisection", 0, 3, 64); }), HasSubstr("even number"));
    EXPECT_THAT(error_of([] { load("hypercube", 0, 6, 64); }), HasSubstr("power of 2"));
    EXPECT_THAT(error_of([] { load("gather", 0, 2, 64, {}, {}, parse("-r 2")); }), HasSubstr("only ranks 0 to 1"));
    EXPECT_THAT(error_of([] { load("neighbor_exchange", 0, 5, 64, {}, {}, parse("--grid 2x2")); }), HasSubstr("2x2"));
}

TEST(PerfSizes, FitTheirBuffersAndMatchAcrossRanks) {
    std::mt19937 random(5);
    for (int i = 0; i < 600; ++i) {
        const Program& program = programs()[random() % programs().size()];
        const int drawn = 1 + static_cast<int>(random() % 9);
        const bool is_picky = program.kind == Kind::hypercube || program.kind == Kind::bisection;
        const int ranks = is_picky ? 2 << (drawn % 3) : drawn;
        const auto type = static_cast<DataType>(random() % 12);
        const std::uint64_t bytes = random() % (1U << (random() % 24));
        const Traffic traffic{.spread = static_cast<double>(random() % 5) / 4};
        std::map<std::pair<int, std::uint32_t>, std::uint64_t> sent;
        std::vector<Block> received;
        for (int rank = 0; rank < ranks; ++rank) {
            const Load at = load(program.name, rank, ranks, bytes, traffic, type);
            const Layout& l = at.layout;
            ASSERT_LE(at.bytes, bytes) << program.name;
            ASSERT_LE(std::max(l.in_place_send_offset + l.send_count(), l.in_place_recv_offset + l.recv_count()),
                      at.bytes / size_of(type))
                << program.name;
            for (const Block& block : l.send) {
                sent[{program.pattern.reduces ? all_ranks : block.source, block.id}] = block.count;
            }
            received.insert(received.end(), l.recv.begin(), l.recv.end());
        }
        for (const Block& block : received) {
            ASSERT_EQ(sent.at({block.source, block.id}), block.count) << program.name;
        }
    }
}

}  // namespace
}  // namespace fabmark::perf
