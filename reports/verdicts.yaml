# Written by scripts/scoreboard.py from a run's report.json.
- driver: toolnexus-python
  package: toolnexus
  version: 0.21.0
  language: Python
  suite: 1
  profiles:
  - adr-0020
  - client
  - approvals
  - guard
  judged:
  - canonical.absent-empty
  - canonical.arrays
  - canonical.astral-order
  - canonical.bytes
  - canonical.controls
  - canonical.key-order
  - canonical.unescaped
  - custom.evaluate
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - guard.bands
  - guard.deny-only
  - guard.failure
  - guard.first-deny
  - guard.invalid-answer
  - guard.slot-replace
  - guard.uncalibrated
  - guardrail.async
  - guardrail.verdict
  - host.no-tools
  - llm.calibrated
  - llm.keys-hidden
  - llm.logprobs
  - llm.schema
  - options.body
  - options.headers
  - options.key-env
  - options.metrics
  - options.on-error
  - options.parity
  - options.transport
  - pathb.approval-scope
  - pathb.decline
  - pathb.halt
  - pathb.inline
  - request.auth
  - request.invalid-input
  - request.limits
  - request.limits-named
  - request.shape
  - retry.after
  - retry.after-odd
  - retry.budget
  - retry.connection
  - retry.statuses
  - retry.zero
  - rule.edges
  - seam.route
  - seam.verify
  - secret.not-disclosed
  - secret.redirect
  - state.order
  - state.values
  - static.miss
  - static.replay
  - static.verdicts
  - timeout.stall
  - timeout.whole-request
  shortfalls:
    adr-0020:
    - the composition 'agent-as-hook' leaves out the judge middle, the judge last (and 4 more fall short)
    guard:
    - the composition 'agent-as-hook' leaves out the judge middle, the judge last (and 4 more fall short)
  failures:
  - requirement: custom.evaluate
    level: MUST
    cause: evaluate was supplied, and the state went to the service all the same
    example: custom/by-evaluate-alone
    cases: 1
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: decode/invalid/answers-array
    cases: 7
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: an invalid reply became a Decision
    example: decode/invalid/answer-missing
    cases: 42
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: what is no reply became a Decision
    example: decode/invalid/error-object
    cases: 1
  - requirement: guard.deny-only
    level: MUST
    cause: after the judge's Request was approved, a call ran that another hook stops
    example: deny-only/agent-as-hook/first/judge-ask/other-deny/human-approves-by-wait_for
    cases: 15
  - requirement: guard.invalid-answer
    level: MUST
    cause: the guard gave allow, not ask or deny
    example: guard/invalid-answer/negative
    cases: 4
  - requirement: guard.slot-replace
    level: SHOULD
    cause: the agent's judge displaced the wider hook, and the denied tool ran
    example: guard/slot-replace/agent-as-hook
    cases: 2
  - requirement: guard.uncalibrated
    level: MUST
    cause: the guard gave allow, not ask or deny
    example: guard/uncalibrated/fail-closed
    cases: 2
  - requirement: llm.keys-hidden
    level: MUST
    cause: the caller's question keys were sent to the model
    example: llm/keys-hidden
    cases: 1
  - requirement: llm.logprobs
    level: MUST
    cause: the call does not ask for logprobs
    example: llm/logprobs
    cases: 8
  - requirement: llm.schema
    level: MUST
    cause: the call has no JSON schema
    example: llm/schema
    cases: 5
  - requirement: pathb.approval-scope
    level: MUST
    cause: an approval released a call that it was not for
    example: pathb/agent-as-hook/resume/two-calls-in-a-turn
    cases: 10
  - requirement: pathb.approval-scope
    level: MUST
    cause: the tool ran, though nothing had allowed it
    example: pathb/agent-as-hook/resume/another-id
    cases: 4
  - requirement: request.invalid-input
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: request/invalid/surrogate-in-instructions
    cases: 4
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 3
  - requirement: retry.statuses
    level: MUST
    cause: a failure that should be retried was not
    example: retry/status/520
    cases: 95
  - requirement: retry.zero
    level: SHOULD
    cause: more requests than retries allows
    example: retry/budget/0
    cases: 1
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in a metric
    example: secret/key/echoed-as-the-model
    cases: 3
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 23
  - requirement: secret.redirect
    level: MUST
    cause: a secret followed a redirect to another origin
    example: secret/key/redirect-301
    cases: 6
  - requirement: state.order
    level: SHOULD
    cause: the keys of state were reordered
    example: state/order-3
    cases: 3
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 1
- driver: typesafe-js
  package: '@typesafe-ai/sdk'
  version: 0.7.0
  language: JavaScript
  suite: 1
  profiles:
  - client
  judged:
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-odd
  - retry.budget
  - retry.connection
  - retry.statuses
  - retry.zero
  - secret.not-disclosed
  - secret.redirect
  - state.order
  - state.values
  - timeout.stall
  - timeout.whole-request
  failures:
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: an invalid reply became a Decision
    example: decode/invalid/answer-missing
    cases: 50
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: what is no reply became a Decision
    example: decode/invalid/html
    cases: 8
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 8
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 11
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in the log
    example: secret/key/echoed-in-a-200-that-is-not-json
    cases: 5
- driver: typesafe-python
  package: typesafe-sdk
  version: 0.7.6
  language: Python
  suite: 1
  profiles:
  - client
  judged:
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-odd
  - retry.budget
  - retry.connection
  - retry.statuses
  - retry.zero
  - secret.not-disclosed
  - secret.redirect
  - state.order
  - state.values
  - timeout.stall
  - timeout.whole-request
  failures:
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: an invalid reply became a Decision
    example: decode/invalid/answer-missing
    cases: 29
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 5
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 10
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in the log
    example: secret/key/echoed-in-a-header
    cases: 5
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 1
