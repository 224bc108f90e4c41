-- Sums up the recent past in eight logarithms, as History does. One logarithm unit serves them all:
-- seven follow from the update, and the time that the session has lasted from the next idle start.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_history is
  port (
    clk      : in    std_ulogic;
    rst      : in    std_ulogic;
    starting : in    std_ulogic;
    idle     : in    std_ulogic;
    steps    : in    steps_t;
    advance  : in    ticks_t;
    length   : in    ticks_t;
    grade    : in    grade_t;
    features : out   features_t;
    ready    : out   std_ulogic -- From the clock before the features are complete, while idle.
  );
end entity poise_history;

architecture rtl of poise_history is

  constant pause_grade    : grade_t := 18; -- An eighth of break-even ends a burst.
  constant rest_grade     : grade_t := 25; -- One and a half end a session.
  constant break_even_log : natural := 12 * 16;

  subtype count_t is unsigned(11 downto 0);
  subtype byte_t is unsigned(7 downto 0);

  signal session_time   : ticks_t;
  signal burst_gaps     : count_t;
  signal session_gaps   : count_t;
  signal session_pauses : count_t;

  signal started : std_ulogic_vector(1 to 2);
  signal operand : unsigned(ticks_t'length downto 0);
  signal log     : unsigned(8 downto 0);

  signal gap_log        : byte_t;
  signal burst_log      : byte_t;
  signal last_burst_log : byte_t;
  signal trend          : byte_t;
  signal pause_log      : unsigned(6 downto 0);
  signal gaps_log       : unsigned(6 downto 0);
  signal pauses_log     : unsigned(6 downto 0);
  signal time_log       : unsigned(6 downto 0);

begin

  features <=
  (
    number(gap_log),
    number(burst_log(7 downto 1)),
    number(pause_log),
    number(gaps_log),
    number(time_log),
    number(trend),
    number(last_burst_log),
    number(pauses_log)
  );
  ready    <= idle and not starting and not started(1);

  count : process (clk) is
  begin
    if rising_edge(clk) then
      if (or advance) then
        session_time <= saturating_add(session_time, advance);
      end if;
      if (steps(0)) then
        session_gaps <= saturating_add(session_gaps, "1");
        burst_gaps   <= saturating_add(burst_gaps, "1");
        if (grade >= pause_grade) then
          session_pauses <= saturating_add(session_pauses, "1");
        end if;
      end if;
      if (rst = '1' or (steps(0) = '1' and grade >= pause_grade)) then
        burst_gaps <= (others => '0');
      end if;
      if (rst = '1' or (steps(0) = '1' and grade >= rest_grade)) then
        session_time   <= (others => '0');
        session_gaps   <= (others => '0');
        session_pauses <= (others => '0');
      end if;
    end if;
  end process count;

  -- A value that goes in during one step comes out two steps later.
  logarithm : process (clk) is
    variable value : ticks_t;
  begin
    if rising_edge(clk) then
      if (starting or (or steps(0 to 3))) then
        value   := length when steps(0) else
                   resize(burst_gaps, value'length) when steps(1) else
                   resize(session_gaps, value'length) when steps(2) else
                   resize(session_pauses, value'length) when steps(3) else
                   session_time;
        operand <= ('0' & value) + 1;
      end if;
      if (started(1) or (or steps(1 to 4))) then
        log <= fixed_log2(operand, 4);
      end if;
    end if;
  end process logarithm;

  keep : process (clk) is
    variable capped : byte_t;
    variable change : unsigned(9 downto 0);
  begin
    if rising_edge(clk) then
      started <= starting & started(1);
      if (started(2)) then
        time_log <= log(8 downto 2);
      end if;
      if (steps(2)) then
        gap_log <= x"FF" when log(8) else log(7 downto 0);
        if (grade >= pause_grade) then
          pause_log      <= log(8 downto 2);
          last_burst_log <= burst_log;
        end if;
      end if;
      if (steps(3)) then
        burst_log <= log(7 downto 0);
        if (grade >= first_bin_grade) then
          -- A period counts for at most four break-evens, whose logarithm is E0.
          capped := x"E0" when gap_log(7 downto 5) = "111" else gap_log;
          change := resize(capped, change'length) - trend;
          trend  <= trend + change(9 downto 2);
        end if;
      end if;
      if (steps(4)) then
        gaps_log <= log(7 downto 1);
      end if;
      if (steps(5)) then
        pauses_log <= log(7 downto 1);
      end if;
      if (rst) then
        gap_log        <= to_unsigned(break_even_log, 8);
        trend          <= to_unsigned(break_even_log, 8);
        pause_log      <= to_unsigned(break_even_log / 4, 7);
        burst_log      <= (others => '0');
        last_burst_log <= (others => '0');
        gaps_log       <= (others => '0');
        pauses_log     <= (others => '0');
      end if;
    end if;
  end process keep;

end architecture rtl;
