#include <random>

#include "tests/support/errors.hpp"
#include "util/limits.hpp"
#include "util/options/osu_options.hpp"
#include "util/options/text_file.hpp"

namespace fabmark::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Syntax every_option{~(takes::threads | takes::forks | takes::unused_t), BufferRule::touched_pair};

Options parse(const std::string& line) { return parse_osu_options(every_option, words_of(line)); }

TEST(CommandLine, ReadsEverySpelling) {
    for (const char* line : {"-m 8", "-m8", "--message-size 8", "--message-size=8", "--mess 8", "-m :8", "H H -m 8"}) {
        EXPECT_EQ(parse(line).max_bytes, 8U) << line;
    }
    EXPECT_EQ(parse("-m 1K:1M").min_bytes, 1024U);
    EXPECT_EQ(parse("-m 0:8").min_bytes, 0U);
    EXPECT_EQ(parse("-m 16:").max_bytes, 4U << 20);
    EXPECT_EQ(parse("-i 1e6").iterations, 1000000U);
    EXPECT_THAT(parse("-z").percentiles, ElementsAre(50, 90, 99));
    EXPECT_THAT(parse("-z 50,99.9 -f").percentiles, ElementsAre(50, 99.9));
    EXPECT_THAT(parse("-fz99,1").percentiles, ElementsAre(99, 1));
    EXPECT_THAT(parse("-T MPI_DOUBLE -T all -T mpi_int").types,
                ElementsAre(DataType::float64, DataType::int8, DataType::int32, DataType::float32));
    EXPECT_FALSE(parse("--full False").full);
    EXPECT_EQ(parse("-clog:here").mismatch_folder, "here");
    EXPECT_TRUE(parse("-r rotate").rotate_root);
}

TEST(CommandLine, NamesWhatIsWrong) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"-m abc", "-m 'abc'"},
        {"-m 8:2", "above the largest"},
        {"-m 8M:", "above the largest"},
        {"-m 1:2:3", "MIN:MAX"},
        {"-x abc", "-x 'abc'"},
        {"-i 0", "from 1 to"},
        {"-i", "-i needs a value"},
        {"-T foo", "mpi_char"},
        {"-z 101", "from 0 to 100"},
        {"-D vect:0:0", "-D 'vect:0:0'"},
        {"-D vect:4", "vect:STRIDE:BLOCK"},
        {"-D vect:2:3", "overlap"},
        {"-D indx:/no/such/file", "cannot read '/no/such/file'"},
        {"-N cart:1", "cart:DIMENSIONS:RADIUS"},
        {"-k 1", "fixed:RANK"},
        {"8 -m 8:8", "unexpected word '8'"},
        {"D", "two buffer words"},
        {"--iteratons 5", "'--iteratons'; did you mean --iterations?"},
        {"--val", "ambiguous"},
        {"-Y", "no option '-Y'"},
        {"--in-place=1", "takes no value"},
        {"-c --no-check", "contradict"},
        {"--results -c", "name of a file"},
        {"--watchdog -1", "--watchdog '-1'"},
    };
    for (const auto& entry : cases) {
        EXPECT_THAT(error_of([&] { parse(entry.first); }), HasSubstr(entry.second)) << entry.first;
    }
}

TEST(CommandLine, RefusesJustPastEachLimit) {
    const std::vector<std::pair<const char*, std::uint64_t>> limited{
        {"-m", limits::message_bytes}, {"-i", limits::iterations},
        {"-x", limits::iterations},    {"-W", limits::window},
        {"-t", limits::test_calls},    {"-q", limits::partitions},
        {"-u", limits::check_repeats}, {"-a", limits::array_elements},
        {"-p", limits::ranks},         {"--watchdog", limits::watchdog_seconds}};
    for (const auto& entry : limited) {
        EXPECT_EQ(error_of([&] { parse(concat(entry.first, ' ', entry.second)); }), "");
        EXPECT_THAT(error_of([&] { parse(concat(entry.first, ' ', entry.second + 1)); }),
                    HasSubstr(concat(" to ", entry.second)));
    }
    EXPECT_THAT(error_of([] { parse("--label " + std::string(limits::label_bytes + 1, 'x')); }), HasSubstr("at most"));
    EXPECT_THAT(error_of([] { parse("-z " + join(Words(limits::percentiles + 1, "50"), ",")); }), HasSubstr("at most"));
    EXPECT_THAT(error_of([] { parse("-D indx:/dev/zero"); }), HasSubstr("longer than the limit"));
}

TEST(CommandLine, AnyWordsGiveOptionsOrOneLineOfError) {
    const Words pieces = words_of(
        "-m -i -z -c -T -D -N -k -r -t -w - -- --full : , 0 1 8 1K 1e3 -1 .5 all vect: cart: fixed: log H \x1b");
    std::mt19937 random(2);
    int accepted = 0;
    for (int i = 0; i < 3000; ++i) {
        Words words(random() % 4);
        for (std::string& word : words) {
            word = pieces[random() % pieces.size()] + (random() % 3 == 0 ? pieces[random() % pieces.size()] : "");
        }
        const std::string error = error_of([&] {
            const Options options = parse_osu_options(every_option, words);
            EXPECT_LE(options.min_bytes, options.max_bytes);
            ++accepted;
        });
        EXPECT_EQ(error, printable(error));
    }
    EXPECT_GT(accepted, 500);
}

