#pragma once

#include <string>
#include <vector>

#include "policy/jq/rule_engine.h"
#include "policy/model/lookup.h"
#include "policy/request.h"

namespace projectgate {

// Keys from the root of an object. "*" is every item of a list.
using FieldPath = std::vector<std::string>;

// What a plan cannot know of one of its writes. It never knows who will make it.
struct Unknowns {
  std::vector<FieldPath> hidden = {};    // whatever stands there
  std::vector<FieldPath> assigned = {};  // what is missing there may be filled in
  bool defaults = false;                 // so any missing field outside `metadata` may be filled in
  bool old_object = false;
  bool cluster_objects = false;   // the destination is another cluster
  bool namespace_object = false;  // the sync changes it in a way that is unknown
  std::string cluster_half = {};  // "name" or "server", if the Application gives only the other
};

// Whether the rule's result could turn on one of `request.unknowns`, going by the fields that it reads.
bool waits_for_write(const Rule& rule, const Request& request, std::span<const Lookup> lookups);

// For a request that is partial.
enum class PartialRead : std::uint8_t {
  enough,     // it holds all that the rule reads
  unchanged,  // the rule does not read the replicas, so the write makes no difference to it
  too_little,
};
PartialRead read_of_partial(const Rule& rule, const Request& request);

}  // namespace projectgate
