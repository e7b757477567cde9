#pragma once

#include <span>

#include "policy/verdict.h"
#include "webhook/review.h"

// How the verdict on one write is told: to the writer, and to the log.
namespace projectgate::webhook {

Answer verdict_answer(const Verdict& verdict);

// One line if it has findings, and one for each exception that it used. `judges` are those whose rules it met.
void log_verdict(const Review& review, std::span<const Candidate> judges, const Verdict& verdict);

}  // namespace projectgate::webhook
