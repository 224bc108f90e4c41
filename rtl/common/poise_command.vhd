-- Gives the sleep command once an idle period has outlasted both the winning timeout and the
-- least allowed, unless the budget holds it back. Its other outputs hold through the update.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_command is
  port (
    clk      : in    std_ulogic;
    rst      : in    std_ulogic;
    idle     : in    std_ulogic;
    starting : in    std_ulogic;
    ending   : in    std_ulogic;
    length   : in    ticks_t;
    decided  : in    std_ulogic;
    timeout  : in    timeout_t;
    never    : in    std_ulogic;
    least    : in    ticks_t;
    held     : in    std_ulogic;
    actual   : out   ticks_t;
    sleep    : out   std_ulogic;
    slept    : out   std_ulogic
  );
end entity poise_command;

architecture rtl of poise_command is

  signal armed : std_ulogic;
  signal due   : std_ulogic;

begin

  due <= idle and armed and not ending and not never and not exceeds(actual, length);

  command : process (clk) is
  begin
    if rising_edge(clk) then
      armed <= idle and decided;
      if (idle and decided and not armed) then
        actual <= least when exceeds(least, timeout) else resize(timeout, actual'length);
      end if;
      -- A timeout that is held back grows with the wait, so that its cost is the true one.
      if (due and held and not sleep) then
        actual <= length;
      end if;
      sleep <= due and (sleep or not held);
      slept <= sleep or (slept and not starting);
      if (rst) then
        actual <= (others => '0');
        sleep  <= '0';
        slept  <= '0';
      end if;
    end if;
  end process command;

end architecture rtl;
