(ns jev.classifier
  "A classifier is a function from a state and questions to a Decision.

  A question is a map of :type (:noul, :choice or :score), :instructions and :criteria."
  (:require
   [jev.decision :as decision]
   [jev.endpoint :as endpoint]
   [jev.error :refer [fail]]
   [jev.json :as json]))

(defn- question->wire [{:keys [type instructions criteria]}]
  (when (and (not= :noul type) (empty? criteria))
    (fail :input "a choice needs options, and a score needs levels"))
  (cond-> {:type type, :instructions instructions}
    criteria (assoc :criteria (cond-> criteria (map? criteria) (update-keys json/plain-name)))))

(defn- ->wire [questions]
  (when (empty? questions)
    (fail :input "there are no questions"))
  (-> questions (update-keys json/plain-name) (update-vals question->wire)))

(defn system-one
  "Takes :base-url, :model and :api-key-env; and optionally :timeout, :retries and :encode."
  [{:keys [model encode], :or {encode json/canonical}, :as options}]
  (fn [state questions]
    (let [questions (->wire questions)
          body (encode {:model model, :questions questions, :state state})]
      (decision/decode (endpoint/post options "/systemone" body) questions))))

(defn replaying
  "The static backend, on maps of :state, :questions and :response (JSON text).
  A miss is an error, never a live call."
  [recordings]
  (let [replies (into {} (for [{:keys [state questions response]} recordings]
                           [(json/canonical [state (->wire questions)]) response]))]
    (fn [state questions]
      (let [questions (->wire questions)]
        (if-let [reply (replies (json/canonical [state questions]))]
          (decision/decode (json/parse reply) questions)
          (fail :input "nothing is recorded for this state and these questions"))))))
