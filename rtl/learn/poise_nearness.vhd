-- The weight of a past case: the greater, the nearer its features are to the present ones and the
-- more recent it is. It takes a case a clock, and gives its weight eight clocks later.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_nearness is
  port (
    clk     : in    std_ulogic;
    run     : in    std_ulogic;
    present : in    features_t;
    past    : in    features_t;
    age     : in    unsigned(7 downto 0); -- Of the case that will be in `past` in the next clock.
    weight  : out   unsigned(19 downto 0)
  );
end entity poise_nearness;

architecture rtl of poise_nearness is

  type weights_t is array (natural range <>) of unsigned(19 downto 0);
  type ages_t is array (0 to 255) of unsigned(4 downto 0);
  type differences_t is array (0 to 7) of unsigned(8 downto 0);
  type bits_t is array (natural range <>) of natural range 0 to 1;
  type pairs_t is array (0 to 3) of natural range 0 to 511;
  type halves_t is array (0 to 1) of natural range 0 to 1023;

  -- peak / (1 + i / width)^4
  function falling_weights (count, peak, width : positive) return weights_t is
    variable weights : weights_t(count - 1 downto 0);
    variable square  : unsigned(19 downto 0);
  begin
    for i in weights'range loop
      square     := to_unsigned((width + i) ** 2, square'length);
      weights(i) := resize(to_unsigned(peak, 20) * to_unsigned(width ** 4, 20) / (square * square), 20);
    end loop;
    return weights;
  end function falling_weights;

  -- Age is one more kind of distance. It is looked up when `age` has moved on by `lag`.
  function age_distances (lag : natural) return ages_t is
    variable distances : ages_t;
  begin
    distances := (others => (others => '0'));
    for i in lag to distances'high loop
      distances(i) := resize(fixed_log2(to_unsigned(i - lag + 1, 9), 1), 5);
    end loop;
    return distances;
  end function age_distances;

  constant broad_weights   : weights_t(255 downto 0) := falling_weights(256, 2 ** 16, 20);
  constant sharp_weights   : weights_t(127 downto 0) := falling_weights(128, 2 ** 19, 4);
  constant distance_of_age : ages_t                  := age_distances(5);

  signal differences  : differences_t;
  signal sizes        : features_t;
  signal owed         : bits_t(0 to 7);
  signal pairs_owed   : bits_t(0 to 3);
  signal halves_owed  : natural range 0 to 2;
  signal pairs        : pairs_t;
  signal halves       : halves_t;
  signal distance     : unsigned(10 downto 0);
  signal age_distance : unsigned(4 downto 0);
  signal broad_index  : unsigned(7 downto 0);
  signal sharp_index  : unsigned(6 downto 0);
  signal broad        : unsigned(19 downto 0);
  signal sharp        : unsigned(19 downto 0);

begin

  pipeline : process (clk) is
    variable size : unsigned(8 downto 0);
    variable aged : unsigned(10 downto 0);
  begin
    if rising_edge(clk) then
      if (run) then
        for i in features_t'range loop
          differences(i) <= unsigned(to_signed(past(i) - present(i), 9));
          size           := differences(i) xor (size'range => differences(i)(8));
          sizes(i)       <= number(size(feature_widths(i) - 1 downto 0));
          owed(i)        <= 1 when differences(i)(8) else 0;
        end loop;
        -- Inverting a negative difference leaves it one short. The adders' carry inputs repay that.
        for i in pairs'range loop
          pairs(i)      <= sizes(2 * i) + sizes(2 * i + 1) + owed(2 * i);
          pairs_owed(i) <= owed(2 * i + 1);
        end loop;
        halves      <= (pairs(0) + pairs(1) + pairs_owed(0), pairs(2) + pairs(3) + pairs_owed(2));
        halves_owed <= pairs_owed(1) + pairs_owed(3);
        distance    <= to_unsigned(halves(0) + halves(1) + halves_owed, distance'length);

        aged        := distance + age_distance;
        broad_index <= (others => '1') when or aged(10 downto 9) else aged(8 downto 1);
        sharp_index <= (others => '1') when or distance(10 downto 7) else distance(6 downto 0);

        weight <= broad + sharp;
      end if;
    end if;
  end process pipeline;

  look_up : process (clk) is
  begin
    if rising_edge(clk) then
      age_distance <= distance_of_age(number(age));
      broad        <= broad_weights(number(broad_index));
      sharp        <= sharp_weights(number(sharp_index));
    end if;
  end process look_up;

end architecture rtl;
