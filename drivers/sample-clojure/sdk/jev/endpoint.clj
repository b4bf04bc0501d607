(ns jev.endpoint
  "A service, with its key and the one retry policy."
  (:require
   [clojure.string :as str]
   [jev.error :refer [fail]]
   [jev.json :as json])
  (:import
   (java.net URI)
   (java.net.http HttpClient HttpClient$Version HttpRequest HttpRequest$BodyPublishers HttpResponse HttpResponse$BodyHandlers)
   (java.util.concurrent ExecutionException)))

(def ^:private first-backoff-seconds 0.25)
(def ^:private longest-wait-seconds 30)

(def ^:private http
  "It follows no redirect, so the key stays with its origin."
  (-> (HttpClient/newBuilder) (.version HttpClient$Version/HTTP_1_1) .build))

(defn- request [{:keys [base-url api-key-env]} path body]
  (let [api-key (str/trim (or (System/getenv api-key-env) ""))
        builder (.header (HttpRequest/newBuilder) "Content-Type" "application/json")]
    ;; Checked here, because HttpRequest's own complaint would quote the key.
    (when-not (re-matches #"[ -~]*" api-key)
      (fail :input "the API key is not printable ASCII"))
    (when (seq api-key)
      (.header builder "Authorization" (str "Bearer " api-key)))
    (try
      (.uri builder (URI/create (str (str/replace base-url #"/+$" "") path)))
      (catch IllegalArgumentException _
        (fail :input "the base URL is not an http or https URL")))
    (.build (.POST builder (HttpRequest$BodyPublishers/ofByteArray (json/utf-8 body))))))

(defn- header-number [^HttpResponse reply header]
  (some->> (-> reply .headers (.firstValue header) (.orElse nil))
           (re-matches #"\d+(?:\.\d+)?")
           parse-double))

(defn- asked-seconds [reply]
  (or (some-> (header-number reply "retry-after-ms") (/ 1000))
      (header-number reply "retry-after")))

(defn- attempt
  "The result has no :status if no whole reply came."
  [request timeout]
  ;; HttpRequest's timeout ends with the headers, so a stalled body would outlast it.
  (let [pending (.sendAsync ^HttpClient http request (HttpResponse$BodyHandlers/ofString))]
    (try
      (if-let [^HttpResponse reply (deref pending (* 1000 timeout) nil)]
        {:status (.statusCode reply)
         :body (.body reply)
         :asked-wait (asked-seconds reply)
         :summary (str "HTTP " (.statusCode reply))}
        {:summary "timed out"})
      (catch ExecutionException e
        {:summary (str "the connection failed: " (.getSimpleName (class (ex-cause e))))})
      (finally
        (.cancel pending true)))))

(defn- retryable? [status]
  (or (contains? #{nil 408 429} status) (<= 500 status 599)))

(defn- outage?
  "A request's own size or text can bring on the other refusals, such as a firewall's 403."
  [status body]
  (or (retryable? status)
      (= 401 status)
      (and (= 400 status) (not (str/includes? body "max_tokens_exceeded")))))

(defn- backoff-seconds [retried]
  (min longest-wait-seconds (* first-backoff-seconds (Math/pow 2 retried))))

(defn post
  "Sends JSON text, and returns the parsed reply. :timeout is in seconds, for each attempt."
  [{:keys [timeout retries], :or {timeout 10, retries 2}, :as endpoint} path text]
  (let [request (request endpoint path text)]
    (loop [retried 0]
      (let [{:keys [status body asked-wait summary]} (attempt request timeout)
            wait (or asked-wait (backoff-seconds retried))]
        (cond
          (and status (<= 200 status 299))
          (json/parse body)

          (and (retryable? status) (< retried retries) (<= wait longest-wait-seconds))
          (do (Thread/sleep (long (* 1000 wait)))
              (recur (inc retried)))

          :else
          (fail (if (outage? status body) :backend :input) summary status))))))
