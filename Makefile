# Needs Rust, make and a C++ compiler; lint, test and the flows also need Python 3.11.
# sim/scripts/find-tool and testbench/flows/run find or install the rest.

CARGO := sim/scripts/with-verilator cargo
MRC := "$${CARGO_TARGET_DIR:-target}/release/mrc"
FLOW := testbench/flows/run
KEPT_SCENARIOS := testbench/fuzz/regressions/*.toml testbench/scenarios/directed/*.toml
RTL_LINT := --lint-only -Wall --top-module mrc_nic -F rtl/mrc_nic.f -F rtl/checks.f
REPLAY_LINT := --lint-only -Wall --timing --top-module mrc_replay -F rtl/mrc_nic.f -F testbench/sv/files.f
MONITOR_LINT := --lint-only -Wall --top-module mrc_dv_monitor -F testbench/dv/sv/files.f
EXAMPLE_LINT := --lint-only -Wall --top-module example_nic -F rtl/mrc_nic.f -F testbench/dv/examples/nic/files.f

.PHONY: help build cosim bench scaling test lint lint-rust lint-rtl synth timing breaks registers clean
.PHONY: formal four-state fuzz-parsers farm examples wheel-test install-test report-test portable
.PHONY: coverage mutate planted large long-cosim long-fuzz signoff doc docs-test fabrics flows-test lint-imports

# Only from the command line, since RTL is a common name in the environment of other projects.
ifeq ($(origin RTL),command line)
export MRC_RTL_DIR := $(value RTL)
ifneq ($(filter-out build cosim large long-fuzz,$(MAKECMDGOALS)),)
$(error RTL= is for build, cosim, large and long-fuzz; the other targets read rtl/)
endif
endif

# cargo is parallel by itself, and two targets must not both install a tool.
.NOTPARALLEL:

help:
	@echo 'make build      Build target/release/mrc, with the RTL in it'
	@echo 'make cosim      Run the RTL and the model in lockstep; ARGS="..." goes to `mrc cosim`'
	@echo '                It builds only the RTL that it runs; RTL=DIR takes your edited copy of rtl/'
	@echo 'make bench      Time the model and lockstep, beside bare Verilator and cocotb'
	@echo 'make scaling    Time two cores, large and long runs, and builds; ARGS=--help lists them'
	@echo 'make test       Lint, then run every test; the long scenarios run on the model alone'
	@echo 'make long-cosim Run the long scenarios in lockstep too'
	@echo 'make examples   Check another design from SystemVerilog and cocotb, with and without a bug'
	@echo 'make wheel-test Build the Python package, and test it in a fresh environment'
	@echo 'make portable   Build the C library and the wheel for glibc 2.28, in target/portable/'
	@echo 'make install-test  Install mrc from git and from packages, and run it elsewhere'
	@echo 'make docs-test  Run the examples of the manual, and check its links'
	@echo 'make report-test  Open the HTML reports in headless Chromium, and check them'
	@echo 'make flows-test Lint and test the Python of the project'
	@echo 'make lint       Check the layout; run rustfmt, clippy, rustdoc, Verilator and slang'
	@echo 'make doc        Document the crates, in target/doc/'
	@echo 'make synth      Report the size and logic depth of each block, with Yosys'
	@echo 'make timing     Find the clock period, area and RAM on the cell library LIBERTY=FILE'
	@echo 'make breaks     Break six RTL blocks in turn, and see lockstep name each'
	@echo 'make formal     Prove the queues, ports, reorder buffer and sprayer, with Yosys and ABC'
	@echo 'make four-state Look for an X at an output, with Icarus Verilog'
	@echo 'make fuzz-parsers  Fuzz each parser for a minute, with cargo-fuzz'
	@echo 'make farm       Run the Slurm job-array script on a one-host Slurm'
	@echo 'make large      Run the scenarios with many NICs that take minutes'
	@echo 'make fabrics    Compare the fabrics, and rewrite the table of docs/reference/fabrics.md'
	@echo 'make coverage   Measure line, branch, toggle and functional coverage'
	@echo 'make mutate     See how many of 400 random RTL mutants the tests catch'
	@echo 'make planted    See how many bugs, planted in the model, the vectors and the fuzzer find'
	@echo 'make long-fuzz  Fuzz for 300 million lockstep cycles'
	@echo 'make signoff    Run every long job, and sum them up'
	@echo 'make registers  Regenerate the register map in RTL, Rust, C, SystemRDL and the docs'
	@echo 'make clean      Remove target/ and mrc-out/; installed tools stay in .tools/'
	@echo
	@echo 'VERILATOR, YOSYS, STA, IVERILOG and CARGO_FUZZ name programs. Without them, make uses'
	@echo 'what is on PATH, or else says what it installs.'

build:
	$(CARGO) build --release

# The command alone, with the features that the whole workspace gives its dependencies. It builds
# the RTL itself, in the configuration that it runs, so an edit there costs no Rust.
cosim:
	MRC_RTL_ON_DEMAND=on $(CARGO) build --release --workspace --bin mrc
	$(MRC) cosim $(ARGS)

# cocotb 2.1 needs Verilator 5.036, and all the engines are timed on the same one.
bench:
	verilator=$$(sim/scripts/find-tool verilator 5.036) && \
	VERILATOR="$$verilator" $(CARGO) build --release && \
	bin=$$($(FLOW) install cocotb) && "$$bin/python" testbench/speed/baseline/runner.py build "$$verilator"
	$(MRC) bench $(ARGS)

test: lint build
	sim/scripts/test-find-tool
	$(CARGO) test --release --workspace --no-fail-fast
	$(MRC) cosim
	$(MRC) cosim --config fpga100
	$(MRC) cosim all untuned --engine model
	$(MRC) cosim all untuned --engine model --config fpga100
	$(MRC) cosim $(KEPT_SCENARIOS)
	$(MRC) cosim $(KEPT_SCENARIOS) --config fpga100
	$(MRC) fuzz --cycles 400k
	$(MRC) fuzz --cycles 400k --config fpga100
	testbench/sv/test $(MRC) fpga100

long-cosim: build
	$(MRC) cosim all
	$(MRC) cosim all --config fpga100

examples:
	testbench/dv/examples/run $(ARGS)

docs-test fabrics: build
	$(FLOW) $@ $(ARGS)

flows-test: build
	bin=$$($(FLOW) install test slang manual cocotb pyuvm peakrdl browser mrc-dv) && cd testbench/flows && \
	"$$bin/ruff" format --check && "$$bin/ruff" check --config pyproject.toml .. && \
	"$$bin/mypy" && "$$bin/pytest" $(ARGS)

report-test: build
	testbench/report/tests/browser/run $(MRC) $(ARGS)

wheel-test:
	testbench/dv/python/test

portable:
	testbench/dv/portable

install-test: wheel-test
	testbench/install/test

lint: lint-imports lint-rust lint-rtl doc

lint-imports:
	$(FLOW) layout
	$(FLOW) import-cycles

lint-rust:
	cargo fmt --all --check
	$(CARGO) clippy --release --workspace --all-targets -- -D warnings
	testbench/fuzz/parsers/run lint

doc:
	RUSTDOCFLAGS='-D warnings' $(CARGO) doc --release --workspace --no-deps --keep-going

# In both configurations: asic800, then fpga100.
lint-rtl:
	verilator=$$(sim/scripts/find-tool verilator) && \
	"$$verilator" $(RTL_LINT) && \
	"$$verilator" $(RTL_LINT) -GPRESET=1 && \
	"$$verilator" $(REPLAY_LINT) && \
	"$$verilator" $(EXAMPLE_LINT) && \
	"$$verilator" $(MONITOR_LINT)
	$(FLOW) elaboration
	$(FLOW) sensitivity

synth timing formal breaks coverage mutate planted scaling signoff:
	$(FLOW) $@ $(ARGS)

four-state:
	sim/four-state/run $(ARGS)

fuzz-parsers:
	testbench/fuzz/parsers/run $(ARGS)

farm: build
	testbench/fuzz/farm/test-slurm $(MRC)

registers:
	cargo run --quiet --release -p mrc-regmap

large: build
	$(MRC) cosim large

long-fuzz: build
	$(MRC) fuzz --cycles 150M --keep-going --out mrc-out/long-fuzz/asic800
	$(MRC) fuzz --cycles 150M --keep-going --out mrc-out/long-fuzz/fpga100 --config fpga100

clean:
	cargo clean
	rm -rf mrc-out
