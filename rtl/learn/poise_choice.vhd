-- The winner unit of learn: smooths the votes and finds the cheapest timeout, as Learner::forecast
-- and Bins::cheapest do, in one pass from the last bin and with no multiplier.
--
-- Take a bin of width w in which a weight e ends, with a weight o in the bins above. Sleeping at
-- its lower edge rather than its upper one costs e * break_even - (2 * o + e) * w / 2 more. Widths
-- are powers of two, so that is two shifts. Their running sum is a timeout's regret against the
-- best so far.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_choice is
  port (
    clk         : in    std_ulogic;
    run         : in    std_ulogic;
    votes       : in    weight_t;
    forecast    : out   weight_t;
    forecasting : out   std_ulogic;
    best        : out   bin_t;
    chosen      : out   std_ulogic
  );
end entity poise_choice;

architecture rtl of poise_choice is

  -- Imagined periods: one in each bin below break-even, and three that never end.
  constant prior   : natural := 64;
  constant endless : natural := 3;

  -- The clock of the pass in which each register holds the last bin's value.
  constant forecast_at : natural := 2;
  constant ending_at   : natural := 3;
  constant span_at     : natural := 4;
  constant extra_at    : natural := 5;

  -- In units of 16 ticks, which is half of the narrowest bin.
  subtype energy_t is unsigned(37 downto 0);

  type flags_t is array (0 to 31) of std_ulogic;

  function between (first, last : natural) return flags_t is
    variable flags : flags_t;
  begin
    flags                := (others => '0');
    flags(first to last) := (others => '1');
    return flags;
  end function between;

  constant forecasts : flags_t := between(forecast_at, forecast_at + last_bin);
  constant imagines  : flags_t := between(forecast_at + last_bin - break_even_bin + 1, 31);
  constant sums      : flags_t := between(ending_at, 31);
  constant compares  : flags_t := between(extra_at + 1, 31);

  signal clock      : natural range 0 to 31;
  signal half       : weight_t;
  signal with_above : weight_t;
  signal ending     : weight_t;
  signal ended      : weight_t;
  signal outlasting : weight_t;
  signal span       : unsigned(weight_t'length downto 0);
  signal octave     : unsigned(2 downto 0);
  signal bin        : unsigned(4 downto 0);
  signal extra      : energy_t;

  -- Less one, so that its sign bit tells a tie, which goes to the shorter timeout.
  signal regret : energy_t;

begin

  forecasting <= forecasts(clock);
  chosen      <= '1' when clock = extra_at + last_bin + 1 else
                 '0';

  pass : process (clk) is
    variable sum : energy_t;
  begin
    if rising_edge(clk) then
      if (run = '0') then
        clock <= 0;
        half  <= (others => '0');
      elsif (chosen = '0') then
        clock <= clock + 1;

        -- A bin takes half of the votes above it and an eighth of those below.
        half       <= shift_right(votes, 1);
        with_above <= votes + half;
        forecast   <= with_above + shift_right(votes, 3);
        ending     <= forecast + (to_unsigned(prior, 7) and (6 downto 0 => imagines(clock)));

        outlasting <= outlasting + ending when sums(clock) else to_unsigned(endless * prior, weight_t'length);
        span       <= (outlasting & '0') + ending;
        ended      <= ending;

        -- `bin` is that of `extra`, and `octave` that of `span`.
        bin    <= to_unsigned(extra_at + last_bin - 1, 5) - clock;
        octave <= resize(shift_right(to_unsigned(span_at + last_bin - 1, 5) - clock, 1), 3);
        extra  <= resize(ended & x"00", extra'length) - shift_left(resize(span, extra'length), number(octave));

        sum := regret + extra;
        if (compares(clock) = '0') then
          regret <= (others => '1');
          best   <= last_bin;
        elsif (sum(sum'high)) then
          regret <= (others => '1');
          best   <= to_integer(bin);
        else
          regret <= sum;
        end if;
      end if;
    end if;
  end process pass;

end architecture rtl;
