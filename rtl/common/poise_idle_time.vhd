-- The idle-time calculation unit. It divides time into busy and idle periods, measures them in
-- ticks, and starts an update when an idle period ends. The device counts as busy until the update
-- is over, so that `length` and `grade` hold still for it.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_idle_time is
  port (
    clk         : in    std_ulogic;
    rst         : in    std_ulogic;
    active      : in    std_ulogic; -- Asynchronous.
    tick_clocks : in    ticks_t;
    skip        : in    ticks_t;
    idle        : out   std_ulogic;
    starting    : out   std_ulogic; -- The first clock of an idle period,
    ending      : out   std_ulogic; -- and the last.
    steps       : out   steps_t;
    updating    : out   std_ulogic; -- All steps but the last.
    advance     : out   ticks_t;    -- The ticks that this clock completes, busy or idle.
    length      : out   ticks_t;    -- The whole ticks of idleness before this clock.
    grade       : out   grade_t
  );
end entity poise_idle_time;

architecture rtl of poise_idle_time is

  signal sampled   : std_ulogic;
  signal busy      : std_ulogic;
  signal beginning : std_ulogic;
  signal clocks    : ticks_t;
  signal tick      : std_ulogic;

  -- Asks Vivado to keep the synchroniser's two registers together.
  attribute async_reg : string;
  attribute async_reg of sampled, busy : signal is "true";

begin

  beginning <= not idle and not busy and not updating;
  ending    <= idle and busy;
  advance   <= skip + unsigned'(0 => tick and not beginning and not ending);

  periods : process (clk) is
  begin
    if rising_edge(clk) then
      sampled  <= active;
      busy     <= sampled;
      idle     <= beginning or (idle and not busy);
      starting <= beginning;
      steps    <= ending & steps(0 to steps'high - 1);
      updating <= ending or (updating and not steps(steps'high - 1));
      if (rst) then
        idle     <= '0';
        starting <= '0';
        steps    <= (others => '0');
        updating <= '0';
      end if;
    end if;
  end process periods;

  -- Ticks count from the start of each period. `clocks` runs one ahead, as `tick` is a register.
  prescale : process (clk) is
  begin
    if rising_edge(clk) then
      tick <= clocks ?= tick_clocks;
      if (rst or beginning or ending) then
        tick <= '0';
      end if;
      if (rst or beginning or ending or tick) then
        clocks <= to_unsigned(2, clocks'length);
      else
        clocks <= clocks + 1;
      end if;
    end if;
  end process prescale;

  measure : process (clk) is
  begin
    if rising_edge(clk) then
      if (rst or beginning) then
        length <= (others => '0');
      elsif (idle and (or advance)) then
        length <= saturating_add(length, advance);
      end if;
      if (ending) then
        if (or length(length'high downto 16)) then
          grade <= grade_t'high;
        else
          grade <= to_integer(fixed_log2(length(15 downto 0), 1));
        end if;
      end if;
    end if;
  end process measure;

end architecture rtl;
