-- Gives the sleep command once an idle period has outlasted both the winning timeout and the
-- minimum. Its other outputs hold through the update that follows.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_command is
  port (
    clk         : in    std_ulogic;
    rst         : in    std_ulogic;
    idle        : in    std_ulogic;
    starting    : in    std_ulogic;
    ending      : in    std_ulogic;
    length      : in    ticks_t;
    decided     : in    std_ulogic;
    timeout     : in    timeout_t;
    never       : in    std_ulogic;
    min_timeout : in    ticks_t;
    actual      : out   ticks_t;
    sleep       : out   std_ulogic;
    slept       : out   std_ulogic
  );
end entity poise_command;

architecture rtl of poise_command is

  signal armed : std_ulogic;

begin

  command : process (clk) is
  begin
    if rising_edge(clk) then
      armed <= idle and decided;
      if (idle and decided and not armed) then
        actual <= resize(timeout, actual'length) when timeout > min_timeout else min_timeout;
      end if;
      sleep <= '0';
      if (idle and armed and not ending and not never) then
        sleep <= '1' when length >= actual else '0';
      end if;
      slept <= sleep or (slept and not starting);
      if (rst) then
        actual <= (others => '0');
        sleep  <= '0';
        slept  <= '0';
      end if;
    end if;
  end process command;

end architecture rtl;
