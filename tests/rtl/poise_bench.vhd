-- Drives the block from a script (see driver.hpp), and stops at the first event that is not the
-- next line of the file of expected events.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use std.textio.all;
  use work.poise_pkg.all;

entity poise_bench is
  generic (
    policy            : policy_t;
    stem              : string;
    reset_enable      : boolean := false;
    reset_tick        : natural := 2 ** 24 - 1;
    reset_min_timeout : natural := 0;
    reset_budget      : natural := 0
  );
end entity poise_bench;

architecture bench of poise_bench is

  constant trace_letters : string := "?EFR";

  signal clk        : std_ulogic;
  signal rst        : std_ulogic;
  signal active     : std_ulogic;
  signal sleep      : std_ulogic;
  signal decided    : std_ulogic;
  signal winner     : std_ulogic_vector(4 downto 0);
  signal psel       : std_ulogic;
  signal penable    : std_ulogic;
  signal pwrite     : std_ulogic;
  signal paddr      : std_ulogic_vector(7 downto 0);
  signal pwdata     : word_t;
  signal prdata     : word_t;
  signal pready     : std_ulogic;
  signal pslverr    : std_ulogic;
  signal skip_ticks : std_ulogic_vector(23 downto 0);
  signal trace_kind : trace_kind_t;
  signal trace_data : trace_data_t;

begin

  manager : entity work.poise_power
    generic map (
      policy            => policy,
      reset_enable      => reset_enable,
      reset_tick        => reset_tick,
      reset_min_timeout => reset_min_timeout,
      reset_budget      => reset_budget
    )
    port map (
      clk        => clk,
      rst        => rst,
      active     => active,
      sleep      => sleep,
      decided    => decided,
      winner     => winner,
      psel       => psel,
      penable    => penable,
      pwrite     => pwrite,
      paddr      => paddr,
      pwdata     => pwdata,
      prdata     => prdata,
      pready     => pready,
      pslverr    => pslverr,
      skip_ticks => skip_ticks,
      trace_kind => trace_kind,
      trace_data => trace_data
    );

  run : process is

    file     script      : text open read_mode is stem & ".script";
    file     events      : text open read_mode is stem & ".events";
    variable command     : line;
    variable letter      : character;
    variable first       : word_t;
    variable second      : word_t;
    variable clocks      : integer;
    variable was_decided : std_ulogic;
    variable was_asleep  : std_ulogic;

    procedure expect (kind : character; value : std_ulogic_vector) is
      constant seen   : string := kind & ' ' & to_hstring(to_unsigned(clocks, 32)) & ' ' &
                                  to_hstring((63 downto value'length => '0') & value);
      variable wanted : line;
    begin
      assert not endfile(events)
        report "mismatch: " & seen & " after the last event"
        severity failure;
      readline(events, wanted);
      assert wanted.all = seen
        report "mismatch: " & seen & " in place of " & wanted.all
        severity failure;
      deallocate(wanted);
    end procedure expect;

    procedure check is
    begin
      if (decided /= '0' and was_decided = '0') then
        expect('D', winner);
      end if;
      if (sleep /= was_asleep) then
        expect('S', (0 => sleep));
      end if;
      if (trace_kind /= trace_nothing) then
        expect(trace_letters(1 + to_integer(unsigned(trace_kind))), trace_data);
      end if;
      if (pready /= '0') then
        expect('B', pslverr & (prdata and not pwrite));
      end if;
      was_decided := decided;
      was_asleep  := sleep;
    end procedure check;

    procedure cycle is
    begin
      wait for 10 ns;
      if (clocks >= 0) then
        check;
      end if;
      clocks := clocks + 1;
      clk    <= '1';
      wait for 1 ns;
      clk    <= '0';
    end procedure cycle;

    procedure cycle_with_bus is
      constant done : boolean := pready = '1';
    begin
      cycle;
      penable <= '0' when done else psel;
      if (done) then
        psel <= '0';
      end if;
      wait for 0 ns;
    end procedure cycle_with_bus;

  begin

    (clk, rst, active, psel, penable, pwrite) <= std_ulogic_vector'("011000");

    paddr       <= (others => '0');
    skip_ticks  <= (others => '0');
    was_decided := '0';
    was_asleep  := '0';
    clocks      := -2;
    cycle;
    cycle;
    rst         <= '0';

    while not endfile(script) loop
      readline(script, command);
      read(command, letter);
      hread(command, first);
      hread(command, second);
      if (letter = 'W' or letter = 'R') then
        psel   <= '1';
        pwrite <= '1' when letter = 'W' else '0';
        paddr  <= first(7 downto 0);
        pwdata <= second;
      else
        if (letter = 'A') then
          -- `active` changes at any time between two edges.
          active <= first(0) after (clocks mod 10) * 1 ns;
        elsif (letter = 'G') then
          active <= not active after 2 ns, active after 7 ns;
        elsif (letter = 'K') then
          skip_ticks <= first(23 downto 0);
        else
          rst <= '1';
        end if;
        for count in 1 to to_integer(unsigned(second)) loop
          cycle_with_bus;
        end loop;
        skip_ticks <= (others => '0');
        rst        <= '0';
      end if;
    end loop;

    assert endfile(events)
      report "mismatch: events are missing at the end"
      severity failure;
    report "matched";
    wait;

  end process run;

end architecture bench;
