-- The cycle budget, as SleepDebt. Each sleep adds its price to a debt, and each tick repays one.
-- A 32nd of the debt is added to the minimum timeout, and no sleep begins while it is at its limit.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_budget is
  port (
    clk         : in    std_ulogic;
    rst         : in    std_ulogic;
    budget      : in    budget_t;
    min_timeout : in    ticks_t;
    advance     : in    ticks_t;
    charge      : in    std_ulogic; -- Never in a clock that completes a tick.
    least       : out   ticks_t;    -- The shortest timeout allowed.
    held        : out   std_ulogic
  );
end entity poise_budget;

architecture rtl of poise_budget is

  -- Both count in units of 32 ticks, and the limit is a power of two.
  alias price     : unsigned(18 downto 0) is budget(18 downto 0);
  alias limit_log : unsigned(4 downto 0) is budget(23 downto 19);

  signal debt : unsigned(24 downto 0);
  alias  owed : unsigned(19 downto 0) is debt(24 downto 5);

  signal forbidden : unsigned(owed'range);
  signal raised    : ticks_t;
  signal over      : std_ulogic;

begin

  account : process (clk) is
    variable change : unsigned(debt'range);
    variable sum    : unsigned(debt'length + 1 downto 0);
  begin
    if rising_edge(clk) then
      if (rst or charge or (or advance)) then
        -- One adder does both. Its lowest bit carries in the one that completes a subtraction.
        change := '0' & price & "00000" when charge else not ('0' & advance);
        sum    := ('0' & debt & '1') + (change & not charge);
        debt   <= (others => '0') when rst or not (charge or sum(sum'high)) else sum(debt'length downto 1);
      end if;
    end if;
  end process account;

  -- The places of the debt at which it is not under the limit.
  forbid : for place in 0 to owed'high - 1 generate
    forbidden(place) <= '1' when number(limit_log) <= place else
                        '0';
  end generate forbid;

  forbidden(owed'high) <= '1';

  raised <= saturating_add(min_timeout, owed);
  over   <= or (owed and forbidden);
  least  <= raised when rising_edge(clk);
  held   <= over when rising_edge(clk);

end architecture rtl;
