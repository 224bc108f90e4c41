# `make` builds build/poise. Each target first installs the Debian packages that it lacks.
BUILD ?= build
JOBS ?= $(shell nproc)
VENV ?= .venv
export JOBS

BUILD_PACKAGES = g++ cmake ninja-build git
BUILD_PACKAGES += libcli11-dev libfmt-dev libhwy-dev libtomlplusplus-dev nlohmann-json3-dev zlib1g-dev
BUILD_PACKAGES += libcsv-dev libfast-float-dev
BUILD_PACKAGES += libeigen3-dev
BUILD_PACKAGES += libpcap-dev
BUILD_PACKAGES += libprotozero-dev
BUILD_PACKAGES += libjs-chart.js libcairo2-dev libcgif-dev pkg-config
TEST_PACKAGES = libgtest-dev libgmock-dev librapidcheck-dev python3-venv
PYTHON_PACKAGES = python3-dev python3-venv
# Ubuntu has Chromium only as a snap. Without it, the tests that open reports are skipped.
TEST_PACKAGES += $(if $(shell grep -sx ID=debian /etc/os-release),chromium)
ARM_PACKAGES = gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-dev
ARM64_PACKAGES = g++-aarch64-linux-gnu qemu-user
# The arm64 builds of these are unpacked into the build folder, not installed.
ARM64_LIBRARIES = $(filter lib% %-dev,$(BUILD_PACKAGES) $(TEST_PACKAGES))
LINT_PACKAGES = clang-format clang-tidy

CONFIGURE = cmake -S . -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON $(CMAKE_FLAGS)
WITH_PYTHON = -DPOISE_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
CTEST = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --test-dir
CXX_FILES = $(shell git ls-files -co --exclude-standard '*.cpp' '*.hpp' '*.c' '*.h' '*.cu')
PYTEST = $(VENV)/bin/pytest -q -n $(JOBS) --dist loadfile --timeout 600

.PHONY: bench-tools all test test-tools lint format sanitize freestanding clean

all:
	@scripts/install-packages $(BUILD_PACKAGES)
	@$(CONFIGURE) -B $(BUILD)
	@cmake --build $(BUILD) -j $(JOBS) --target poise

test: test-tools
	$(CONFIGURE) -B $(BUILD) -DPOISE_TESTS=ON $(WITH_PYTHON)
	cmake --build $(BUILD) -j $(JOBS)
	$(CTEST) $(BUILD)
	POISE=$(BUILD)/poise $(PYTEST)

# The packages, under dist/. Both take their objects from $(BUILD).
DIST ?= dist
.PHONY: build-packages wheel deb
build-packages:
	@scripts/install-packages $(BUILD_PACKAGES) $(PYTHON_PACKAGES)

