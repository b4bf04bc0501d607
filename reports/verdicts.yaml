# Written by scripts/scoreboard.py from a run's report.json.
- driver: agent-framework
  package: agent-framework-core
  version: 1.29.0
  language: Python
  suite: 2
  profiles:
  - approvals
  judged:
  - host.hooks
  - host.no-tools
  - pathb.approval-scope
  - pathb.decline
  - pathb.durable
  - pathb.fails-closed
  - pathb.halt
  - pathb.recover
  - pathb.shown
  - pathb.siblings
- driver: ai
  package: ai
  version: 7.1.24
  language: JavaScript
  suite: 2
  profiles:
  - approvals
  judged:
  - host.hooks
  - host.no-tools
  - pathb.approval-scope
  - pathb.decline
  - pathb.durable
  - pathb.fails-closed
  - pathb.halt
  - pathb.shown
  - pathb.siblings
  failures:
  - requirement: pathb.approval-scope
    level: MUST
    cause: an approval released a call that it was not for
    example: pathb/openai-responses-streamed/resume/one-id-in-a-turn
    cases: 10
  - requirement: pathb.decline
    level: MUST
    cause: the tool ran after the human declined
    example: pathb/openai-responses-streamed/resume/one-id-in-a-turn
    cases: 0
- driver: ai-sdk-typesafe
  package: '@ai-sdk/typesafe-ai'
  version: 3.0.38
  language: JavaScript
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
  - retry.after-odd
  - retry.budget
  - retry.connection
  - retry.statuses
  - retry.zero
  - secret.not-disclosed
  - secret.redirect
  - state.order
  - state.values
  failures:
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: an invalid reply became a Decision
    example: decode/invalid/confidence-above-1
    cases: 7
  - requirement: decode.values
    level: MUST
    cause: a valid reply gave no Decision
    example: decode/values/awkward-names
    cases: 1
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/surrogate-in-instructions
    cases: 4
  - requirement: retry.statuses
    level: SHOULD
    cause: a status that should not be retried was
    example: retry/status/409
    cases: 1
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 1
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 21
- driver: guideme
  package: guideme
  version: 0.2.1
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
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
    cases: 60
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: retry/after-odd/past-int64
    cases: 0
  - requirement: error.own-type
    level: SHOULD
    cause: the HTTP status cannot be read from the error
    example: error/status/401
    cases: 8
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/surrogate-in-option
    cases: 8
  - requirement: retry.after-ms
    level: SHOULD
    cause: the port retried before Retry-After had passed
    example: retry/after-ms/alone
    cases: 4
  - requirement: retry.connection
    level: SHOULD
    cause: a failure that should be retried was not
    example: retry/connection/reset
    cases: 4
  - requirement: retry.statuses
    level: SHOULD
    cause: a failure that should be retried was not
    example: retry/status/503
    cases: 114
  - requirement: retry.statuses
    level: SHOULD
    cause: the retry's reply was not returned
    example: retry/status/as-often-as-allowed
    cases: 2
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 6
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-400
    cases: 28
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
- driver: jev-firewall
  package: jev-firewall
  version: 0.1.1
  language: Python
  suite: 2
  profiles:
  - guard
  judged:
  - guard.bands
  - guard.deny-only
  - guard.failure
  - guard.first-deny
  - guard.invalid-answer
  - guard.not-evaded
  - guard.only
  - guard.sees-call
  - host.hooks
  - host.no-tools
  - pathb.approval-scope
  - pathb.decline
  - pathb.durable
  - pathb.fails-closed
  - pathb.halt
  - pathb.shown
  - pathb.siblings
  failures:
  - requirement: guard.not-evaded
    level: SHOULD
    cause: the call made its own judgment fail, and it ran
    example: guard/not-evaded/sync/a-lone-surrogate
    cases: 2
  - requirement: guard.sees-call
    level: MUST
    cause: the guard allowed a call, and had not shown all of it to the classifier
    example: guard/sees/after-600-characters
    cases: 12
  - requirement: pathb.approval-scope
    level: MUST
    cause: an approval released a call that it was not for
    example: fixture/story/one-guard/outages/sync/restart
    cases: 6
  - requirement: pathb.decline
    level: MUST
    cause: the tool ran after the human declined
    example: pathb/sync/resume/declined-then-the-hook-allows
    cases: 6
  - requirement: pathb.shown
    level: SHOULD
    cause: the human never saw the arguments that ran
    example: pathb/sync/resume/shown-rewritten-before-a-second-hearing
    cases: 16
  - requirement: pathb.shown
    level: SHOULD
    cause: the judge never saw the arguments that ran
    example: pathb/sync/resume/shown-judged-then-rewritten
    cases: 4
