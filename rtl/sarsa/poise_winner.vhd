-- The winner policy unit: the first of the largest among a state's four values, which arrive in
-- steps 2 to 5.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_winner is
  port (
    clk        : in    std_ulogic;
    steps      : in    steps_t;
    q_value    : in    q_t;
    best       : out   action_t;
    best_value : out   q_t
  );
end entity poise_winner;

architecture rtl of poise_winner is

begin

  compare : process (clk) is
  begin
    if rising_edge(clk) then
      if (or steps(2 to 5)) then
        if (steps(2) = '1' or q_value > best_value) then
          best       <= resize(step_index(steps, 2, 4), best'length);
          best_value <= q_value;
        end if;
      end if;
    end if;
  end process compare;

end architecture rtl;
