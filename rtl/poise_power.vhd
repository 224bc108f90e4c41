-- A power manager that learns when to put an idle device to sleep. See docs/hardware.md.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_power is
  generic (
    policy : policy_t := learn;
    -- The registers after a reset, with which the block can work without a bus.
    reset_enable      : boolean                                 := false;
    reset_tick        : natural range least_tick to 2 ** 24 - 1 := 2 ** 24 - 1;
    reset_min_timeout : natural range 0 to 2 ** 24 - 1          := 0;
    reset_budget      : natural range 0 to 2 ** 24 - 1          := 0
  );
  port (
    clk     : in    std_ulogic;
    rst     : in    std_ulogic; -- Synchronous.
    active  : in    std_ulogic; -- The device has work. May be asynchronous.
    sleep   : out   std_ulogic;
    decided : out   std_ulogic; -- `winner` is for the present idle period.
    winner  : out   std_ulogic_vector(4 downto 0);

    -- APB3, on clk.
    psel    : in    std_ulogic                    := '0';
    penable : in    std_ulogic                    := '0';
    pwrite  : in    std_ulogic                    := '0';
    paddr   : in    std_ulogic_vector(7 downto 0) := (others => '0');
    pwdata  : in    word_t                        := (others => '0');
    prdata  : out   word_t;
    pready  : out   std_ulogic;
    pslverr : out   std_ulogic;

    -- For test benches and logic analysers. Tied to zero and left open, they cost nothing.
    skip_ticks : in    std_ulogic_vector(23 downto 0) := (others => '0');
    trace_kind : out   trace_kind_t;
    trace_data : out   trace_data_t
  );
end entity poise_power;

architecture rtl of poise_power is

  signal enable      : std_ulogic;
  signal stopped     : std_ulogic;
  signal clear       : std_ulogic;
  signal tick_clocks : ticks_t;
  signal min_timeout : ticks_t;
  signal budget      : budget_t;
  signal status      : word_t;

  signal idle     : std_ulogic;
  signal starting : std_ulogic;
  signal ending   : std_ulogic;
  signal steps    : steps_t;
  signal updating : std_ulogic;
  signal advance  : ticks_t;
  signal length   : ticks_t;
  signal grade    : grade_t;

  signal timeout    : timeout_t;
  signal adaptive   : timeout_t;
  signal never      : std_ulogic;
  signal least      : ticks_t;
  signal held       : std_ulogic;
  signal actual     : ticks_t;
  signal slept      : std_ulogic;
  signal charge     : std_ulogic;
  signal cost       : cost_t;
  signal reward     : signed(19 downto 0);
  signal total      : unsigned(31 downto 0);
  signal q_address  : q_address_t;
  signal q_write    : std_ulogic;
  signal q_updated  : q_t;
  signal q_value    : q_t;
  signal agent_kind : trace_kind_t;
  signal agent_data : trace_data_t;

begin

  stopped <= rst or not enable;
  status  <= x"0000" & "000" & winner & "0000" & held & sleep & decided & idle;
  charge  <= sleep and not slept;

  trace_kind <= trace_reward when steps(steps'high) else
                agent_kind;
  trace_data <= trace_data_t(resize(reward, trace_data_t'length)) when steps(steps'high) else
                agent_data;

  registers : entity work.poise_registers
    generic map (
      policy            => policy,
      reset_enable      => reset_enable,
      reset_tick        => reset_tick,
      reset_min_timeout => reset_min_timeout,
      reset_budget      => reset_budget
    )
    port map (
      clk         => clk,
      rst         => rst,
      psel        => psel,
      penable     => penable,
      pwrite      => pwrite,
      paddr       => paddr,
      pwdata      => pwdata,
      prdata      => prdata,
      pready      => pready,
      pslverr     => pslverr,
      enable      => enable,
      clear       => clear,
      tick_clocks => tick_clocks,
      min_timeout => min_timeout,
      budget      => budget,
      updating    => updating,
      status      => status,
      timeout     => actual,
      reward      => reward,
      total       => total,
      q_value     => q_value
    );

  idle_time : entity work.poise_idle_time
    port map (
      clk         => clk,
      rst         => stopped,
      active      => active,
      tick_clocks => tick_clocks,
      skip        => unsigned(skip_ticks),
      idle        => idle,
      starting    => starting,
      ending      => ending,
      steps       => steps,
      updating    => updating,
      advance     => advance,
      length      => length,
      grade       => grade
    );

  cycle_budget : entity work.poise_budget
    port map (
      clk         => clk,
      rst         => stopped,
      budget      => budget,
      min_timeout => min_timeout,
      advance     => advance,
      charge      => charge,
      least       => least,
      held        => held
    );

  command : entity work.poise_command
    port map (
      clk      => clk,
      rst      => stopped,
      idle     => idle,
      starting => starting,
      ending   => ending,
      length   => length,
      decided  => decided,
      timeout  => timeout,
      never    => never,
      least    => least,
      held     => held,
      actual   => actual,
      sleep    => sleep,
      slept    => slept
    );

  cost_evaluation : entity work.poise_cost
    port map (
      clk      => clk,
      steps    => steps,
      length   => length,
      adaptive => adaptive,
      actual   => actual,
      slept    => slept,
      cost     => cost
    );

  memory : entity work.poise_memory
    generic map (
      has_q_table => policy = sarsa
    )
    port map (
      clk          => clk,
      clear_totals => clear,
      clear_q      => stopped,
      steps        => steps,
      updating     => updating,
      cost         => cost,
      slept        => slept,
      bus_address  => unsigned(paddr(6 downto 2)),
      total        => total,
      q_address    => q_address,
      q_write      => q_write,
      q_updated    => q_updated,
      q_value      => q_value
    );

  agent : if policy = learn generate
    signal bin   : winner_t;
    signal funds : unsigned(18 downto 0);
  begin

    learner : entity work.poise_learn
      port map (
        clk        => clk,
        rst        => stopped,
        idle       => idle,
        starting   => starting,
        steps      => steps,
        advance    => advance,
        length     => length,
        grade      => grade,
        cost       => cost,
        decided    => decided,
        winner     => bin,
        timeout    => timeout,
        funds      => funds,
        trace_kind => agent_kind,
        trace_data => agent_data
      );

    winner    <= std_ulogic_vector(bin);
    adaptive  <= timeout;
    never     <= '0';
    reward    <= signed('0' & funds);
    q_address <= (others => '0');
    q_write   <= '0';
    q_updated <= (others => '0');

  else generate
    signal action   : action_t;
    signal rewarded : std_ulogic;
  begin

    selector : entity work.poise_sarsa
      port map (
        clk        => clk,
        rst        => stopped,
        steps      => steps,
        length     => length,
        grade      => grade,
        cost       => cost,
        q_address  => q_address,
        q_value    => q_value,
        q_write    => q_write,
        q_updated  => q_updated,
        winner     => action,
        timeout    => timeout,
        never      => never,
        predictive => adaptive,
        rewarded   => rewarded
      );

    winner     <= "000" & std_ulogic_vector(action);
    decided    <= idle;
    reward     <= (0 => '1', others => not rewarded);
    agent_kind <= trace_entry when q_write else
                  trace_nothing;
    agent_data <= trace_data_t(resize(q_address & unsigned(q_updated), trace_data_t'length));

  end generate agent;

end architecture rtl;
