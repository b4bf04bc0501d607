(ns jev.decision
  "A reply becomes a Decision only if it fits its questions. Nothing is repaired or defaulted."
  (:require
   [jev.error :refer [fail]]
   [jev.rounding :as rounding]))

(defn- check [holds fault]
  (when-not holds
    (fail :backend (str "invalid reply: " fault))))

(defn- number [value highest]
  (check (and (number? value) (<= 0 value highest)) "a number is absent or out of range")
  (double value))

(defn- tokens [value]
  (check (nat-int? value) "a token count is not a whole number")
  value)

(defn- covers? [said asked]
  (and (map? said) (= (set (keys said)) (set (keys asked)))))

(defn- distribution [said offered]
  (check (covers? said offered) "the probabilities are not of what was offered")
  (let [shares (update-vals said #(number % 1))]
    (check (rounding/explains-sum? (vals shares)) "the probabilities do not add up to 1")
    shares))

(defn- choice-answer [{:strs [choice probabilities confidence]} options]
  (let [shares (distribution probabilities options)]
    (check (contains? shares choice) "the choice was never offered")
    (check (rounding/could-lead? (shares choice) (vals shares)) "the choice is not the likeliest")
    {:choice choice, :probabilities shares, :confidence (number confidence 1)}))

(defn- score-answer [{:strs [score probabilities confidence legend]} rubric]
  (let [levels (map str (range (count rubric)))
        offered (zipmap levels rubric)
        legend (if (nil? legend) offered legend)
        shares (distribution probabilities offered)
        score (number score (dec (count rubric)))]
    (check (covers? legend offered) "the legend does not cover the rubric")
    (check (rounding/explains-score? score (mapv shares levels))
           "the score disagrees with its probabilities")
    {:score score, :probabilities shares, :confidence (number confidence 1), :legend legend}))

(defn- answer [said {:keys [type criteria]}]
  ;; The ADR's shapes have no type, so only a wrong one is a fault.
  (check (and (map? said) (= (name type) (get said "type" (name type)))) "a type is wrong")
  (case type
    :noul {:noul (number (said "noul") 1)}
    :choice (choice-answer said criteria)
    :score (score-answer said criteria)))

(defn decode
  "The Decision in a parsed reply. Question keys and option names are strings."
  [reply questions]
  (check (map? reply) "it is not an object")
  (let [{:strs [model answers usage calibrated]} reply]
    (check (covers? answers questions) "it does not answer exactly what was asked")
    (check (string? model) "it names no model")
    (check (contains? #{true false nil} calibrated) "calibrated is no boolean")
    {:model model
     :answers (into {} (for [[k question] questions] [k (answer (answers k) question)]))
     :usage {:input-tokens (tokens (get usage "input_tokens"))
             :output-tokens (tokens (get usage "output_tokens"))}
     :calibrated (not (false? calibrated))}))