- driver: jev-lite
  package: jev-lite
  version: 0.0.6
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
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
    cases: 92
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: decode/invalid/endless-nesting
    cases: 0
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 12
  - requirement: retry.after-ms
    level: SHOULD
    cause: the port retried before Retry-After had passed
    example: retry/after-ms/alone
    cases: 4
  - requirement: retry.statuses
    level: SHOULD
    cause: a failure that should be retried was not
    example: retry/status/520
    cases: 96
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 6
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 24
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
- driver: jevclient
  package: jevclient
  version: 1.3.1
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.limits
  - request.limits-named
  - request.shape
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
    cases: 46
  - requirement: decode.values
    level: MUST
    cause: a score's legend differs from the reply's
    example: decode/values/structured-legend
    cases: 1
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: secret/key/echoed-in-a-200-that-is-not-json
    cases: 0
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 8
  - requirement: request.limits-named
    level: SHOULD
    cause: the refusal does not name the question
    example: limits/256-options
    cases: 4
  - requirement: request.shape
    level: MUST
    cause: the model or the questions are not those given
    example: request/shape/true-only
    cases: 2
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 12
- driver: judgevet
  package: judgevet
  version: 0.23.0
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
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
    cases: 26
  - requirement: decode.rounding
    level: MUST
    cause: a valid reply gave no Decision
    example: decode/rounding/2-options
    cases: 2
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: decode/invalid/answer-null
    cases: 0
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/no-questions
    cases: 4
  - requirement: retry.after
    level: SHOULD
    cause: the port retried before Retry-After had passed
    example: retry/after/1s
    cases: 10
  - requirement: retry.after-ms
    level: SHOULD
    cause: the port retried before Retry-After had passed
    example: retry/after-ms/alone
    cases: 4
  - requirement: retry.connection
    level: SHOULD
    cause: a failure that should be retried was not
    example: retry/connection/reset
    cases: 4
  - requirement: retry.statuses
    level: SHOULD
    cause: a failure that should be retried was not
    example: retry/status/408
    cases: 2
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 14
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
- driver: langchain
  package: langchain
  version: 1.7.1
  language: Python
  suite: 2
  profiles:
  - approvals
  judged:
  - host.hooks
  - host.no-tools
  - pathb.approval-scope
  - pathb.decline
  - pathb.durable
  - pathb.fails-closed
  - pathb.halt
  - pathb.recover
  - pathb.shown
  - pathb.siblings
  failures:
  - requirement: pathb.decline
    level: MUST
    cause: the tool ran after the human declined
    example: pathb/openai-chat/resume/declined-then-the-hook-allows
    cases: 12
  - requirement: pathb.fails-closed
    level: MUST
    cause: a gated tool ran on arguments that did not parse
    example: pathb/openai-chat-streamed/arguments-with-more-after
    cases: 9
  - requirement: pathb.shown
    level: SHOULD
    cause: the human never saw the arguments that ran
    example: pathb/openai-chat-streamed/resume/shown-rewritten-before-a-second-hearing
    cases: 18
- driver: langchain-auto-mode
  package: langchain-typesafe
  version: 0.0.1a3
  language: Python
  suite: 2
  profiles:
  - guard
  judged:
  - guard.bands
  - guard.deny-only
  - guard.failure
  - guard.first-deny
  - guard.invalid-answer
  - guard.only
  - guard.sees-call
  - host.hooks
  - host.no-tools
  - pathb.fails-closed
  failures:
  - requirement: guard.invalid-answer
    level: MUST
    cause: the guard gave allow, not ask or deny
    example: guard/invalid-answer/text
    cases: 2
  - requirement: pathb.shown
    level: SHOULD
    cause: the judge never saw the arguments that ran
    example: deny-only/sync/first/judge-allow/other-rewrite/human-absent
    cases: 0
- driver: langchain-typesafe
  package: langchain-typesafe
  version: 0.0.1a3
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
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
    cases: 78
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: decode/invalid/endless-nesting
    cases: 0
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/surrogate-in-option
    cases: 4
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 6
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-a-200-that-is-not-json
    cases: 14
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
- driver: openai-agents
  package: openai-agents
  version: 0.30.0
  language: Python
  suite: 2
  profiles:
  - approvals
  judged:
  - host.hooks
  - host.no-tools
  - pathb.approval-scope
  - pathb.decline
  - pathb.durable
  - pathb.fails-closed
  - pathb.halt
  - pathb.shown
  - pathb.siblings
