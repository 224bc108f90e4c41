-- The reward unit: the winner earns +1 if no other policy would have used less energy, and -1
-- otherwise. The reward is ready in step 8.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_reward is
  port (
    clk      : in    std_ulogic;
    rst      : in    std_ulogic;
    steps    : in    steps_t;
    cost     : in    cost_t;
    winner   : in    action_t;
    rewarded : out   std_ulogic
  );
end entity poise_reward;

architecture rtl of poise_reward is

  signal least : cost_t;
  signal own   : cost_t;

begin

  compare : process (clk) is
  begin
    if rising_edge(clk) then
      if (or steps(cost_step to cost_step + slot_always_on)) then
        if (steps(cost_step) = '1' or cost < least) then
          least <= cost;
        end if;
        if (step_index(steps, cost_step, 4) = winner) then
          own <= cost;
        end if;
      end if;
      if (rst) then
        rewarded <= '0';
      elsif (steps(cost_step + slot_always_on + 1)) then
        rewarded <= own ?= least;
      end if;
    end if;
  end process compare;

end architecture rtl;
