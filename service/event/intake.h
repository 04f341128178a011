#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "event/edits.h"
#include "event/plan_tally.h"
#include "event/record.h"
#include "event/unbatch.h"

namespace actionlog {

class Enforcer;
class Plan;

// What a request's body comes to.
struct Admission {
  struct Rejected {
    std::size_t index;
    Reject reject;
  };

  std::size_t events() const { return accepted + rejected.size() + blocked; }

  Records records;
  std::size_t accepted = 0;
  std::vector<Rejected> rejected;
  std::size_t blocked = 0;  // Dropped by the plan, with no record.
  PlanTally tally;
};

// A request's body, and all else that shapes its records.
struct Submission {
  std::string_view body;  // Padded.
  Arrival arrival;
  const Mapping* mapping = &native_mapping();
  std::string_view write_key;  // Kept out of rejects.
  std::string_view client_ip;
  std::string_view context;  // A JSON object to merge into each event's context, or "".
  // For clients that would resend a refused body for ever: one that is not JSON becomes a reject.
  bool rejects_unreadable_body = false;
  const Plan* plan = nullptr;
  // The text came out of a lake, so a value that has the shape of its privacy rule's output is kept.
  bool was_stored = false;
};

// Why an event cannot have these, if so.
std::optional<Reject> identity_fault(const EventIdentity& identity, const Limits& limits);

// The one path from a body to records. One thread at a time may use it.
class Intake final : Unbatcher::Receiver {
 public:
  // Watches the events go by.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void on_accepted(std::string_view action) = 0;
    // False leaves the reject out of the log; it is still reported to the client. It is not asked about an
    // event that breaks only a strict plan: that waits, whole, for a replay.
    virtual bool keeps_reject() = 0;
    // An import's say in an event that is otherwise valid: it may edit it, date it or refuse it.
    // It sees the event as it was sent; the plan comes after its edits.
    virtual std::optional<Reject> on_valid(const Json& /*event*/, const Fields&, Edits&, Arrival&) {
      return std::nullopt;
    }
    // For an event that has none.
    virtual std::string give_id(const Json& event);
  };

  explicit Intake(const Limits& limits);
  ~Intake() override;

  std::expected<Admission, Refusal> admit(const Submission& submission, Observer& observer);

 private:
  void on_batch(const Json* batch) override;
  void on_event(const Json& event) override;
  void on_broken(std::string_view text, Reject reject) override;
  bool is_full() const override;

  void add_request_context();
  void inherit(const Json& event, Fields& fields);
  std::optional<Reject> fault_of(const Json& event, const Fields& fields);
  void follow_plan(const Json& event, const Fields& fields, const Arrival& arrival,
                   std::optional<Reject> reject);
  void accept(const Json& sent, const Arrival& arrival, EventIdentity identity, const Json& event);
  void refuse(const Json& event, Reject reject);
  void hold_for_replay(const Json& event, Reject reject);
  void keep_start(std::string_view text, const Reject& reject);
  void report(Reject reject);
  std::string_view edited(const Json& event);

  const Limits& limits_;
  Unbatcher unbatcher_;
  Mapper mapper_;
  Edits edits_;
  Bytes edited_;
  std::unique_ptr<Enforcer> enforcer_;  // Made for the first plan.

  Admission* admission_ = nullptr;
  const Submission* submission_ = nullptr;
  Observer* observer_ = nullptr;
  std::size_t bytes_examined_ = 0;

  Fields shared_;        // What the batch hands down.
  Bytes rest_of_batch_;  // Its other members, as an object; empty if it has none.
  Bytes context_;
  JsonParser context_parser_;
};

}  // namespace actionlog
