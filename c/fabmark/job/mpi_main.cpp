#include "c/fabmark/job/job.hpp"

int main(int argc, char** argv) { return fabmark::command::job_main({argv + 1, argv + argc}, nullptr); }
