-- The Q-table update unit: Q + (reward + Q' / 2 - Q) / 8, ready in step 10. Each division rounds to
-- the nearest, ties upward. Values stay within +-2, so nothing can overflow.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_q_update is
  port (
    clk        : in    std_ulogic;
    steps      : in    steps_t;
    rewarded   : in    std_ulogic;
    next_value : in    q_t;
    value      : in    q_t;
    updated    : out   q_t
  );
end entity poise_q_update;

architecture rtl of poise_q_update is

  constant one : natural := 2 ** 12;

  signal target : q_t;

  function rounded_shift (x : q_t; places : positive) return q_t is
    constant biased : q_t := x + 2 ** (places - 1);
  begin
    return resize(biased(q_t'high downto places), q_t'length);
  end function rounded_shift;

begin

  update : process (clk) is
    variable reward : q_t;
  begin
    if rising_edge(clk) then
      if (steps(8)) then
        reward := to_signed(one, q_t'length) when rewarded else to_signed(-one, q_t'length);
        target <= reward + rounded_shift(next_value, 1);
      end if;
      if (steps(9)) then
        updated <= value + rounded_shift(target - value, 3);
      end if;
    end if;
  end process update;

end architecture rtl;
