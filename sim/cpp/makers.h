// The way to a new NIC, from a build that is in this program or in a shared library.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "nic.h"

namespace mrc {

using Maker = Nic* (*)(const Start&);

// The makers in this program, by name; build.rs writes them.
extern const std::map<std::string, Maker> built_in;

// A NIC in a random state, from the maker of this name. An empty `library` means this program.
std::unique_ptr<Nic> make_nic(const std::string& library, const std::string& maker, int seed);

}  // namespace mrc
