(ns jev.rounding
  "The wire rounds to two decimals. A reply is explained if true probabilities within 0.005
  of its shares, none negative and summing to 1, could have given it.")

(def ^:private half-step 0.005)
(def ^:private float-error 1e-9)

(defn- at-most? [a b] (<= a (+ b float-error)))
(defn- least [share] (max 0 (- share half-step)))
(defn- most [share] (+ share half-step))
(defn- spare [shares] (- 1 (reduce + (map least shares))))

(defn explains-sum? [shares]
  (and (at-most? 0 (spare shares)) (at-most? 1 (reduce + (map most shares)))))

(defn could-lead?
  "Whether the chosen share, at its highest, can top the others while they still sum to 1."
  [chosen shares]
  (let [top (min (most chosen) (+ (least chosen) (spare shares)))]
    (and (at-most? (least (apply max shares)) top)
         (at-most? 1 (reduce + (map #(min (most %) top) shares))))))

(defn- mean-favouring
  "The mean level, if each share has its least and what is left goes to the levels in this order."
  [levels shares]
  (loop [[level & others] levels, left (spare shares), mean 0.0]
    (if level
      (let [share (nth shares level)
            extra (min left (- (most share) (least share)))]
        (recur others (- left extra) (double (+ mean (* level (+ (least share) extra))))))
      mean)))

(defn explains-score? [score shares]
  (let [levels (range (count shares))]
    (and (at-most? (mean-favouring levels shares) (+ score half-step))
         (at-most? (- score half-step) (mean-favouring (reverse levels) shares)))))
