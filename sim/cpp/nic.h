// What Rust sees of a Verilated mrc_nic of any size: its ports, and its clock.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace mrc {

class Nic {
 public:
  virtual ~Nic() = default;

  // Raises the clock on the present inputs. Throws if an assertion fails.
  virtual void cycle() = 0;

  std::size_t count_ports() const { return ports_.size(); }
  const std::string& port_name(std::size_t port) const { return ports_[port].name; }
  std::uint32_t port_bits(std::size_t port) const { return ports_[port].bits; }
  std::size_t port_bytes(std::size_t port) const { return ports_[port].bytes; }
  std::uint8_t* port_address(std::size_t port) const { return ports_[port].address; }

  template <typename Value>
  void add_port(const char* name, Value* value, std::uint32_t bits) {
    add_port(name, value, sizeof(Value), bits);
  }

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
};

// One for each build; build.rs writes them.
using Maker = std::unique_ptr<Nic> (*)(int seed);
extern const std::vector<Maker> makers;

std::size_t count_builds();

// A NIC in a random state, with reset asserted. The seed must be above 0.
std::unique_ptr<Nic> make_nic(std::size_t build, int seed);

}  // namespace mrc
