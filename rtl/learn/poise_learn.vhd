-- Poise's own policy, as Learner<SmallShape>. The winner is a bin, whose lower edge is the timeout.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_learn is
  port (
    clk        : in    std_ulogic;
    rst        : in    std_ulogic;
    idle       : in    std_ulogic;
    starting   : in    std_ulogic;
    steps      : in    steps_t;
    advance    : in    ticks_t;
    length     : in    ticks_t;
    grade      : in    grade_t;
    cost       : in    cost_t;
    decided    : out   std_ulogic;
    winner     : out   winner_t;
    timeout    : out   timeout_t;
    funds      : out   unsigned(18 downto 0);
    trace_kind : out   trace_kind_t;
    trace_data : out   trace_data_t
  );
end entity poise_learn;

architecture rtl of poise_learn is

  signal features    : features_t;
  signal ready       : std_ulogic;
  signal counts      : std_ulogic;
  signal add         : std_ulogic;
  signal bin         : bin_t;
  signal entry       : unsigned(63 downto 0);
  signal counted     : std_ulogic;
  signal choosing    : std_ulogic;
  signal votes       : weight_t;
  signal forecast    : weight_t;
  signal forecasting : std_ulogic;
  signal best        : bin_t;
  signal chosen      : std_ulogic;
  signal deciding    : std_ulogic;
  signal allowed     : std_ulogic;

begin

  -- No timeout changes what a period below the first bin costs, so it is not a case.
  counts <= '1' when grade >= first_bin_grade else
            '0';
  add    <= steps(0) and counts;
  bin    <= 0 when grade < first_bin_grade else
            last_bin when grade > first_bin_grade + last_bin else
            grade - first_bin_grade;

  choosing <= counted and idle;
  deciding <= chosen and idle;
  allowed  <= deciding when rising_edge(clk);
  decided  <= allowed and idle;

  trace_kind <= trace_entry when add else
                trace_weight when forecasting and idle else
                trace_nothing;
  trace_data <= trace_data_t(entry) when add else
                trace_data_t(resize(forecast, trace_data_t'length));

  history : entity work.poise_history
    port map (
      clk      => clk,
      rst      => rst,
      starting => starting,
      idle     => idle,
      steps    => steps,
      advance  => advance,
      length   => length,
      grade    => grade,
      features => features,
      ready    => ready
    );

  cases : entity work.poise_cases
    port map (
      clk      => clk,
      rst      => rst,
      features => features,
      add      => add,
      bin      => bin,
      entry    => entry,
      run      => ready,
      counted  => counted,
      votes    => votes
    );

  choice : entity work.poise_choice
    port map (
      clk         => clk,
      run         => choosing,
      votes       => votes,
      forecast    => forecast,
      forecasting => forecasting,
      best        => best,
      chosen      => chosen
    );

  guard : entity work.poise_guard
    port map (
      clk     => clk,
      rst     => rst,
      steps   => steps,
      counts  => counts,
      cost    => cost,
      wanted  => best,
      chosen  => deciding,
      winner  => winner,
      timeout => timeout,
      funds   => funds
    );

end architecture rtl;
