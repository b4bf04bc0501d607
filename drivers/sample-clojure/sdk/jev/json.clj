(ns jev.json
  "data.json reads. Writing is ours, since its escapes and key order are not canonical."
  (:require
   [clojure.data.json :as json]
   [clojure.string :as str]
   [jev.error :refer [fail]])
  (:import
   (java.nio.charset StandardCharsets)
   (java.util Arrays)))

(defn utf-8 ^bytes [^String text]
  (.getBytes text StandardCharsets/UTF_8))

(defn key-order
  "Not `compare`, whose order is UTF-16's and puts U+1F600 before U+FF5E."
  [a b]
  (Arrays/compareUnsigned (utf-8 a) (utf-8 b)))

(defn plain-name
  "A string or keyword as it goes on the wire: no colon, and no namespace lost."
  [k]
  (cond
    (string? k) k
    (keyword? k) (subs (str k) 1)
    :else (fail :input "a key is neither a string nor a keyword")))

(defn parse [text]
  (try
    (json/read-str (str/trim text) :extra-data-fn json/on-extra-throw)
    (catch Exception _ ; The cause would quote the text.
      (fail :backend "the reply is not JSON"))
    (catch StackOverflowError _ ; data.json recurses, and has no limit of its own.
      (fail :backend "the reply is nested too deeply"))))

(defn- write-string [^StringBuilder out ^String text]
  (.append out "\"")
  (loop [at 0]
    (when (< at (.length text))
      (let [point (long (.codePointAt text at))
            brief (.indexOf "\"\\\b\f\n\r\t" (int point))]
        (cond
          (>= brief 0) (-> out (.append "\\") (.append (.charAt "\"\\bfnrt" brief)))
          (< point 0x20) (.append out (format "\\u%04x" point))
          ;; getBytes would send a question mark in its place.
          (and (>= point 0xD800) (<= point 0xDFFF)) (fail :input "a string holds a lone surrogate")
          :else (.appendCodePoint out (int point)))
        (recur (+ at (Character/charCount (int point)))))))
  (.append out "\""))

(defn- write-each [^StringBuilder out ^String open ^String close write-one items]
  (.append out open)
  (doseq [[at item] (map-indexed vector items)]
    (when (pos? at)
      (.append out ","))
    (write-one item))
  (.append out close))

(defn- write [^StringBuilder out value]
  (cond
    (or (string? value) (keyword? value))
    (write-string out (plain-name value))

    ;; Sorted pairs are written as they are. Put back in a map, only 8 would keep their order.
    (map? value)
    (write-each out "{" "}"
                (fn [[k member]]
                  (write out k)
                  (.append out ":")
                  (write out member))
                (sort-by first key-order (for [[k member] value] [(plain-name k) member])))

    (sequential? value)
    (write-each out "[" "]" #(write out %) value)

    (nil? value)
    (.append out "null")

    (or (boolean? value) (integer? value) (and (float? value) (Double/isFinite (double value))))
    (.append out (str value))

    :else
    (fail :input (str "JSON cannot hold this " (.getSimpleName (class value))))))

(defn canonical
  "The canonical form: compact, with keys sorted at every depth."
  [value]
  (str (doto (StringBuilder.) (write value))))
