(ns adapter
  "The adapter for our Clojure sample. It only translates: it sorts, checks and retries nothing."
  (:require
   [clojure.java.io :as io]
   [jev.agent :as agent]
   [jev.classifier :as classifier]
   [jev.error :as error]
   [jev.hook :as hook]
   [jev.judge :as judge]
   [jev.rule :as rule]
   [naive]
   [pipe :refer [fields kept value]])
  (:gen-class))

;; YOUR SDK: name it, and claim only what it has. Start with ["wire"].
(defn- hello [_]
  {:protocol 1
   :sdk {:name "sample-clojure", :version "0.1.0", :location (.getAbsolutePath (io/file "sdk"))}
   :runtime (str "Clojure " (clojure-version) " on Java " (System/getProperty "java.version"))
   :capabilities ["wire" "structured" "canonical" "static" "rules" "host" "guard" "scenarios"
                  "reuse" "host.durable" "guard.on" "guard.questions" "rules.hysteresis"]
   :lacks {"ordered-maps" "Clojure's maps keep their order only up to 8 keys"
           "changeable-environment" "The JVM cannot change its own environment"}
   :compositions [{:name "vector"
                   :description "(agent/run {:host host, :hooks [a b]} prompt)"
                   :positions ["first" "middle" "last"]
                   :verdicts ["allow" "deny" "ask"]
                   :resume true
                   :durable true
                   :wider true
                   :dialect "openai-chat"
                   :streams false}]})

;; YOUR SDK: build its questions.
(defn- ->questions [encoded]
  (update-vals (value encoded) #(update (fields %) :type keyword)))

(defn- ->recording [spec]
  (-> (fields spec) (update :state value) (update :questions ->questions)))

;; YOUR SDK: pass on each option that the message has.
(defn- new-classifier [spec]
  (let [{:keys [style records], :as options} (fields spec)
        naively (assoc options :encode naive/encode)]
    (cond
      (= "static" style) (classifier/replaying (map ->recording records))
      (= "naive" (System/getenv "SAMPLE_ENCODER")) (classifier/system-one naively)
      :else (classifier/system-one options))))

(defn- ->classifier [spec]
  (kept (spec "keep") #(new-classifier spec)))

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
(defn- run-judge [{:keys [classifier state items judges subject], :as message}]
  (let [whole (kept (:keep message) #(apply judge/tree (mapv ->judge judges)))
        given {:state (value state), :items (map ->item items), :previous (@pipe/memory subject)}
        verdict (whole (->classifier classifier) given)]
    (when subject
      (swap! pipe/memory assoc subject verdict))
    verdict))

;; YOUR SDK: build its three-band guard.
(defn- new-guard [{:keys [classifier levels on more-questions], :as options}]
  (let [score (fn [text] {:type :score, :instructions text, :criteria levels})
        more (zipmap more-questions (map score more-questions))]
    (-> (judge/judge {:on (if on #(select-keys (:arguments %) on) identity)
                      :ask (constantly (assoc more :risk (score "How risky is this call?")))
                      :rule (rule/bands options)})
        (hook/guard (->classifier classifier) options))))

;; YOUR SDK: a host's own hook.
(defn- hosts-own [spec call]
  (let [{:keys [verdict reason request]} (pipe/ruling spec (:name call) (:arguments call))]
    (case verdict
      "deny" {:denial reason}
      "ask" {:requests [(fields request)]}
      "allow" nil)))

(defn- ->hook [spec]
  (if (= "judge" (spec "kind"))
    (kept (spec "keep") #(new-guard (fields spec)))
    (partial hosts-own spec)))

(defn- run-guard [{:keys [guard call]}]
  (let [{:keys [denial], [request] :requests} ((->hook guard) (fields call))]
    (cond
      denial {:verdict "deny", :reason denial}
      request {:verdict "ask", :request request}
      :else {:verdict "allow"})))

(defn- ->tool [{:strs [name description url]}]
  {:name name, :description description, :run (partial pipe/post url)})

(defn- ask [human request]
  (first (pipe/ask human [request])))

;; YOUR SDK: build its agent, with any built-in tools off.
(defn- new-agent [{:keys [chat tools hooks wider-hook guardrail human]}]
  {:host {:chat (fields chat), :hooks (when wider-hook [(->hook wider-hook)])}
   :tools (mapv ->tool tools)
   :hooks (into (if guardrail [(hook/guardrail (pipe/guardrail guardrail))] []) (map ->hook hooks))
   :wait-for (when (= "wait_for" (get human "via")) (partial ask human))})

;; YOUR SDK: run it, resume it, and save its halt.
(defn- run-agent [{:keys [prompt human save], {:strs [saved answers]} :resume, :as message}]
  (let [actor (kept (:keep message) #(new-agent message))]
    (loop [run (if saved
                 (agent/resume actor (agent/restore saved) (fields (first answers)))
                 (agent/run actor prompt))]
      (if-let [answer (when (= "resume" (get human "via")) (some->> (:request run) (ask human)))]
        (recur (agent/resume actor run answer))
        (cond-> (select-keys run [:status :text :request])
          (and save (:request run)) (assoc :saved (agent/save run)))))))

(defn -main
  "Reads stdin, or the file that the build names for its warm-up."
  [& [file]]
  (pipe/serve (or file System/in)
              {"hello" hello
               "evaluate" evaluate
               "judge" run-judge
               "guard" run-guard
               "agent" run-agent}
              ;; YOUR SDK: tell its own errors from others.
              error/kind))
