(ns pipe
  "The adapter protocol for any Clojure SDK. Nothing here needs changing."
  (:require
   [clojure.data.json :as json]
   [clojure.java.io :as io]
   [clojure.string :as str])
  (:import
   (java.net URI)))

(def ^:private events (atom []))

(defn warning [text]
  (swap! events conj {:event "warning", :text text}))

(defn fields
  "One of the protocol's objects, with keywords for keys: :base-url for base_url."
  [object]
  (update-keys object #(keyword (str/replace % \_ \-))))

(defn value
  "Host data, from the protocol's form."
  [encoded]
  (cond
    (vector? encoded) (mapv value encoded)
    (map? encoded) (let [[tag content] (first encoded)]
                     (case tag
                       "map" (into {} (value content))
                       "int" (parse-long content)
                       "float" (parse-double content)
                       "symbol" (keyword content)
                       "utf16" (str/join (map char content))))
    :else encoded))

(defn- write
  "data.json writes ASCII unless told otherwise."
  [data]
  (json/write-str data :key-fn #(if (keyword? %) (str/replace (name %) \- \_) %)))

(defn post
  "Calls the mock, as a tool or a human does."
  [url payload]
  (let [connection (doto (.openConnection (.toURL (URI/create url))) (.setDoOutput true))]
    (spit (.getOutputStream connection) (write payload))
    (slurp (.getInputStream connection))))

(defn- outcome [operation own-error? message]
  (try
    (if operation
      {:ok (operation message)}
      {:error {:kind "adapter", :message "no such operation"}})
    (catch Exception e
      {:error {:kind (if (own-error? e) "sdk" "stray")
               :type (.getName (class e))
               :message (str (ex-message e))
               :detail (pr-str (:via (Throwable->map e)))}})))

(defn serve
  "Answers messages until the input ends."
  [input operations own-error?]
  (let [replies *out*]
    (binding [*out* *err*]
      (doseq [line (line-seq (io/reader input))
              :let [{:keys [id op], :as message} (fields (json/read-str line))]]
        (reset! events [])
        (let [reply (assoc (outcome (operations op) own-error? message) :id id, :events @events)]
          (.write replies (str (write reply) "\n"))
          (.flush replies))))))
