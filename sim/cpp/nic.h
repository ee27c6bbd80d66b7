// What Rust sees of a Verilated mrc_nic of any size: its ports, its clock and its waveform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "lz4.h"

namespace mrc {

class Nic {
 public:
  virtual ~Nic() = default;

  // Raises the clock on the present inputs, with $time at `cycle`. Returns whether take_printed()
  // has anything, and throws if an assertion fails.
  virtual bool cycle(std::uint64_t cycle) = 0;

  // What $display and its like have printed on this thread since the last call.
  virtual std::unique_ptr<std::string> take_printed() = 0;

  // Limits the waveform to this instance, and to others that are added before it is opened.
  void add_wave_scope(const std::string& scope) { wave_scopes_.push_back(scope); }
  virtual void open_waves(const std::string&) { throw std::runtime_error("built without waves"); }
  // Writes both halves of a cycle to the open waveform. Call it before cycle().
  virtual void dump(std::uint64_t) {}
  virtual void close_waves() {}

  std::size_t count_ports() const { return ports_.size(); }
  const std::string& port_name(std::size_t port) const { return ports_[port].name; }
  std::uint32_t port_bits(std::size_t port) const { return ports_[port].bits; }
  std::size_t port_bytes(std::size_t port) const { return ports_[port].bytes; }
  std::uint8_t* port_address(std::size_t port) const { return ports_[port].address; }

  template <typename Value>
  void add_port(const char* name, Value* value, std::uint32_t bits) {
    add_port(name, value, sizeof(Value), bits);
  }

 protected:
  const std::vector<std::string>& wave_scopes() const { return wave_scopes_; }

 private:
  struct Port {
    std::string name;
    std::uint8_t* address;
    std::size_t bytes;
    std::uint32_t bits;
  };

  void add_port(const char* name, void* address, std::size_t bytes, std::uint32_t bits) {
    ports_.push_back({name, static_cast<std::uint8_t*>(address), bytes, bits});
  }

  std::vector<Port> ports_;
  std::vector<std::string> wave_scopes_;
};

// What a new NIC is given.
struct Start {
  // Decides its random state, and must be above 0.
  int seed;
  Lz4 lz4;
};

}  // namespace mrc

// Begins a function that makes a NIC of one build, with reset asserted. The caller owns the NIC.
#define MRC_MAKER(name) \
  extern "C" __attribute__((visibility("default"))) mrc::Nic* name(const mrc::Start& start)
