-- The memory of learn, as Cases: a ring of past idle periods, each with the features at its start
-- and the bin in which it ended. To decide, every case votes for its bin, one a clock. Then the
-- bins' votes leave one a clock from the last, followed by zeros.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_cases is
  port (
    clk      : in    std_ulogic;
    rst      : in    std_ulogic;
    features : in    features_t;
    add      : in    std_ulogic;
    bin      : in    bin_t;
    entry    : out   unsigned(63 downto 0); -- What `add` stores.
    run      : in    std_ulogic;            -- Dropping this abandons the vote.
    counted  : out   std_ulogic;
    votes    : out   weight_t
  );
end entity poise_cases;

architecture rtl of poise_cases is

  constant cases : natural := 208;

  -- The clocks from a case's address to its weight.
  constant lag : natural := 9;

  -- An entry holds the features from bit 0 up, and then the bin.
  function field_offsets return naturals_t is
    variable places : naturals_t(0 to 8);
  begin
    places(0) := 0;
    for i in feature_widths'range loop
      places(i + 1) := places(i) + feature_widths(i);
    end loop;
    return places;
  end function field_offsets;

  constant offsets : naturals_t(0 to 8) := field_offsets;

  subtype address_t is unsigned(4 downto 0);
  type    addresses_t is array (2 to lag) of address_t;

  signal newest    : unsigned(7 downto 0);
  signal free      : unsigned(7 downto 0);
  signal size      : unsigned(7 downto 0);
  signal age       : unsigned(7 downto 0);
  signal place     : unsigned(7 downto 0);
  signal stored    : unsigned(63 downto 0);
  signal past      : features_t;
  signal weight    : unsigned(19 downto 0);
  signal live      : std_ulogic_vector(1 to lag);
  signal ballots   : addresses_t;
  signal reporting : std_ulogic;
  signal reported  : address_t;
  signal read_bin  : address_t;
  signal sum       : weight_t;
  signal stopped   : std_ulogic;

begin

  fields : for i in features_t'range generate
    entry(offsets(i + 1) - 1 downto offsets(i)) <= to_unsigned(features(i), feature_widths(i));
    past(i)                                     <= number(stored(offsets(i + 1) - 1 downto offsets(i)));
  end generate fields;

  entry(63 downto offsets(8)) <= to_unsigned(bin, address_t'length);

  -- The ring grows downward, so that a case's place is the newest's plus its age.
  free  <= newest - 1;
  place <= newest + age;

  ring : entity work.poise_ram
    port map (
      clk           => clk,
      write_enable  => add,
      write_address => free,
      write_data    => entry,
      read_address  => place,
      read_data     => stored
    );

  remember : process (clk) is
  begin
    if rising_edge(clk) then
      if (rst) then
        newest <= (others => '0');
        size   <= (others => '0');
      elsif (add) then
        newest <= free;
        if (size /= cases) then
          size <= size + 1;
        end if;
      end if;
    end if;
  end process remember;

  nearness : entity work.poise_nearness
    port map (
      clk     => clk,
      run     => run,
      present => features,
      past    => past,
      age     => age,
      weight  => weight
    );

  sweep : process (clk) is
  begin
    if rising_edge(clk) then
      ballots <= stored(63 downto offsets(8)) & ballots(2 to lag - 1);
      if (stopped) then
        age       <= (others => '0');
        live      <= (others => '0');
        reporting <= '0';
        reported  <= to_unsigned(last_bin, reported'length);
        counted   <= '0';
      else
        live(1)        <= '1' when number(age) < number(size) else '0';
        live(2 to lag) <= live(1 to lag - 1);
        counted        <= reporting;
        if (reporting = '0') then
          age       <= age + 1;
          reporting <= '1' when age = cases + lag - 2 else '0';
        elsif (reported ?/= "11111") then
          reported <= reported - 1;
        end if;
      end if;
    end if;
  end process sweep;

  stopped  <= not run;
  read_bin <= reported when reporting else
              ballots(lag - 1);
  sum      <= votes + weight;

  tally : entity work.poise_table
    generic map (
      depth    => last_bin + 1,
      width    => weight_t'length,
      forwards => true
    )
    port map (
      clk           => clk,
      clear         => stopped,
      write_enable  => live(lag),
      write_address => ballots(lag),
      write_data    => sum,
      read_address  => read_bin,
      read_data     => votes
    );

end architecture rtl;
