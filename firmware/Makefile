# Builds the bare-metal images and runs them under QEMU. `make firmware`, one folder up, calls this.
# OUT/CORE/IMAGE.txt is what IMAGE printed on CORE: m4f, m3 (no FPU) or host (a desktop program).
POISE ?= ../build/poise
OUT ?= ../build-firmware
# The folder of the export that the image `exported` runs, and its name if the folder has several.
EXPORT ?= $(OUT)/export
NAME = $(shell cd '$(EXPORT)' 2>/dev/null && ls | sed -n 's/_check\.c$$//p')
OPTIMISE ?= -O2
TIMEOUT_S ?= 300

RUNS = m4f/learn m4f/adapt m4f/sketch m4f/run_export m4f/exported m3/exported m4f/table m3/table m3/power

BARE = -mthumb -nostdlib -T board/mps2.ld board/mps2.cpp
FLAGS_m4f = -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
FLAGS_m3 = -mcpu=cortex-m3
BOARD_m4f = mps2-an386
BOARD_m3 = mps2-an385

core = $(notdir $(@D))
on_host = $(filter host,$(core))
tools = $(if $(on_host),,arm-none-eabi-)
COMMON = $(FLAGS_$(core)) -ffunction-sections -fdata-sections -Wall -Wextra $(IMAGE_FLAGS) $(EXTRA_FLAGS)
# With contraction off, floats have the same bits as on a desktop.
CXXFLAGS = -std=c++20 -O2 -Werror -Wno-psabi -Wno-missing-field-initializers -ffp-contract=off \
  -fno-exceptions -fno-rtti -fno-math-errno -I. -Iarduino -I../include -Wa,-I$(OUT)
QEMU = timeout --verbose --foreground $(TIMEOUT_S) qemu-system-arm -M $(BOARD_$(core)) \
  -display none -monitor none -serial none -nic none -icount shift=7 \
  -chardev stdio,id=out -semihosting-config enable=on,chardev=out -kernel
