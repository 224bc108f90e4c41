-- Prabha and Monie's agent, as FixedSarsa. The state is the octave of the last idle time, and the
-- action is one of four policies.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;
  use work.poise_pkg.all;

entity poise_sarsa is
  port (
    clk        : in    std_ulogic;
    rst        : in    std_ulogic;
    steps      : in    steps_t;
    length     : in    ticks_t;
    grade      : in    grade_t;
    cost       : in    cost_t;
    q_address  : out   q_address_t;
    q_value    : in    q_t;
    q_write    : out   std_ulogic;
    q_updated  : out   q_t;
    winner     : out   action_t;
    timeout    : out   timeout_t;
    never      : out   std_ulogic;
    predictive : out   timeout_t;
    rewarded   : out   std_ulogic
  );
end entity poise_sarsa;

architecture rtl of poise_sarsa is

  constant at_once       : timeout_t := (others => '0');
  constant at_break_even : timeout_t := to_unsigned(break_even, timeout_t'length);

  signal state      : unsigned(2 downto 0);
  signal next_state : unsigned(2 downto 0);
  signal best       : action_t;
  signal best_value : q_t;
  signal capped     : timeout_t;
  signal prediction : timeout_t;

begin

  -- Steps 1 to 4 read the new state's row, and the rest read and write the value to update.
  q_address <= next_state & resize(step_index(steps, 1, 4), action_t'length) when or steps(1 to 4) else
               state & winner;
  q_write   <= steps(10);

  timeout <= at_once when number(winner) = slot_greedy else
             predictive when number(winner) = slot_adaptive else
             at_break_even;
  never   <= '1' when number(winner) = slot_always_on else
             '0';

  follow : process (clk) is
    variable octave : unsigned(3 downto 0);
    variable sum    : unsigned(timeout_t'length downto 0);
  begin
    if rising_edge(clk) then
      if (steps(0)) then
        -- State 0 is anything under 512 ticks, which is an eighth of break-even.
        octave     := to_unsigned(grade, 5)(4 downto 1);
        next_state <= octave(2 downto 0) when octave(3) else "000";
        if (length < 4 * break_even) then
          capped <= resize(length, capped'length) + 1;
        else
          capped <= to_unsigned(4 * break_even, capped'length);
        end if;
      end if;
      if (steps(1)) then
        sum        := ('0' & prediction) + capped;
        prediction <= sum(sum'high downto 1);
      end if;
      if (steps(10)) then
        state      <= next_state;
        winner     <= best;
        predictive <= at_once when prediction > break_even else at_break_even;
      end if;
      if (rst) then
        state      <= (others => '0');
        winner     <= (others => '0');
        prediction <= (others => '0');
        predictive <= at_break_even;
      end if;
    end if;
  end process follow;

  reward_unit : entity work.poise_reward
    port map (
      clk      => clk,
      rst      => rst,
      steps    => steps,
      cost     => cost,
      winner   => winner,
      rewarded => rewarded
    );

  winner_unit : entity work.poise_winner
    port map (
      clk        => clk,
      steps      => steps,
      q_value    => q_value,
      best       => best,
      best_value => best_value
    );

  update_unit : entity work.poise_q_update
    port map (
      clk        => clk,
      steps      => steps,
      rewarded   => rewarded,
      next_value => best_value,
      value      => q_value,
      updated    => q_updated
    );

end architecture rtl;
