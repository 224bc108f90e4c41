-- The reward unit of learn, as Guard. It banks what learn saves over the break-even timeout, plus
-- 1/64 of what that timeout costs, and allows only a timeout whose worst loss the bank can cover.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_guard is
  port (
    clk     : in    std_ulogic;
    rst     : in    std_ulogic;
    steps   : in    steps_t;
    counts  : in    std_ulogic;
    cost    : in    cost_t;
    wanted  : in    bin_t;
    chosen  : in    std_ulogic;
    winner  : out   winner_t;
    timeout : out   timeout_t;
    funds   : out   unsigned(18 downto 0)
  );
end entity poise_guard;

architecture rtl of poise_guard is

  constant credit : natural := 4 * break_even;
  constant most   : natural := credit + 64 * break_even;

  type timeouts_t is array (0 to 31) of timeout_t;

  function bin_edges return timeouts_t is
    variable edges : timeouts_t;
  begin
    edges := (others => (others => '0'));
    for bin in bin_t loop
      edges(bin) := to_unsigned((2 + bin mod 2) * 2 ** ((first_bin_grade + bin) / 2 - 1), timeout_t'length);
    end loop;
    return edges;
  end function bin_edges;

  function worst_losses return timeouts_t is
    variable losses : timeouts_t;
  begin
    losses := bin_edges;
    for bin in bin_t loop
      if (bin < break_even_bin) then
        losses(bin) := to_unsigned(break_even, timeout_t'length);
      else
        losses(bin) := losses(bin) - break_even;
      end if;
    end loop;
    return losses;
  end function worst_losses;

  constant edges  : timeouts_t := bin_edges;
  constant losses : timeouts_t := worst_losses;

  signal earned : unsigned(13 downto 0);
  signal net    : unsigned(funds'range);

  -- Inverted, so that taking a cost from it needs no inverters.
  signal not_gross : unsigned(funds'range);

begin

  timeout <= edges(number(winner));

  bank : process (clk) is
  begin
    if rising_edge(clk) then
      if (steps(cost_step + slot_timeout)) then
        earned <= cost(13 downto 0) + cost(13 downto 6);
      end if;
      if (steps(cost_step + slot_timeout + 1)) then
        not_gross <= not (funds + earned);
      end if;
      if (steps(cost_step + slot_adaptive)) then
        net <= not (not_gross + cost(14 downto 0));
      end if;
      -- Every limit is a whole number of half break-evens, so the bits below need no comparing.
      if (steps(cost_step + slot_adaptive + 1) and counts) then
        funds <= net when net(18 downto 11) < most / 2048 else to_unsigned(most, funds'length);
      end if;
      if (chosen) then
        if (funds(18 downto 11) >= losses(wanted)(14 downto 11)) then
          winner <= to_unsigned(wanted, winner'length);
        else
          winner <= to_unsigned(break_even_bin, winner'length);
        end if;
      end if;
      if (rst) then
        funds  <= to_unsigned(credit, funds'length);
        winner <= to_unsigned(break_even_bin, winner'length);
      end if;
    end if;
  end process bank;

end architecture rtl;