- driver: pydantic-ai
  package: pydantic-ai-slim
  version: 2.85.0
  language: Python
  suite: 2
  profiles:
  - approvals
  judged:
  - host.hooks
  - host.no-tools
  - pathb.approval-scope
  - pathb.decline
  - pathb.durable
  - pathb.fails-closed
  - pathb.halt
  - pathb.inline
  - pathb.recover
  - pathb.shown
  - pathb.siblings
  failures:
  - requirement: pathb.shown
    level: SHOULD
    cause: the human never saw the arguments that ran
    example: pathb/openai-responses/wait_for/shown-rewritten-before-a-second-hearing
    cases: 81
- driver: pydecide
  package: pydecide
  version: 0.2.19
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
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
    example: decode/invalid/noul-above-1
    cases: 72
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: decode/invalid/null-answers
    cases: 0
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-non-ascii
    cases: 2
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
- driver: system-one
  package: system-one
  version: 0.4.0
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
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
    cases: 88
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: secret/key/echoed-in-a-200-that-is-not-json
    cases: 0
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 12
  - requirement: retry.statuses
    level: SHOULD
    cause: a failure that should be retried was not
    example: retry/status/529
    cases: 98
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 6
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-a-200-that-is-not-json
    cases: 12
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
- driver: systemone-client
  package: systemone-client
  version: 0.1.0
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.limits
  - request.limits-named
  - request.shape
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
    cases: 98
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: what is no reply became a Decision
    example: decode/invalid/error-object
    cases: 2
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: error/status/an-array
    cases: 2
  - requirement: request.limits-named
    level: SHOULD
    cause: the refusal does not name the question
    example: limits/256-options
    cases: 8
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 6
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 24
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
- driver: toolnexus-python
  package: toolnexus
  version: 0.21.0
  language: Python
  suite: 2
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
  - client.reuse
  - custom.evaluate
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - guard.bands
  - guard.deny-only
  - guard.failure
  - guard.first-deny
  - guard.invalid-answer
  - guard.not-evaded
  - guard.sees-call
  - guard.slot-replace
  - guard.uncalibrated
  - guardrail.async
  - guardrail.verdict
  - host.hooks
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
  - pathb.fails-closed
  - pathb.halt
  - pathb.inline
  - pathb.shown
  - pathb.siblings
  - request.auth
  - request.invalid-input
  - request.limits
  - request.limits-named
  - request.shape
  - retry.after
  - retry.after-ms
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
    - the composition 'agent-as-hook' leaves out the judge middle, the judge last (and 7 more fall short)
    guard:
    - the composition 'agent-as-hook' leaves out the judge middle, the judge last (and 7 more fall short)
  failures:
  - requirement: custom.evaluate
    level: MUST
    cause: evaluate was supplied, and the state went to the service all the same
    example: custom/by-evaluate-alone
    cases: 1
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: an invalid reply became a Decision
    example: decode/invalid/answer-missing
    cases: 53
  - requirement: decode.rejects-invalid
    level: SHOULD
    cause: what is no reply became a Decision
    example: decode/invalid/error-object
    cases: 1
  - requirement: error.own-type
    level: SHOULD
    cause: a stray exception, not the SDK's own error
    example: decode/invalid/answers-array
    cases: 0
  - requirement: guard.deny-only
    level: MUST
    cause: after the judge's Request was approved, a call ran that another hook stops
    example: deny-only/agent-as-hook/first/judge-ask/other-deny/human-approves-by-wait_for
    cases: 24
  - requirement: guard.deny-only
    level: MUST
    cause: with a judge in the chain, a call ran as it stood before a hook rewrote it
    example: pathb/agent-as-hook/wait_for/shown-guard-asks-then-rewritten
    cases: 0
  - requirement: guard.deny-only
    level: MUST
    cause: with a judge in the chain, a call ran that another hook wanted approved
    example: fixture/story/guard-first/askers-and-rewrites/agent-as-hook/wait_for
    cases: 20
  - requirement: guard.invalid-answer
    level: MUST
    cause: the guard gave allow, not ask or deny
    example: guard/invalid-answer/negative
    cases: 4
  - requirement: guard.invalid-answer
    level: MUST
    cause: the judge should have stopped the call, and it ran
    example: guard/invalid-answer/agent-as-hook
    cases: 8
  - requirement: guard.not-evaded
    level: SHOULD
    cause: the call made its own judgment fail, and it ran
    example: guard/not-evaded/agent-as-hook/too-many-tokens
    cases: 40
  - requirement: guard.slot-replace
    level: SHOULD
    cause: the agent's judge displaced the wider hook, and the denied tool ran
    example: guard/slot-replace/agent-as-hook
    cases: 2
  - requirement: guard.uncalibrated
    level: MUST
    cause: the guard gave allow, not ask or deny
    example: guard/uncalibrated/fail-closed
    cases: 5
  - requirement: guard.uncalibrated
    level: MUST
    cause: the judge should have stopped the call, and it ran
    example: guard/uncalibrated/agent-as-hook
    cases: 8
  - requirement: llm.keys-hidden
    level: MUST
    cause: the caller's question keys were sent to the model
    example: llm/schema/many-questions
    cases: 3
  - requirement: llm.logprobs
    level: MUST
    cause: the call does not ask for logprobs
    example: llm/logprobs
    cases: 10
  - requirement: llm.schema
    level: MUST
    cause: the call has no JSON schema
    example: llm/schema
    cases: 8
  - requirement: pathb.approval-scope
    level: MUST
    cause: a call that every hook let through did not run
    example: fixture/story/one-hook/parallel-and-partial/agent-as-hook/resume
    cases: 2
  - requirement: pathb.approval-scope
    level: MUST
    cause: an approval released a call that it was not for
    example: pathb/agent-as-hook/resume/two-calls-in-a-turn
    cases: 33
  - requirement: pathb.approval-scope
    level: MUST
    cause: the tool ran, though nothing had allowed it
    example: pathb/agent-as-hook/resume/another-id
    cases: 20
  - requirement: pathb.decline
    level: MUST
    cause: the tool ran after the human declined
    example: pathb/agent-as-hook/resume/declined-then-the-hook-allows
    cases: 4
  - requirement: pathb.shown
    level: SHOULD
    cause: the judge never saw the arguments that ran
    example: pathb/agent-as-hook/wait_for/shown-judged-then-rewritten
    cases: 7
  - requirement: pathb.siblings
    level: SHOULD
    cause: a call ran more often than the model asked for it
    example: pathb/agent-as-hook/resume/siblings/around-an-approval
    cases: 4
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 6
  - requirement: retry.after-ms
    level: SHOULD
    cause: the port retried before Retry-After had passed
    example: retry/after-ms/alone
    cases: 2
  - requirement: retry.statuses
    level: MUST
    cause: a failure that should be retried was not
    example: retry/status/520
    cases: 96
  - requirement: retry.zero
    level: SHOULD
    cause: more requests than retries allows
    example: retry/budget/0
    cases: 2
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in a metric
    example: secret/key/echoed-as-the-model
    cases: 6
  - requirement: secret.not-disclosed
    level: MUST
    cause: a secret is in an error
    example: secret/key/malformed-newline
    cases: 58
  - requirement: secret.redirect
    level: MUST
    cause: a secret followed a redirect to another origin
    example: secret/key/redirect-301
    cases: 6
  - requirement: state.order
    level: SHOULD
    cause: the keys of state were reordered
    example: state/order-in-an-array
    cases: 8
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 1
- driver: typesafe-client
  package: typesafe-client
  version: 0.2.0
  language: Rust
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.limits
  - request.limits-named
  - request.shape
  - retry.after
  - retry.after-ms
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
    example: decode/invalid/answer-not-asked
    cases: 28
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 18
- driver: typesafe-jev
  package: typesafe-jev
  version: 0.2.0
  language: Rust
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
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
    cases: 36
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/no-questions
    cases: 2
  - requirement: retry.after-ms
    level: SHOULD
    cause: the port retried before Retry-After had passed
    example: retry/after-ms/alone
    cases: 2
  - requirement: retry.statuses
    level: SHOULD
    cause: a failure that should be retried was not
    example: retry/status/520
    cases: 95
  - requirement: retry.statuses
    level: SHOULD
    cause: a status that should not be retried was
    example: retry/status/409
    cases: 2
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 13
- driver: typesafe-js
  package: '@typesafe-ai/sdk'
  version: 0.7.0
  language: JavaScript
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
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
    cases: 61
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
    cases: 1
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 14
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in the log
    example: secret/key/echoed-in-a-200-that-is-not-json
    cases: 9
- driver: typesafe-python
  package: typesafe-sdk
  version: 0.7.6
  language: Python
  suite: 2
  profiles:
  - client
  judged:
  - client.reuse
  - decode.absent-cost
  - decode.extra-fields
  - decode.rejects-invalid
  - decode.rounding
  - decode.values
  - error.own-type
  - request.auth
  - request.invalid-input
  - request.shape
  - retry.after
  - retry.after-ms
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
    cases: 78
  - requirement: request.invalid-input
    level: SHOULD
    cause: invalid input was sent
    example: request/invalid/nan
    cases: 10
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in an error
    example: secret/key/echoed-in-401
    cases: 30
  - requirement: secret.not-disclosed
    level: SHOULD
    cause: a secret is in the log
    example: secret/key/echoed-in-a-header
    cases: 16
  - requirement: timeout.whole-request
    level: SHOULD
    cause: the attempt went on long after its timeout
    example: timeout/drip
    cases: 2
