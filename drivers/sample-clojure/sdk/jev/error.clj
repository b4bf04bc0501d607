(ns jev.error
  "The SDK's one error. It never quotes a reply, because a server may echo the key.")

(defn fail
  "Throws. The kind is :input for the host's mistake, :backend when no valid reply
  was to be had, or :uncalibrated."
  [kind message]
  (throw (ex-info message {::kind kind})))

(defn kind
  "The kind of one of our errors, or nil for any other."
  [error]
  (::kind (ex-data error)))
