// One instance of a class that Verilator wrote. It touches only the top-level ports.
#pragma once

#include <memory>

#include "nic.h"
#include "verilated.h"

namespace mrc {

template <typename Top>
class VerilatedNic : public Nic {
 public:
  explicit VerilatedNic(const Start& start) {
    constexpr int kRandomize = 2;
    enter();
    context_.threads(1);
    context_.randReset(kRandomize);
    context_.randSeed(start.seed);
    top_ = std::make_unique<Top>(&context_);
    top_->clk_i = 0;
    top_->rst_ni = 0;
    top_->eval();
    has_printed();
  }

  ~VerilatedNic() override { enter(); }

  Top& top() { return *top_; }

  bool cycle(std::uint64_t cycle) final {
    enter();
    context_.time(cycle);
    top_->clk_i = 0;
    top_->eval();
    top_->clk_i = 1;
    top_->eval();
    return has_printed();
  }

  std::unique_ptr<std::string> take_printed() final {
    return std::make_unique<std::string>(mrc::take_printed());
  }

 protected:
  // Verilator finds the context through the thread, and a thread may have many instances.
  void enter() { Verilated::threadContextp(&context_); }

  VerilatedContext& context() { return context_; }

 private:
  VerilatedContext context_;
  std::unique_ptr<Top> top_;
};

}  // namespace mrc
