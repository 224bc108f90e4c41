# The Verilog, its iCE40 figures and the benches. The top folder's `make rtl` runs all of it.
OUT ?= ../build/rtl
GHDL ?= ghdl-llvm
# Such as -greset_enable=true -greset_tick=5859, for the Verilog.
GENERICS ?=

POLICIES = learn sarsa
SOURCES = $(shell cat sources.txt)
TESTS = ../tests/rtl
WARNINGS = -Wunused -Wbinding -Wlibrary -Wspecs -Wbody -Wothers -Wpure -Wparenthesis -Whide -Werror

# GHDL 2.0 writes some constants of over 32 bits in quotes, which Verilog would read as ASCII.
# It also drops attributes, so the synchroniser's goes back on the registers behind its two signals.
define write_verilog
$(GHDL) --synth --std=08 --out=verilog -gpolicy=$* $(1) > $@ 2> $@.log || { cat $@.log; false; }
@perl -i -pe 's/"([01XZ]+)"/length($$1) . "\x27b$$1"/ge' $@
@perl -0777 -i -pe 'for $$r (/assign (?:sampled|busy) = (\w+_q);/g) { s/reg $$r;/(* async_reg = "true" *) $$&/ }' $@
endef

.PHONY: all lint verilog FORCE
.DELETE_ON_ERROR:
# Named, since a bare .SECONDARY would make FORCE one too, and make would pass over it.
.SECONDARY: $(foreach file,poise_power_%.v pins_%.v netlist_%.json,$(POLICIES:%=$(OUT)/$(file)))

all: lint $(POLICIES:%=$(OUT)/ice40_%.json) $(POLICIES:%=$(OUT)/verilated_%/bench)

lint:
	$(GHDL) -s --std=08 $(WARNINGS) $(SOURCES) ice40/poise_pins.vhd

verilog: $(POLICIES:%=$(OUT)/poise_power_%.v)

# The Verilog is made again when the generics change.
$(OUT)/generics: FORCE
	@mkdir -p $(OUT)
	@echo '$(GENERICS)' | cmp -s - $@ || echo '$(GENERICS)' > $@
FORCE:

$(OUT)/poise_power_%.v: $(SOURCES) Makefile $(OUT)/generics
	$(call write_verilog,$(GENERICS) $(SOURCES) -e poise_power)

$(OUT)/pins_%.v: $(SOURCES) ice40/poise_pins.vhd Makefile | $(OUT)/generics
	$(call write_verilog,$(filter %.vhd,$^) -e poise_pins)

# No read of a RAM relies on a write in the same clock, so Yosys need add no logic for that.
$(OUT)/netlist_%.json: $(OUT)/pins_%.v
	yosys -q -l $@.log -p 'read_verilog $<; synth_ice40 -no-rw-check -top poise_pins -json $@'

$(OUT)/ice40_%.json: $(OUT)/netlist_%.json
	nextpnr-ice40 -q -l $@.log --up5k --package sg48 --freq 24 --seed 1 --json $< --report $@

$(OUT)/verilated_%/bench: $(OUT)/poise_power_%.v $(TESTS)/verilog_bench.cpp
	+verilator --cc --exe --build -O3 -Wno-lint -Wno-style -Wno-INITIALDLY -Wno-COMBDLY \
	  -Wno-UNOPTFLAT --top-module poise_power --Mdir $(@D) -o bench $(abspath $^) > $(@D).log
