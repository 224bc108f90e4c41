#include "poise/core/stored_policy.hpp"

#include "poise/learn/q_network.hpp"
#include "poise/learn/q_table.hpp"

template poise::LoadResult poise::StoredPolicy::load_into(QNetwork&) const;
template poise::LoadResult poise::StoredPolicy::load_into(QTable&) const;