Options placed(const std::string& words, BufferRule rule, const char* accelerator = "",
               const char* back_ends = "cuda openacc", bool host_only = false) {
    Options options{.accelerator = accelerator};
    const Words names = words_of(back_ends);
    std::vector<BackEnd> built;
    for (const std::string& name : names) {
        built.push_back({name, name != "openacc"});
    }
    place_buffers(words_of(words), rule, built, host_only, options);
    return options;
}

TEST(BufferWords, PlaceEachSide) {
    using enum Place;
    using enum BufferRule;
    EXPECT_THAT(placed("D H", touched_pair).places, ElementsAre(device, host));
    EXPECT_THAT(placed("MD M", touched_pair).places, ElementsAre(managed_on_device, managed_on_host));
    EXPECT_TRUE(placed("MH H", touched_pair).fresh_buffers);
    EXPECT_THAT(placed("M D", plain_pair).places, ElementsAre(managed, device));
    EXPECT_THAT(placed("", touched_pair, "cuda").places, ElementsAre(host, host));
    EXPECT_EQ(placed("", touched_pair, "cuda").notes.size(), 1U);
    EXPECT_THAT(placed("", all_alike, "cuda").places, ElementsAre(device, device));
    EXPECT_THAT(placed("D D", all_alike).places, ElementsAre(device, device));
    EXPECT_THAT(placed("D D", all_alike, "managed").places, ElementsAre(managed, managed));
    EXPECT_THAT(placed("D D", touched_pair, "cuda", "", true).places, ElementsAre(host, host));
    EXPECT_THAT(error_of([] { placed("D H", all_alike); }), HasSubstr("one kind of buffer"));
    EXPECT_THAT(error_of([] { placed("H H", device_only); }), HasSubstr("one kind of buffer"));
    EXPECT_THAT(error_of([] { placed("D D", touched_pair, "", ""); }), HasSubstr("--enable-cuda"));
    EXPECT_THAT(error_of([] { placed("D D", touched_pair, "rocm"); }),
                HasSubstr("--enable-rocm, or use -d cuda or -d openacc"));
    EXPECT_EQ(placed("D D", touched_pair).back_end, "cuda");
    EXPECT_EQ(placed("D D", touched_pair, "", "sycl").accelerator, "sycl");
    EXPECT_EQ(placed("", all_alike, "managed", "rocm").back_end, "rocm");
    EXPECT_EQ(placed("", all_alike, "openacc").back_end, "openacc");
    EXPECT_THAT(error_of([] { placed("H MD", touched_pair, "openacc"); }), HasSubstr("no managed memory"));
    EXPECT_THAT(error_of([] { placed("", device_only, "openacc"); }), HasSubstr("always uses cuda"));
}

TEST(PairFiles, ReadTheSameHoweverTheyWereSaved) {
    std::mt19937 random(3);
    const auto pick = [&](const Words& choices) { return choices[random() % choices.size()]; };
    for (int i = 0; i < 500; ++i) {
        PairFile clean;
        std::string text;
        const std::string line_end = pick({"\n", "\r\n", "\r"});
        for (auto lines = 1 + random() % 5; lines > 0; --lines) {
            clean.pairs.push_back({random() % 1000, random() % 1000, 0});
            text += concat(pick({"", " ", line_end, "# a, b" + line_end}), clean.pairs.back().first,
                           pick({",", ", ", "\t", " ", ";"}), clean.pairs.back().second,
                           pick({"", " ", " # why", ",", ".0", ".000000e+00"}),
                           lines > 1 ? line_end : pick({"", line_end}));
        }
        const std::string saved = pick({text, "\xef\xbb\xbf" + text, as_utf16(text, false), as_utf16(text, true)});
        EXPECT_EQ(parse_pairs(normalize_text(saved, "f"), "f").digest(), clean.digest()) << text;
    }
}

TEST(PairFiles, NameTheLineThatIsWrong) {
    for (const std::string line :
         {"1", "1,2,3", "-1,2", "1.5,2", "a,b", "1,2147483648", "1,2x", "1.000,2", "nan,2", "#REF!,2"}) {
        EXPECT_THAT(error_of([&] { parse_pairs("0,1\n\n" + line, "f"); }), HasSubstr("'f', line 3: ")) << line;
    }
    EXPECT_THAT(error_of([] { parse_pairs("# nothing\n", "f"); }), HasSubstr("no line"));
    TempFolder folder;
    EXPECT_EQ(parse_shape("indx:" + folder.write("f", "20,3\n2,10\n")).extent(1024), 23U);
    EXPECT_EQ(parse_shape("vect:7:3").extent(120), 16U * 7 + 3);
    EXPECT_EQ(parse_shape("vect:4096:4000").extent(8000), 4000U);
    EXPECT_THAT(error_of([&] { parse_shape("indx:" + folder.write("f", "0,4\n2,4\n")); }),
                HasSubstr("line 2: this block overlaps"));
    EXPECT_THAT(error_of([&] { parse_shape("indx:" + folder.write("f", "0,4\n60,5\n")).require_fit(64); }),
                HasSubstr("line 2: this block ends"));
    EXPECT_THAT(error_of([&] { read_pair_file(folder.path()); }), HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace fabmark::testing
