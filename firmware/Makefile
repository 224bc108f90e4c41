# Builds the bare-metal images and runs them under QEMU. `make firmware`, one folder up, calls this.
# OUT/CORE/IMAGE.txt is what IMAGE printed on CORE: m4f, m3 (no FPU) or host (a desktop program).
POISE ?= ../build/poise
OUT ?= ../build-firmware
# The folder with the policy.c that the image `exported` runs.
EXPORT ?= $(OUT)/export
OPTIMISE ?= -O2

RUNS = m4f/learn m4f/adapt m4f/sketch m4f/exported m3/exported m4f/table m3/table m3/power

BARE = -mthumb -nostdlib -T board/mps2.ld board/mps2.cpp
FLAGS_m4f = -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
FLAGS_m3 = -mcpu=cortex-m3
BOARD_m4f = mps2-an386
BOARD_m3 = mps2-an385

core = $(notdir $(@D))
on_host = $(filter host,$(core))
tools = $(if $(on_host),,arm-none-eabi-)
COMMON = $(FLAGS_$(core)) -ffunction-sections -fdata-sections -Wall -Wextra -I$(EXPORT) $(EXTRA_FLAGS)
# With contraction off, floats have the same bits as on a desktop.
CXXFLAGS = -std=c++20 -O2 -Werror -Wno-psabi -Wno-missing-field-initializers -ffp-contract=off \
  -fno-exceptions -fno-rtti -fno-math-errno -I. -Iarduino -I../include -Wa,-I$(OUT)
QEMU = timeout 300 qemu-system-arm -M $(BOARD_$(core)) -display none -monitor none -serial none \
  -nic none -icount shift=7 -chardev stdio,id=out -semihosting-config enable=on,chardev=out -kernel
SOURCES = Makefile $(shell find . ../include -name '*.hpp' -o -name '*.h' -o -name '*.ino') $(wildcard board/*)

.SECONDEXPANSION:
.SECONDARY:
.DELETE_ON_ERROR:

all: $(RUNS:%=$(OUT)/%.txt) $(OUT)/Poise.zip
	@for run in $(RUNS); do echo "$$run:" $$(grep -v _bits $(OUT)/$$run.txt); done

$(OUT)/%.txt: $(OUT)/%.elf
	@$(if $(on_host),,$(QEMU)) $< </dev/null >$@ 2>$@.log || { echo "$* failed:"; cat $@ $@.log; exit 1; }

# With no system calls and no C++ library to link, a use of the heap cannot resolve.
$(OUT)/%.elf: $$(notdir $$*).cpp $(SOURCES)
	@mkdir -p $(@D)
	@$(tools)g++ $(COMMON) $(CXXFLAGS) $(if $(on_host),board/host.cpp,$(BARE)) $< $(filter %.o,$^) \
	  -Wl,--gc-sections -lm -lc -lgcc -o $@

$(OUT)/%.o: $(EXPORT)/$$(notdir $$*).c
	@mkdir -p $(@D)
	@$(tools)gcc $(COMMON) $(OPTIMISE) -c $< -o $@

$(foreach core,m4f m3 host,$(OUT)/$(core)/exported.elf): $$(@D)/policy.o $$(@D)/policy_check.o
$(foreach core,m4f m3 host,$(OUT)/$(core)/adapt.elf): $(OUT)/desktop/policy.safetensors

$(OUT)/desktop/policy.safetensors: dqn.toml $(POISE)
	@rm -rf $(@D)
	$(POISE) train --config dqn.toml --seed 1 --out $(@D)

$(OUT)/export/policy.c $(OUT)/export/policy_check.c &: $(OUT)/desktop/policy.safetensors
	$(POISE) export $< --flash 1KB --out $(OUT)/export

# The Arduino IDE compiles all of a library's src/, so it gets the core alone, in its own layout.
$(OUT)/Poise.zip: arduino/library.properties $(SOURCES)
	@rm -rf $(OUT)/Poise && mkdir -p $(OUT)/Poise/src
	@cp -r arduino/library.properties arduino/examples ../LICENSE $(OUT)/Poise
	@cp -r arduino/*.h ../include/poise $(OUT)/Poise/src
	@cd $(OUT) && cmake -E tar cf Poise.zip --format=zip Poise
