(ns adapter
  "The adapter for our Clojure sample. It only translates: it sorts, checks and retries nothing."
  (:require
   [clojure.data.json :as json]
   [jev.agent :as agent]
   [jev.classifier :as classifier]
   [jev.error :as error]
   [jev.hook :as hook]
   [jev.judge :as judge]
   [jev.rule :as rule]
   [naive]
   [pipe :refer [fields value]])
  (:gen-class))

;; YOUR SDK: name it, and claim only what it has. Start with ["wire"].
(defn- hello [_]
  {:protocol 1
   :sdk {:name "sample-clojure", :version "0.1.0"}
   :runtime (str "Clojure " (clojure-version) " on Java " (System/getProperty "java.version"))
   :capabilities ["wire" "structured" "canonical" "static" "rules" "host" "guard"]
   :lacks {"ordered-maps" "Clojure's maps keep their order only up to 8 keys"
           "changeable-environment" "The JVM cannot change its own environment"}
   :compositions [{:name "vector"
                   :description "(agent/run {:host host, :hooks [a b]} prompt)"
                   :positions ["first" "middle" "last"]
                   :verdicts ["allow" "deny" "ask"]
                   :resume true
                   :wider true}]})

;; YOUR SDK: build its questions.
(defn- ->questions [encoded]
  (update-vals (value encoded) #(update (fields %) :type keyword)))

(defn- ->recording [spec]
  (-> (fields spec) (update :state value) (update :questions ->questions)))

;; YOUR SDK: pass on each option that the message has.
(defn- ->classifier [spec]
  (let [{:keys [style records], :as options} (fields spec)
        naively (assoc options :encode naive/encode)]
    (cond
      (= "static" style) (classifier/replaying (map ->recording records))
      (= "naive" (System/getenv "SAMPLE_ENCODER")) (classifier/system-one naively)
      :else (classifier/system-one options))))

;; YOUR SDK: call it, and return its Decision in the shape of a System One reply.
(defn- evaluate [{:keys [classifier state questions]}]
  ((->classifier classifier) (value state) (->questions questions)))

(defn- ->rule [{:keys [kind k threshold], :as spec}]
  (case kind
    "one" rule/one
    "top_k" (rule/top-k k)
    "at_least" (rule/at-least threshold)
    "bands" (rule/bands (assoc spec :warn pipe/warning))))

(defn- ->judge [{:strs [on questions choice_over rule]}]
  (judge/judge {:on (if on #(select-keys % on) identity)
                :ask #(if choice_over
                        {:pick (judge/choice-over choice_over %)}
                        (->questions questions))
                :rule (->rule (fields rule))}))

(defn- ->item [{:strs [kind name description]}]
  {:name name, (if (= "agent" kind) :does :description) description})

;; YOUR SDK: build its judges, and return the Verdict.
(defn- run-judge [{:keys [classifier state items judges]}]
  (let [whole (apply judge/tree (mapv ->judge judges))]
    (whole (->classifier classifier) {:state (value state), :items (map ->item items)})))

(defn- fixed [rulings call]
  (let [{:strs [verdict reason request]} (rulings (get (:arguments call) "command"))]
    (case verdict
      "deny" {:denial reason}
      "ask" {:requests [(fields request)]}
      nil)))

;; YOUR SDK: build its three-band guard, or a host's own hook.
(defn- ->hook [spec]
  (let [{:keys [rulings classifier levels], :as options} (fields spec)
        risk {:type :score, :instructions "How risky is this call?", :criteria levels}]
    (if rulings
      (partial fixed rulings)
      (-> (judge/judge {:ask (constantly {:risk risk}), :rule (rule/bands options)})
          (hook/guard (->classifier classifier) options)))))

(defn- ->guardrail [{:strs [returns async]}]
  (hook/guardrail (fn [_] (if async (future (value returns)) (value returns)))))

(defn- run-guard [{:keys [guard call]}]
  (let [{:keys [denial], [request] :requests} ((->hook guard) (fields call))]
    (cond
      denial {:verdict "deny", :reason denial}
      request {:verdict "ask", :request request}
      :else {:verdict "allow"})))

(defn- ->tool [{:strs [name description url]}]
  {:name name, :description description, :run (partial pipe/post url)})

;; YOUR SDK: run its own loop, with any built-in tools off.
(defn- run-agent [{:keys [chat prompt tools hooks wider-hook guardrail], {:strs [url via]} :human}]
  (let [ask #(json/read-str (pipe/post url %) :key-fn keyword)
        actor {:host {:chat (fields chat), :hooks (when wider-hook [(->hook wider-hook)])}
               :tools (map ->tool tools)
               :hooks (concat (when guardrail [(->guardrail guardrail)]) (map ->hook hooks))
               :wait-for (when (= "wait_for" via) ask)}]
    (loop [run (agent/run actor prompt)]
      (if-let [answer (when (= "resume" via) (some-> (:request run) ask))]
        (recur (agent/resume actor run answer))
        (select-keys run [:status :text :request])))))

(defn -main
  "Reads stdin, or the file that the build names for its warm-up."
  [& [file]]
  (pipe/serve (or file System/in)
              {"hello" hello
               "evaluate" evaluate
               "judge" run-judge
               "guard" run-guard
               "agent" run-agent}
              error/kind) ; YOUR SDK: tell its own errors from others.
  (shutdown-agents))
