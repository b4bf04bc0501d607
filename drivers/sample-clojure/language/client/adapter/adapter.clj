(ns adapter
  "The adapter for your System One client. It only translates: it sorts and checks nothing."
  (:require
   ;; YOUR SDK: require it here.
   [pipe])
  (:gen-class))

(defn- hello [_]
  {:protocol 1
   ;; YOUR SDK: its name and version.
   :sdk {:name "your-sdk", :version "0.0.0"}
   :runtime (str "Clojure " (clojure-version) " on Java " (System/getProperty "java.version"))
   ;; If it has no retries or timeout, claim "wire.requests" in place of "wire".
   :capabilities ["wire" "scenarios" "reuse"]
   :lacks {"ordered-maps" "Clojure's maps keep their order only up to 8 keys"
           "changeable-environment" "The JVM cannot change its own environment"}})

;; YOUR SDK: build its client from :base-url, :model and the key in the variable that :api-key-env
;; names. Pass on :timeout, in seconds, and :retries where the spec has them.
(defn- new-client [_spec]
  (throw (ex-info "fill in the places that are marked for your SDK in adapter/adapter.clj" {})))

;; YOUR SDK: call it. Each question has "type", "instructions" and "criteria". Return its Decision
;; in the shape of a System One reply: :model, :answers and :usage (:input-tokens, :output-tokens).
(defn- decide [client state questions]
  (client state questions))

(defn- evaluate [{:keys [classifier state questions]}]
  (let [spec (pipe/fields classifier)
        client (pipe/kept (:keep spec) #(new-client spec))]
    (decide client (pipe/value state) (pipe/value questions))))

;; YOUR SDK: tell its own errors from others.
(defn- own-error? [_error]
  false)

(defn -main []
  (pipe/serve System/in {"hello" hello, "evaluate" evaluate} own-error?))
