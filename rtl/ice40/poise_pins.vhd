-- The block with few enough pins to place and route on an iCE40 UP5K, where it would otherwise sit
-- beside a processor. The bus is shifted in and folded out, so that none of it is optimised away.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_pins is
  generic (
    policy : policy_t := learn
  );
  port (
    clk     : in    std_ulogic;
    rst     : in    std_ulogic;
    active  : in    std_ulogic;
    sleep   : out   std_ulogic;
    decided : out   std_ulogic;
    winner  : out   std_ulogic_vector(4 downto 0);
    bus_in  : in    std_ulogic;
    bus_out : out   std_ulogic_vector(7 downto 0);
    pready  : out   std_ulogic;
    pslverr : out   std_ulogic
  );
end entity poise_pins;

architecture rtl of poise_pins is

  signal request : std_ulogic_vector(42 downto 0);
  signal prdata  : word_t;

begin

  request <= request(41 downto 0) & bus_in when rising_edge(clk);
  bus_out <= prdata(31 downto 24) xor prdata(23 downto 16) xor prdata(15 downto 8) xor prdata(7 downto 0)
             when rising_edge(clk);

  manager : entity work.poise_power
    generic map (
      policy => policy
    )
    port map (
      clk        => clk,
      rst        => rst,
      active     => active,
      sleep      => sleep,
      decided    => decided,
      winner     => winner,
      psel       => request(42),
      penable    => request(41),
      pwrite     => request(40),
      paddr      => request(39 downto 32),
      pwdata     => request(31 downto 0),
      prdata     => prdata,
      pready     => pready,
      pslverr    => pslverr,
      skip_ticks => (others => '0'),
      trace_kind => open,
      trace_data => open
    );

end architecture rtl;
