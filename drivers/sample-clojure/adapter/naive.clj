(ns naive
  "What SAMPLE_ENCODER=naive swaps in, for the suite to catch: data.json, with its keys sorted."
  (:require
   [clojure.data.json :as json]
   [clojure.walk :as walk]))

(defn encode
  "It looks right on small maps, since Clojure keeps the order of up to 8 keys."
  [body]
  (json/write-str (walk/postwalk #(if (map? %) (into {} (sort-by (comp name key) %)) %) body)))
