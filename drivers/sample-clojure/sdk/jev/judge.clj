(ns jev.judge
  "A judge is a function from a classifier and a map of :state, :items and :previous
  to a Verdict. An item has a :name, and a :description or, for an agent, :does."
  (:require
   [jev.error :refer [fail]]))

(defn judge
  ":on picks all that the classifier may see of the state. :ask gives the questions for the items."
  [{:keys [on ask rule], :or {on identity}}]
  (fn [classifier {:keys [state items previous]}]
    (let [decision (classifier (on state) (ask items))]
      (merge (rule decision previous) (select-keys decision [:model :calibrated])))))

(defn tree
  "Judges in sequence. Each is offered only the items that the last one kept."
  [first-judge & others]
  (fn [classifier subject]
    (let [verdict (first-judge classifier subject)
          left (filter (comp (set (:kept verdict)) :name) (:items subject))]
      (if (and others (seq left))
        (-> ((apply tree others) classifier (assoc subject :items left))
            (update :calibrated #(and % (:calibrated verdict))))
        verdict))))

(defn choice-over [instructions items]
  (let [options (into {} (map (juxt :name (some-fn :description :does))) items)]
    (when (< (count options) (count items))
      (fail :input "two items have one name"))
    {:type :choice, :instructions instructions, :criteria options}))
