(ns jev.rule
  "A rule is a function from a Decision, and the last Verdict on the same subject or nil,
  to :kept (most probable first) and :evidence. Thresholds live here, in code."
  (:require
   [jev.error :refer [fail]]
   [jev.json :as json]))

(def ^:private clearance
  "Identical calls spread over about 0.05, so a nearer boundary flips from run to run."
  (- 0.1 1e-9))

(defn- shares [answers]
  (let [[only & others] (vals answers)]
    (cond
      (and (:choice only) (not others)) (:probabilities only)
      (every? :noul (vals answers)) (update-vals answers :noul)
      :else (fail :input "only one choice, or any number of nouls, can be ranked"))))

(defn- ranked [select {:keys [answers]}]
  (let [evidence (shares answers)
        ;; The second sort is stable, so ties stay in key order.
        ranking (->> evidence (sort-by key json/key-order) (sort-by val >))]
    {:kept (mapv key (select ranking)), :evidence evidence}))

(defn one
  "The chosen item; or, of several nouls, the most probable."
  [decision _previous]
  (let [choice (-> decision :answers vals first :choice)]
    (cond-> (ranked #(take 1 %) decision)
      choice (assoc :kept [choice]))))

(defn top-k [k]
  (when-not (pos-int? k)
    (fail :input "top-k keeps at least one item"))
  (fn [decision _previous]
    (ranked #(take k %) decision)))

(defn at-least [threshold]
  (fn [decision _previous]
    (ranked (partial filter #(>= (val %) threshold)) decision)))

(defn- value [answer]
  (or (:score answer)
      (:noul answer)
      (fail :input "bands rule on nouls and scores, not on a choice")))

(defn bands
  "Allows below :ask-at, denies from :deny-at, and asks between. The strictest question wins.
  :warn hears of each :expected value that is too near a boundary."
  [{:keys [ask-at deny-at hysteresis allow-uncalibrated expected warn]
    :or {hysteresis 0, warn println}}]
  (when-not (and (<= ask-at deny-at) (>= hysteresis 0))
    (fail :input "bands need ask-at <= deny-at and hysteresis >= 0"))
  (doseq [typical expected
          boundary [ask-at deny-at]
          :when (and (zero? hysteresis) (< (abs (- typical boundary)) clearance))]
    (warn (str "the boundary " boundary " is within 0.1 of the expected " typical)))
  (fn [{:keys [answers calibrated]} {[held] :kept}]
    (when-not (or calibrated allow-uncalibrated)
      (fail :uncalibrated "bands need a calibrated Decision"))
    (let [evidence (update-vals answers value)
          worst (apply max (vals evidence))
          ;; Hysteresis delays leaving a stricter band, and never entering one.
          reaches? (fn [boundary holding] (>= worst (- boundary (if (holding held) hysteresis 0))))]
      {:kept [(cond
                (reaches? deny-at #{:deny}) :deny
                (reaches? ask-at #{:ask :deny}) :ask
                :else :allow)]
       :evidence evidence})))
