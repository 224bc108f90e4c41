-- A RAM that clears in one clock: a flag for each word says whether it has been written since.
-- Addresses from `depth` up read as zero.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_table is
  generic (
    depth : positive;
    width : positive;
    -- Whether a word may be read in the clock that writes it, giving the new value.
    forwards : boolean := false
  );
  port (
    clk           : in    std_ulogic;
    clear         : in    std_ulogic;
    write_enable  : in    std_ulogic;
    write_address : in    unsigned(4 downto 0);
    write_data    : in    unsigned(width - 1 downto 0);
    read_address  : in    unsigned(4 downto 0);
    read_data     : out   unsigned(width - 1 downto 0)
  );
end entity poise_table;

architecture rtl of poise_table is

  signal written     : std_ulogic_vector(31 downto 0);
  signal stored      : unsigned(width - 1 downto 0);
  signal latest      : unsigned(width - 1 downto 0);
  signal take_stored : std_ulogic;
  signal take_latest : boolean;

begin

  ram : entity work.poise_ram
    port map (
      clk           => clk,
      write_enable  => write_enable,
      write_address => write_address,
      write_data    => write_data,
      read_address  => read_address,
      read_data     => stored
    );

  flags : process (clk) is
  begin
    if rising_edge(clk) then
      take_stored <= written(number(read_address));
      take_latest <= forwards and write_enable = '1' and number(write_address) = number(read_address);
      latest      <= write_data;
      if (clear) then
        written <= (others => '0');
      elsif (write_enable) then
        for address in 0 to depth - 1 loop
          if (to_integer(write_address) = address) then
            written(address) <= '1';
          end if;
        end loop;
      end if;
    end if;
  end process flags;

  read_data <= latest when take_latest else
               stored when take_stored else
               (others => '0');

end architecture rtl;
