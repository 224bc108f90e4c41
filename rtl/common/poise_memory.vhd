-- The memory unit: the 32-bit energies and counters, which saturate, and the Q-table. The bus reads
-- them between updates.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_memory is
  generic (
    has_q_table : boolean
  );
  port (
    clk          : in    std_ulogic;
    clear_totals : in    std_ulogic;
    clear_q      : in    std_ulogic;
    steps        : in    steps_t;
    updating     : in    std_ulogic;
    cost         : in    cost_t;
    slept        : in    std_ulogic;
    bus_address  : in    unsigned(4 downto 0);
    total        : out   unsigned(31 downto 0);
    q_address    : in    q_address_t;
    q_write      : in    std_ulogic;
    q_updated    : in    q_t;
    q_value      : out   q_t
  );
end entity poise_memory;

architecture rtl of poise_memory is

  constant slots : natural := slot_sleeps + 1;

  signal read_slot  : unsigned(4 downto 0);
  signal write_slot : unsigned(4 downto 0);
  signal adding     : std_ulogic;
  signal sum        : unsigned(32 downto 0);
  signal saturated  : unsigned(31 downto 0);

begin

  read_slot  <= "00" & step_index(steps, cost_step - 1, slots) when updating else
                "00" & bus_address(2 downto 0);
  write_slot <= "00" & step_index(steps, cost_step + 1, slots);
  saturated  <= (others => '1') when sum(32) else
                sum(31 downto 0);

  add : process (clk) is
    variable counts : std_ulogic;
  begin
    if rising_edge(clk) then
      adding <= or steps(cost_step to cost_step + slot_sleeps);
      counts := steps(cost_step + slot_periods) or (steps(cost_step + slot_sleeps) and slept);
      if (updating) then
        sum <= ('0' & total) + (cost(cost'high downto 1) & (cost(0) or counts));
      end if;
    end if;
  end process add;

  totals : entity work.poise_table
    generic map (
      depth => slots,
      width => 32
    )
    port map (
      clk           => clk,
      clear         => clear_totals,
      write_enable  => adding,
      write_address => write_slot,
      write_data    => saturated,
      read_address  => read_slot,
      read_data     => total
    );

  q_table : if has_q_table generate
    signal address : q_address_t;
    signal value   : unsigned(q_t'range);
  begin

    address <= q_address when updating else
               bus_address;
    q_value <= signed(value);

    values : entity work.poise_table
      generic map (
        depth => 32,
        width => q_t'length
      )
      port map (
        clk           => clk,
        clear         => clear_q,
        write_enable  => q_write,
        write_address => q_address,
        write_data    => unsigned(q_updated),
        read_address  => address,
        read_data     => value
      );

  else generate
    q_value <= (others => '0');
  end generate q_table;

end architecture rtl;
