(ns jev.error
  "The SDK's one error. It never quotes a reply, because a server may echo the key.")

(defn fail
  "Throws. The kind is :input when this request is at fault, :backend when the service would
  have failed any other too, or :uncalibrated. An HTTP status goes in the ex-data, as :status."
  ([kind message] (fail kind message nil))
  ([kind message status] (throw (ex-info message {::kind kind, :status status}))))

(defn kind
  "The kind of one of our errors, or nil for any other."
  [error]
  (::kind (ex-data error)))
