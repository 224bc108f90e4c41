-- The APB registers, as rtl/poise_power.h lists them. A transfer waits for any update to finish,
-- so software never sees half of one.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_registers is
  generic (
    policy            : policy_t;
    reset_enable      : boolean;
    reset_tick        : natural;
    reset_min_timeout : natural;
    reset_budget      : natural
  );
  port (
    clk         : in    std_ulogic;
    rst         : in    std_ulogic;
    psel        : in    std_ulogic;
    penable     : in    std_ulogic;
    pwrite      : in    std_ulogic;
    paddr       : in    std_ulogic_vector(7 downto 0);
    pwdata      : in    word_t;
    prdata      : out   word_t;
    pready      : out   std_ulogic;
    pslverr     : out   std_ulogic;
    enable      : out   std_ulogic;
    clear       : out   std_ulogic;
    tick_clocks : out   ticks_t;
    min_timeout : out   ticks_t;
    budget      : out   budget_t;
    updating    : in    std_ulogic;
    status      : in    word_t;
    timeout     : in    ticks_t;
    reward      : in    signed(19 downto 0);
    total       : in    unsigned(31 downto 0);
    q_value     : in    q_t
  );
end entity poise_registers;

architecture rtl of poise_registers is

  -- "PO", the version of this map, and the policy.
  constant id : natural := 16#504F_0100# + policy_t'pos(policy);

  constant at_id          : natural := 0;
  constant at_control     : natural := 1;
  constant at_tick        : natural := 2;
  constant at_min_timeout : natural := 3;
  constant at_status      : natural := 4;
  constant at_timeout     : natural := 5;
  constant at_reward      : natural := 6;
  constant at_budget      : natural := 7;

  signal index : natural range 0 to 63;

begin

  index <= number(unsigned(paddr(7 downto 2)));

  prdata <= word_t(resize(q_value, 32)) when paddr(7) else
            word_t(total) when paddr(6 downto 5) = "01" else
            word_t(to_unsigned(id, 32)) when index = at_id else
            (0 => enable, others => '0') when index = at_control else
            word_t(resize(tick_clocks, 32)) when index = at_tick else
            word_t(resize(min_timeout, 32)) when index = at_min_timeout else
            status when index = at_status else
            word_t(resize(timeout, 32)) when index = at_timeout else
            word_t(resize(reward, 32)) when index = at_reward else
            word_t(resize(budget, 32)) when index = at_budget else
            (others => '0');

  transfer : process (clk) is
    variable value : ticks_t;
    variable fits  : boolean;
  begin
    if rising_edge(clk) then
      pready  <= '0';
      pslverr <= '0';
      clear   <= '0';
      if (psel and penable and not pready and not updating) then
        pready <= '1';
        value  := unsigned(pwdata(ticks_t'range));
        fits   := pwdata(31 downto ticks_t'length) = x"00";
        if (pwrite = '0') then
          null;
        elsif (index = at_control) then
          enable <= pwdata(0) or (pwdata(2) and enable);
          clear  <= pwdata(1);
        elsif (index = at_tick and fits and value / least_tick /= 0 and enable = '0') then
          tick_clocks <= value;
        elsif (index = at_min_timeout and fits) then
          min_timeout <= value;
        elsif (index = at_budget and fits and enable = '0') then
          budget <= value;
        else
          pslverr <= '1';
        end if;
      end if;
      if (rst) then
        pready      <= '0';
        pslverr     <= '0';
        clear       <= '1';
        enable      <= '1' when reset_enable else '0';
        tick_clocks <= to_unsigned(reset_tick, ticks_t'length);
        min_timeout <= to_unsigned(reset_min_timeout, ticks_t'length);
        budget      <= to_unsigned(reset_budget, budget_t'length);
      end if;
    end if;
  end process transfer;

end architecture rtl;
