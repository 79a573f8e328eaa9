#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/run_once.h"
#include "update/claims.h"
#include "update/overlay.h"
#include "update/revision_plan.h"

namespace cliscript::update {

// Turns each mismatch of one run into revisions and a pass. It writes none of the user's files.
class RevisionCollector final : public engine::MismatchHandler {
 public:
  explicit RevisionCollector(Claims claims, ProposedFiles overlay = {}, CapturedValues captured = {})
      : claims_(std::move(claims)), overlay_(std::move(overlay)), context_{.captured = std::move(captured)} {}

  // Returns `options` with this collector as the mismatch handler, and with its overlay.
  engine::RunOptions attach_to(engine::RunOptions options);
  [[nodiscard]] const RevisionSet& get_revisions() const { return context_.revisions; }
  [[nodiscard]] const CapturedValues& get_captured_values() const { return context_.captured; }
  [[nodiscard]] const Claims& get_claims() const { return claims_; }
  // The sections and transcripts that matched without a revision.
  [[nodiscard]] const std::vector<GoldenLocation>& get_script_matches() const { return script_matches_; }
  // The directories that match only with the revisions. They are not claimed yet.
  [[nodiscard]] const std::vector<GoldenLocation>& get_revised_directories() const {
    return revised_directories_;
  }

  Outcome handle_mismatch(engine::State& state, const engine::Mismatch& mismatch, Outcome failure) override;
  void handle_match(engine::State& state, const std::string& golden_name) override;
  void handle_directory_match(engine::State& state, const std::string& golden_name) override;
  void handle_inline_match(engine::State& state) override;
  [[nodiscard]] bool can_accept_mismatch() const override { return true; }

 private:
  void add_revision(Revision new_revision);
  void claim_match(GoldenLocation location);

  Claims claims_;
  ProposedFiles overlay_;
  PlanningContext context_;
  std::vector<GoldenLocation> script_matches_;
  std::vector<GoldenLocation> revised_directories_;
};

// Sets Diagnostic::can_update for the failures of one run, by a dry run when the failure is explained.
class UpdateAdvisor final : public engine::MismatchHandler {
 public:
  Outcome handle_mismatch(engine::State& state, const engine::Mismatch& mismatch, Outcome failure) override;

 private:
  PlanningContext context_;
};

}  // namespace cliscript::update
