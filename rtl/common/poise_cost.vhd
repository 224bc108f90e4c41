-- The cost evaluation unit: the energy that each policy would have used in the idle period that
-- has ended, one policy a clock. Staying awake costs the period's length. Sleeping costs the
-- timeout, and a break-even for the round trip.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_cost is
  port (
    clk      : in    std_ulogic;
    steps    : in    steps_t;
    length   : in    ticks_t;
    adaptive : in    timeout_t;
    actual   : in    ticks_t;
    slept    : in    std_ulogic;
    cost     : out   cost_t -- Zero but in the five steps from cost_step.
  );
end entity poise_cost;

architecture rtl of poise_cost is

  signal timeout : ticks_t;
  signal never   : std_ulogic;
  signal awake   : ticks_t;
  signal sleeps  : boolean;

begin

  pipeline : process (clk) is
    variable outlasts : boolean;
    variable extra    : cost_t;
  begin
    if rising_edge(clk) then
      if (steps(slot_timeout)) then
        timeout <= to_unsigned(break_even, timeout'length);
      elsif (steps(slot_adaptive)) then
        timeout <= resize(adaptive, timeout'length);
      elsif (steps(slot_actual)) then
        timeout <= actual;
      else
        timeout <= (others => '0');
      end if;
      never <= steps(slot_always_on) or (steps(slot_actual) and not slept);

      if (or steps(1 to 1 + slot_actual)) then
        outlasts := never = '0' and exceeds(timeout, length) = '0';
        sleeps   <= outlasts;
        awake    <= timeout when outlasts else length;
      end if;

      if (or steps(cost_step - 1 to cost_step - 1 + slot_actual)) then
        -- The tick in which the period ends counts as a whole one.
        extra := to_unsigned(break_even, extra'length) when sleeps else to_unsigned(1, extra'length);
        cost  <= extra + awake;
      else
        cost <= (others => '0');
      end if;
    end if;
  end process pipeline;

end architecture rtl;
