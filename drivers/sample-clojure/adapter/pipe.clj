(ns pipe
  "The adapter protocol for any Clojure SDK. Nothing here needs changing.

  `serve` reads the messages and calls the adapter's operations. It keeps objects between
  messages, overlaps the messages that are sent together, and reports each error."
  (:require
   [clojure.data.json :as json]
   [clojure.java.io :as io]
   [clojure.string :as str])
  (:import
   (java.net URI)))

(def events
  "What the host's callbacks have received for the message in hand."
  (atom []))

(def memory
  "Emptied when the next scenario starts."
  (atom {}))

(defn warning [text]
  (swap! events conj {:event "warning", :text text}))

(defn unrepresentable
  "Call this if the SDK's types cannot hold an awkward input."
  [message]
  (throw (ex-info message {::kind "unrepresentable"})))

(defn- fail-as-host [message]
  (throw (ex-info message {::kind "stray"})))

(defn kept
  "What `build` returns: anew, or only once if there is a name to keep it under."
  [keep-name build]
  (if keep-name
    (locking memory
      (when-not (contains? @memory keep-name)
        (swap! memory assoc keep-name (build)))
      (@memory keep-name))
    (build)))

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
  "Calls the mock, as a tool does."
  [url payload]
  (let [connection (doto (.openConnection (.toURL (URI/create url))) (.setDoOutput true))]
    (spit (.getOutputStream connection) (write payload))
    (slurp (.getInputStream connection))))

(defn ruling
  "What a host's hook says of a call: a :verdict, with a :reason, :request or :arguments."
  [{:strs [rulings url]} tool arguments]
  (let [said (if rulings
               (get rulings (get arguments "command") {"verdict" "allow"})
               (json/read-str (post url {:name tool, :arguments arguments})))]
    (when (= "throw" (said "verdict"))
      (fail-as-host "the host's hook failed"))
    (fields said)))

(defn guardrail
  "The guardrail that a message describes. An async one returns a future."
  [{:strs [returns async throws]}]
  (let [verdict #(if throws (fail-as-host "the host's guardrail failed") (value returns))]
    (fn [& _] (if async (future (verdict)) (verdict)))))

(defn ask
  "The human's Answer to each Request, as :id and :ok, or nil where there is none."
  [{:strs [url]} requests]
  (let [answers (json/read-str (post url requests) :key-fn keyword)]
    (if (vector? answers) answers (fail-as-host "the human's channel failed"))))

(defn- namespace-of [class-name]
  (first (str/split class-name #"\$")))

(defn- started-in-adapter?
  "An error that starts in the adapter's own lines is the adapter's bug, such as a typo."
  [operations ^Throwable error]
  (->> (.getStackTrace error)
       (map #(.getClassName ^StackTraceElement %))
       (remove #(re-find #"^(clojure|java|jdk|sun)\." %))
       (take 1)
       (map namespace-of)
       (some (hash-set "pipe" (namespace-of (.getName (class (operations "hello"))))))))

(defn- described [operations own-error? error]
  (let [causes (take-while some? (iterate ex-cause error))
        data (keep ex-data causes)]
    {:kind (cond
             (own-error? error) "sdk"
             (some ::kind data) (some ::kind data)
             (started-in-adapter? operations (last causes)) "adapter"
             :else "stray")
     :type (.getName (class error))
     :message (str (ex-message error))
     :detail (pr-str (:via (Throwable->map error)))
     :status (first (filter int? (mapcat (juxt :status :status-code (comp :status :response)) data)))}))

(defn- ending [operations own-error? {:keys [op messages], :as message}]
  (try
    (let [start #(future (ending operations own-error? (fields %)))
          result (cond
                   (= "together" op) {:replies (mapv deref (mapv start messages))}
                   (operations op) ((operations op) message)
                   :else (throw (ex-info (str "this adapter has no operation " op) {})))]
      (write result) ; A lazy result can still fail, or have no form as JSON.
      {:ok result})
    (catch Throwable error
      {:error (described operations own-error? error)})))

(defn serve
  "Answers messages until the input ends. `own-error?` tells the SDK's own errors from others."
  [input operations own-error?]
  (let [replies *out*
        last-scenario (volatile! nil)]
    ;; What the SDK prints would go to stdout, among the replies.
    (System/setOut System/err)
    (alter-var-root #'*out* (constantly *err*))
    (doseq [line (line-seq (io/reader input))
            :let [{:keys [id scenario], :as message} (fields (json/read-str line))]]
      (when (not= scenario @last-scenario)
        (reset! memory {}))
      (vreset! last-scenario scenario)
      (reset! events [])
      (let [reply (assoc (ending operations own-error? message) :id id, :events @events)]
        (.write replies (str (write reply) "\n"))
        (.flush replies)))
    (shutdown-agents)))
