-- Number formats and the schedule that the units share. The C++ core in include/poise/power
-- defines the arithmetic, and every unit matches it bit for bit.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

package poise_pkg is

  type policy_t is (learn, sarsa);

  -- Time is in ticks, 4,096 to the device's break-even.
  subtype  ticks_t is unsigned(23 downto 0);
  constant break_even : natural := 4096;

  -- With this many clocks to a tick, a decision is ready before its shortest timeout is up.
  constant least_tick : natural := 4;

  -- A policy's own timeout, up to four break-evens.
  subtype timeout_t is unsigned(14 downto 0);

  -- The BUDGET register, whose fields poise_budget names.
  subtype budget_t is unsigned(23 downto 0);

  -- An energy, as ticks at the power that sleeping saves.
  subtype cost_t is unsigned(24 downto 0);
  subtype word_t is std_ulogic_vector(31 downto 0);

  -- An idle time in half octaves: twice its logarithm to base 2, up to 31.
  subtype grade_t is natural range 0 to 31;

  -- After each idle period a single bit walks through this, and each unit acts on its own steps.
  subtype steps_t is std_ulogic_vector(0 to 11);

  -- The totals in memory. The first five are energies, and the first four the paper's policies.
  -- The adaptive one is its predictive policy, or learn itself.
  constant slot_timeout   : natural := 0;
  constant slot_greedy    : natural := 1;
  constant slot_adaptive  : natural := 2;
  constant slot_always_on : natural := 3;
  constant slot_actual    : natural := 4;
  constant slot_periods   : natural := 5;
  constant slot_sleeps    : natural := 6;

  -- The cost of slot n is ready in step cost_step + n.
  constant cost_step : natural := 3;

  subtype winner_t is unsigned(4 downto 0);

  -- For sarsa: a value with 12 bits after the point, at the address state & action.
  subtype q_t is signed(15 downto 0);
  subtype q_address_t is unsigned(4 downto 0);
  subtype action_t is unsigned(1 downto 0);

  -- For learn: idle times fall into bins, whose lower edges are the timeouts to choose from.
  constant first_bin_grade : grade_t := 12;
  constant last_bin        : natural := 16;
  constant break_even_bin  : natural := 12;
  subtype  bin_t is natural range 0 to last_bin;
  subtype  weight_t is unsigned(27 downto 0);

  type     naturals_t is array (natural range <>) of natural;
  type     features_t is array (0 to 7) of natural range 0 to 255;
  constant feature_widths : naturals_t(features_t'range) := (8, 7, 7, 7, 7, 8, 8, 7);

  -- What trace_data holds.
  subtype  trace_kind_t is std_ulogic_vector(1 downto 0);
  subtype  trace_data_t is std_ulogic_vector(63 downto 0);
  constant trace_nothing : trace_kind_t := "00";
  constant trace_entry   : trace_kind_t := "01";
  constant trace_weight  : trace_kind_t := "10";
  constant trace_reward  : trace_kind_t := "11";

  -- to_integer. In a simulator it is quicker, and does not warn of a register that holds nothing yet.
  function number (x : unsigned) return natural;

  function saturating_add (a, b : unsigned) return unsigned;

  -- a > b, by inverting b. Comparisons with the same b then share their inverters.
  function exceeds (a, b : unsigned) return std_ulogic;

  -- Mitchell's logarithm: the place of the leading one, then the `fraction` bits that follow it.
  function fixed_log2 (x : unsigned; fraction : positive) return unsigned;

  -- Which of `count` steps from `first` this is; 0 outside them.
  function step_index (steps : steps_t; first, count : natural) return unsigned;

end package poise_pkg;

package body poise_pkg is

  function number (x : unsigned) return natural is
    variable value : natural;
  begin
    -- pragma translate_off
    value := 0;
    for place in x'range loop
      value := 2 * value + boolean'pos(x(place) = '1' or x(place) = 'H');
    end loop;
    return value;
    -- pragma translate_on
    return to_integer(x);
  end function number;

  function saturating_add (a, b : unsigned) return unsigned is
    constant sum : unsigned(a'length downto 0) := ('0' & a) + b;
  begin
    return sum(a'length - 1 downto 0) or (a'length - 1 downto 0 => sum(a'length));
  end function saturating_add;

  function exceeds (a, b : unsigned) return std_ulogic is
    constant sum : unsigned(a'length downto 0) := ('0' & a) + not resize(b, a'length);
  begin
    return sum(a'length);
  end function exceeds;

  function fixed_log2 (x : unsigned; fraction : positive) return unsigned is
    constant padded : unsigned(x'length + fraction - 1 downto 0) := x & to_unsigned(0, fraction);
    variable log    : unsigned(fraction + 4 downto 0);
    variable found  : std_ulogic;
  begin
    log   := (others => '0');
    found := '0';
    -- An OR of one-hot terms is shallower than a chain of multiplexers.
    for place in x'length - 1 downto 0 loop
      if (padded(place + fraction) and not found) then
        log := log or (to_unsigned(place, 5) & padded(place + fraction - 1 downto place));
      end if;
      found := found or padded(place + fraction);
    end loop;
    return log;
  end function fixed_log2;

  function step_index (steps : steps_t; first, count : natural) return unsigned is
    variable index : unsigned(2 downto 0);
  begin
    index := (others => '0');
    for at in 1 to count - 1 loop
      if (steps(first + at)) then
        index := index or to_unsigned(at, 3);
      end if;
    end loop;
    return index;
  end function step_index;

end package body poise_pkg;
