#pragma once

// Files of the source tree that make builds into the command, so that it needs nothing beside it.
namespace fabmark::command::embedded {

extern const char* const references_toml;
extern const char* const page_css;

}  // namespace fabmark::command::embedded
