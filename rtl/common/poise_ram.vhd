-- Block RAM with one port to write and one to read. A read takes a clock.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_ram is
  port (
    clk           : in    std_ulogic;
    write_enable  : in    std_ulogic;
    write_address : in    unsigned;
    write_data    : in    unsigned;
    read_address  : in    unsigned;
    read_data     : out   unsigned
  );
end entity poise_ram;

architecture rtl of poise_ram is

  type words_t is array (0 to 2 ** write_address'length - 1) of unsigned(write_data'length - 1 downto 0);

  signal words : words_t;

begin

  ports : process (clk) is
  begin
    if rising_edge(clk) then
      read_data <= words(number(read_address));
      if (write_enable) then
        words(to_integer(write_address)) <= write_data;
        -- Devices differ on reading a word as it is written, so nothing may rely on it.
        -- pragma translate_off
        if (write_address ?= read_address) then
          read_data <= (read_data'range => 'X');
        end if;
      -- pragma translate_on
      end if;
    end if;
  end process ports;

end architecture rtl;