SOURCES = Makefile $(shell find . ../include -name '*.hpp' -o -name '*.h' -o -name '*.ino' -o -name rig.toml) \
  $(wildcard board/*)

.PHONY: all check always
.SECONDEXPANSION:
.SECONDARY:
.DELETE_ON_ERROR:

all: $(RUNS:%=$(OUT)/%.txt) $(OUT)/Poise.zip
	@for run in $(RUNS); do echo "$$run:" $$(grep -v _bits $(OUT)/$$run.txt); done

# Plays EXPORT, or else an export of POLICY made with EXPORT_FLAGS, on its own rig.
CORE = m4f
STARTS = 5
CHECKED = $(if $(POLICY),$(OUT)/check/export,$(EXPORT))
check:
	$(if $(filter 1,$(words $(if $(POLICY),policy) $(filter-out file,$(firstword $(origin EXPORT))))),,\
	  $(error Give either POLICY, a run or a policy file, or EXPORT, a folder that poise export wrote))
	$(if $(filter m4f m3 host,$(CORE)),,$(error CORE must be m4f, m3 or host))
ifdef POLICY
	@rm -rf $(CHECKED)
	@$(POISE) export '$(POLICY)' --out $(CHECKED) $(EXPORT_FLAGS)
endif
	@$(MAKE) OUT=$(OUT)/check EXPORT='$(CHECKED)' $(OUT)/check/$(CORE)/exported.txt \
	  EXTRA_FLAGS='-DSTARTS=$(STARTS) -Wl,--defsym=stack_size=0x1e000 $(EXTRA_FLAGS)'
	@echo "$(CORE)/exported passed:" && grep -v _bytes $(OUT)/check/$(CORE)/exported.txt

$(OUT)/%.txt: $(OUT)/%.elf
	@rm -f $@
	@$(if $(on_host),,$(QEMU)) $< </dev/null >$@.log 2>$@.errors || \
	  { echo "$* failed:"; cat $@.log $@.errors; exit 1; }
	@mv $@.log $@

# Dates cannot tell that a flag has changed, or that EXPORT now names an older folder. This file is
# rewritten when either has happened.
$(OUT)/%.inputs: always
	$(if $(filter-out 1,$(words $(if $(export_folder),$(export_name),none))),\
	  $(error $(export_folder) must hold one C export, or NAME must choose one; it has: $(or $(export_name),none)))
	@mkdir -p $(@D)
	@echo $(COMMON) $(OPTIMISE) >$@.new
	@$(if $(export_folder),cksum $(foreach end,.h .c _check.c,'$(export_folder)/$(export_name)$(end)') >>$@.new)
	@cmp -s $@.new $@ && rm $@.new || { rm -f $(@:.inputs=.txt) && mv $@.new $@; }

# With no system calls and no C++ library to link, a use of the heap cannot resolve.
$(OUT)/%.elf: $$(notdir $$*).cpp $(OUT)/%.inputs $(SOURCES)
	@$(foreach end,$(export_ends),\
	  $(tools)gcc $(COMMON) $(OPTIMISE) -c '$(export_folder)/$(export_name)$(end:.o=.c)' -o $@$(end) &&) \
	  $(tools)g++ $(COMMON) $(CXXFLAGS) $(if $(on_host),board/host.cpp,$(BARE)) $< \
	  $(addprefix $@,$(export_ends)) -Wl,--gc-sections -lm -lc -lgcc -o $@

# The two images that link an export. It may take all of QEMU's flash.
each_core = $(foreach core,m4f m3 host,$(addprefix $(OUT)/$(core)/,$(1)))
export_ends = $(if $(export_folder),.o _check.o)
IMAGE_FLAGS = $(if $(export_folder),-iquote '$(export_folder)' -Wl$(comma)--defsym=flash_size=0x400000 \
  '-DHEADER="$(export_folder)/$(export_name).h"' '-DNAMED(word)=$(export_name)_$(paste)word' \
  '-DMACRO(word)=$(shell echo $(export_name) | tr a-z A-Z)_$(paste)word')
comma = ,
paste = \#\#

$(call each_core,exported.elf exported.inputs): private export_folder = $(EXPORT)
$(call each_core,exported.elf exported.inputs): private export_name = $(NAME)
ifeq ($(origin EXPORT),file)
$(call each_core,exported.inputs): $(OUT)/export/policy.c
endif
$(call each_core,run_export.elf run_export.inputs): private export_folder = $(OUT)/pole
$(call each_core,run_export.elf run_export.inputs): private export_name = pole
$(call each_core,run_export.inputs): $(OUT)/pole/pole.c

$(call each_core,adapt.elf): $(OUT)/desktop/policy.safetensors

$(OUT)/desktop/policy.safetensors: dqn.toml $(POISE)
	@rm -rf $(@D)
	$(POISE) train --config dqn.toml --seed 1 --out $(@D)

$(OUT)/export/policy.c: $(OUT)/desktop/policy.safetensors
	$(POISE) export $< --flash 1KB --out $(OUT)/export

$(OUT)/pole/pole.c: arduino/examples/RunExport/rig.toml $(POISE)
	@rm -rf $(@D)
	$(POISE) train --config $< --out $(@D)/run
	$(POISE) export $(@D)/run --precision int8 --name pole --out $(@D)

# The Arduino IDE compiles all of a library's src/, so it gets the core alone, in its own layout.
$(OUT)/Poise.zip: arduino/library.properties $(SOURCES)
	@rm -rf $(OUT)/Poise && mkdir -p $(OUT)/Poise/src
	@cp -r arduino/library.properties arduino/examples ../LICENSE $(OUT)/Poise
	@cp -r arduino/*.h ../include/poise $(OUT)/Poise/src
	@cd $(OUT) && cmake -E tar cf Poise.zip --format=zip Poise
