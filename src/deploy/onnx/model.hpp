#pragma once

#include <string>

#include "deploy/subject.hpp"

namespace poise::deploy::onnx {

/// The start of every model's file: its IR version and then its producer.
inline constexpr std::string_view kSignature = "\x08\x07\x12\x05poise";

/// The bytes of a model from "observation" to "action" and "values". A policy with history also
/// takes "past_actions" and gives "next_past_actions". An integer policy's model is bit-exact.
std::string model(const Subject& subject);

}  // namespace poise::deploy::onnx
