// The one function of makers.h.
#include "makers.h"

#include <dlfcn.h>

#include <mutex>
#include <stdexcept>

extern "C" int mrc_lz4_bound(int length);
extern "C" int mrc_lz4_compress(const char* input, char* output, int length, int capacity);

namespace mrc {
namespace {

// The library stays loaded, since its NICs and its threads' state may last until the program ends.
Maker load(const std::string& library, const std::string& maker) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const symbol = handle ? dlsym(handle, maker.c_str()) : nullptr;
  if (!symbol) throw std::runtime_error(dlerror());
  return reinterpret_cast<Maker>(symbol);
}

}  // namespace

std::unique_ptr<Nic> make_nic(const std::string& library, const std::string& maker, int seed) {
  // Seeding any context restarts the random numbers of every thread. An instance draws all of its
  // own while it is made, so they depend on its seed alone if no other is made meanwhile.
  static std::mutex seeding;
  const std::lock_guard<std::mutex> lock(seeding);
  const Maker make = library.empty() ? built_in.at(maker) : load(library, maker);
  return std::unique_ptr<Nic>(make({seed, {mrc_lz4_bound, mrc_lz4_compress}}));
}

}  // namespace mrc
