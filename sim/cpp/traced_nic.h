// A NIC that can write its signals as FST, together with the inputs of a second Verilated class.
// That class has no logic: it is the one way, common to all Verilators, to add signals to a file.
#pragma once

#include <type_traits>

#include "verilated_fst_c.h"
#include "verilated_nic.h"

namespace mrc {

// In later Verilators, a call of trace() on one model adds all the models of its context.
template <typename Context, typename = void>
constexpr bool kTracesAllModels = false;
template <typename Context>
constexpr bool kTracesAllModels<Context, std::void_t<decltype(&Context::trace)>> = true;

template <typename Top, typename Pins>
class TracedNic final : public VerilatedNic<Top> {
 public:
  explicit TracedNic(const Start& start)
      : VerilatedNic<Top>(start), pins_(&this->context(), "pins") {
    if (!lz4.compress) lz4 = start.lz4;
  }

  ~TracedNic() override { close_waves(); }

  Pins& pins() { return pins_; }

  void open_waves(const std::string& path) override {
    this->enter();
    this->context().traceEverOn(true);
    fst_ = std::make_unique<VerilatedFstC>();
    this->top().trace(fst_.get(), kAllLevels);
    if (!kTracesAllModels<VerilatedContext>) pins_.trace(fst_.get(), kAllLevels);
    for (const auto& scope : this->wave_scopes()) fst_->dumpvars(kAllLevels, scope);
    fst_->set_time_resolution("100ps");
    fst_->open(path.c_str());
  }

  // The clock is still high from the last edge, so a cycle's inputs and state change together.
  void dump(std::uint64_t cycle) override {
    this->enter();
    this->context().time(cycle);
    pins_.eval();
    this->top().eval();
    fst_->dump(cycle * kTicksPerCycle);
    this->top().clk_i = 0;
    this->top().eval();
    fst_->dump(cycle * kTicksPerCycle + kTicksPerCycle / 2);
  }

  void close_waves() override {
    this->enter();
    if (fst_) fst_->close();
    fst_.reset();
  }

 private:
  static constexpr int kAllLevels = 99;
  // A cycle is drawn as 1 ns, so that a viewer's time is the cycle's number.
  static constexpr std::uint64_t kTicksPerCycle = 10;

  Pins pins_;
  std::unique_ptr<VerilatedFstC> fst_;
};

}  // namespace mrc