# The wheel brings its libraries along, but for the two that only GIFs need. Its back end
# leaves a temporary prefix in the cache, which is therefore put back.
wheel: test-tools
	$(CONFIGURE) -B $(BUILD) $(WITH_PYTHON)
	rm -rf $(BUILD)/wheel && cp $(BUILD)/CMakeCache.txt $(BUILD)/CMakeCache.kept
	trap 'cp $(BUILD)/CMakeCache.kept $(BUILD)/CMakeCache.txt' EXIT INT; \
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(VENV)/bin/pip wheel -q --no-deps --no-build-isolation \
	  --config-settings build-dir=$(BUILD) -w $(BUILD)/wheel .
	PATH=$(abspath $(VENV))/bin:$$PATH auditwheel repair --exclude 'libcairo.so*' \
	  --exclude 'libcgif.so*' -w $(DIST) $(BUILD)/wheel/*.whl

deb: all
	@scripts/install-packages dpkg-dev file
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/deb
	mkdir -p $(DIST) && cp $(BUILD)/deb/*.deb $(DIST)

# Trains, evaluates and films a policy, in a new folder under runs/ each time.
.PHONY: demo
demo: all
	@scripts/demo $(BUILD)/poise

# The C++ tests and the program's tests again, under AddressSanitizer and UBSan.
sanitize: test-tools
	$(CONFIGURE) -B $(BUILD)-sanitize -DPOISE_TESTS=ON -DPOISE_SANITIZE=address,undefined \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-O1 -g1'
	cmake --build $(BUILD)-sanitize -j $(JOBS)
	$(CTEST) $(BUILD)-sanitize
	POISE=$(BUILD)-sanitize/poise $(PYTEST) -m 'not slow'

# Every reader that we wrote, under libFuzzer with AddressSanitizer and UBSan.
.PHONY: fuzz tsan
FUZZ_SECONDS ?= 60
FUZZ_FLAGS ?= -O1 -g1
fuzz:
	@scripts/install-packages $(BUILD_PACKAGES) clang libclang-rt-dev
	CC=clang CXX=clang++ $(CONFIGURE) -B $(BUILD)-fuzz -DPOISE_GIF=OFF \
	  -DPOISE_SANITIZE=address,undefined,fuzzer-no-link -DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_CXX_FLAGS='$(FUZZ_FLAGS)'
	cmake --build $(BUILD)-fuzz -j $(JOBS) --target poise_fuzz
	scripts/fuzz $(BUILD)-fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# Everything that runs on several threads, under ThreadSanitizer.
TSAN_FLAGS ?= -O1 -g1
tsan: test-tools
	$(CONFIGURE) -B $(BUILD)-tsan -DPOISE_TESTS=ON -DPOISE_SANITIZE=thread \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='$(TSAN_FLAGS)'
	cmake --build $(BUILD)-tsan -j $(JOBS) --target poise measure_test power_test
	$(CTEST) $(BUILD)-tsan/tests/measure
	$(CTEST) $(BUILD)-tsan/tests/power -R Threads
	POISE=$(BUILD)-tsan/poise $(VENV)/bin/pytest -q tests/cli tests/govern \
	  -k 'threads or test_govern or test_measure_command or damaged_run'

freestanding:
	@scripts/install-packages $(ARM_PACKAGES)
	@mkdir -p $(BUILD)
	scripts/check-freestanding $(BUILD)/freestanding.elf tests/freestanding/*.cpp

# Builds the microcontroller images, runs them under QEMU and compares them with the desktop.
.PHONY: firmware
firmware: all test-tools
	@scripts/install-packages $(ARM_PACKAGES) qemu-system-arm
	$(MAKE) -C firmware -j $(JOBS) POISE=$(abspath $(BUILD)/poise) OUT=$(abspath $(BUILD)-firmware)
	$(MAKE) firmware-check POLICY=$(BUILD)-firmware/pole/run CORE=m3 EXPORT_FLAGS='--precision int8 --name pole'
	POISE=$(BUILD)/poise POISE_FIRMWARE=$(BUILD)-firmware $(VENV)/bin/pytest -q tests/deploy/test_firmware.py

# Plays POLICY=RUN, once exported, or EXPORT=FOLDER under QEMU, on the rig that it was trained for.
.PHONY: firmware-check
firmware-check: all
	@scripts/install-packages $(ARM_PACKAGES) qemu-system-arm
	@$(MAKE) -sC firmware check POISE=$(abspath $(BUILD)/poise) OUT=$(abspath $(BUILD)-firmware) \
	  $(foreach path,POLICY EXPORT,$(if $($(path)),$(path)="$$(realpath -m -- '$($(path))')"))

# One static program for any 64-bit Arm Linux, at build-arm64/poise.
.PHONY: arm64 arm64-configure arm64-kernels arm64-test
arm64: arm64-configure
	cmake --build $(BUILD)-arm64 -j $(JOBS) --target poise

arm64-configure:
	@scripts/install-packages cmake ninja-build $(ARM64_PACKAGES)
	@scripts/fetch-arm64-libraries $(BUILD)-arm64/sysroot $(ARM64_LIBRARIES)
	$(CONFIGURE) -B $(BUILD)-arm64 --toolchain cmake/arm64.cmake -DPOISE_STATIC=ON -DPOISE_TESTS=ON \
	  --no-warn-unused-cli

# The part of arm64-test that is quick enough for CI: the NEON kernels against the portable ones.
arm64-kernels: arm64-configure
	cmake --build $(BUILD)-arm64 -j $(JOBS) --target kernels_test
	$(CTEST) $(BUILD)-arm64/tests/kernels

# The tests again, under QEMU. Those of the firmware then compare arm64 with the Cortex-M.
arm64-test: arm64 firmware
	cmake --build $(BUILD)-arm64 -j $(JOBS)
	$(CTEST) $(BUILD)-arm64
	POISE=scripts/emulated-poise POISE_ARM64=$(abspath $(BUILD)-arm64/poise) \
	  POISE_FIRMWARE=$(BUILD)-firmware $(PYTEST) -m 'not slow'

# The module for --backend cuda, which has never run on a GPU: see docs/gpu.md. Without a toolkit
# on the PATH, it is compiled by NVIDIA's wheels.
CUDA_ARCH ?= native
CUDA_WHEELS = $(abspath $(VENV))-cuda
NVCC ?= $(or $(shell command -v nvcc),$(CUDA_WHEELS)/nvidia/cu13/bin/nvcc)
.PHONY: cuda cuda-test
cuda: $(NVCC)
	@scripts/install-packages $(BUILD_PACKAGES)
	$(CONFIGURE) -B $(BUILD) -DPOISE_NVCC=$(NVCC) -DPOISE_CUDA_ARCH=$(CUDA_ARCH)
	cmake --build $(BUILD) -j $(JOBS) --target poise

$(CUDA_WHEELS)/nvidia/cu13/bin/nvcc:
	@scripts/install-packages python3-venv
	python3 -m venv $(CUDA_WHEELS)
	$(CUDA_WHEELS)/bin/pip install -q --target $(CUDA_WHEELS) \
	  'cuda-toolkit[nvcc,nvvm,crt,cudart,cccl]==13.0.2'

# The GPU's code on the host's threads, and on a GPU if there is one.
cuda-test: cuda test-tools
	$(CONFIGURE) -B $(BUILD) -DPOISE_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS) --target gpu_test poise_cuda_stand_in
	$(CTEST) $(BUILD)/tests/gpu
	POISE=$(BUILD)/poise $(VENV)/bin/pytest -q tests/gpu

lint: test-tools
	@scripts/install-packages $(LINT_PACKAGES)
	clang-format --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(CONFIGURE) -B $(BUILD) -DPOISE_TESTS=ON $(WITH_PYTHON)
	scripts/tidy $(BUILD)

format: test-tools
	@scripts/install-packages $(LINT_PACKAGES)
	@clang-format -i $(CXX_FILES)
	$(VENV)/bin/ruff format

test-tools:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(PYTHON_PACKAGES) iproute2
	@cmp -s requirements-dev.txt $(VENV)/installed || { python3 -m venv $(VENV) && \
	  $(VENV)/bin/pip install -q -r requirements-dev.txt && cp requirements-dev.txt $(VENV)/installed; }

# The peers that the scripts under bench/ time, in $(VENV)-bench.
bench-tools: all
	@scripts/install-packages python3-venv time
	python3 -m venv $(VENV)-bench
	$(VENV)-bench/bin/pip install -q -r bench/requirements.txt

clean:
	rm -rf $(BUILD) $(BUILD)-*

# The hardware block: lint, synthesis and co-simulation. `make verilog` only writes the Verilog.
.PHONY: rtl verilog
VHDL_FILES = $(shell git ls-files -co --exclude-standard '*.vhd')
rtl: test-tools
	@scripts/install-packages ghdl-llvm yosys nextpnr-ice40 verilator
	$(VENV)/bin/vsg --configuration rtl/vsg.yaml --output_format syntastic --filename $(VHDL_FILES)
	$(CONFIGURE) -B $(BUILD) -DPOISE_TESTS=ON
	cmake --build $(BUILD) -j $(JOBS) --target poise rtl_vectors
	$(MAKE) -C rtl -j $(JOBS) OUT=$(abspath $(BUILD))/rtl GENERICS=
	POISE_BUILD=$(BUILD) $(VENV)/bin/pytest -q -n $(JOBS) --dist worksteal tests/rtl/cosimulation.py

verilog:
	@scripts/install-packages ghdl-llvm
	@$(MAKE) -C rtl OUT=$(abspath $(BUILD))/rtl verilog
