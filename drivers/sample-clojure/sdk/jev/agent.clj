(ns jev.agent
  "A loop over an OpenAI-style chat model and its tools, which a hook can suspend (path B).

  An agent is a map of :host, :tools, :hooks and, to have Requests answered inline, :wait-for.
  The host is what agents share: :chat, and :hooks that are heard before the agent's own."
  (:require
   [clojure.edn :as edn]
   [jev.endpoint :as endpoint]
   [jev.error :refer [fail]]
   [jev.hook :as hook]
   [jev.json :as json]))

(def ^:private max-turns 20)

(defn- declared [tool]
  {:type "function"
   :function (assoc (select-keys tool [:name :description]) :parameters {:type "object"})})

(defn- ->call
  "Arguments that do not parse become nil."
  [{:strs [id function]}]
  {:id id
   :name (get function "name")
   :arguments (try
                (json/parse (get function "arguments"))
                (catch clojure.lang.ExceptionInfo _ nil))})

(defn- take-turn [{{:keys [chat]} :host, :keys [tools]} {:keys [messages turns]}]
  (when (= max-turns turns)
    (fail :backend (str "the model was not done after " max-turns " turns")))
  (let [body (cond-> {:model (:model chat), :messages messages}
               (seq tools) (assoc :tools (map declared tools)))
        reply (endpoint/post chat "/chat/completions" (json/canonical body))
        message (or (get-in reply ["choices" 0 "message"])
                    (fail :backend "the chat reply has no message"))
        calls (mapv ->call (get message "tool_calls"))]
    (cond-> {:messages (conj messages message), :turns (inc turns), :calls calls}
      (empty? calls) (assoc :status :done, :text (str (get message "content"))))))

(defn- close-call [{[call & others] :calls, :as run} result]
  (-> (assoc run :calls others)
      (update :messages conj {:role "tool", :tool_call_id (:id call), :content result})))

(defn- release
  "Runs the call in hand, unless it still waits on a Request.
  A pending run holds that call, so an Answer can free no other."
  [{:keys [tools]} {[call] :calls, :as run} [request & others]]
  (if request
    (assoc run :status :pending, :request request, :queued others)
    (close-call run (if-let [tool (first (filter #(= (:name call) (:name %)) tools))]
                      ((:run tool) (:arguments call))
                      "error: no such tool"))))

(defn- hear-hooks [{:keys [host hooks], :as agent} {[call] :calls, :as run}]
  (let [{:keys [denial requests]} ((hook/chain (concat (:hooks host) hooks)) call)]
    (if denial
      (close-call run (str "error: denied: " denial))
      (release agent run requests))))

(defn- answered [agent {:keys [request queued], :as pending} {:keys [id ok]}]
  (when-not (and request (= id (:id request)))
    (fail :input "this is not an Answer to the pending Request"))
  (let [run (dissoc pending :status :request :queued)]
    (if (true? ok)
      (release agent run queued)
      (close-call run "error: a human declined this call"))))

(defn- work [{:keys [wait-for], :as agent} {:keys [status request calls], :as run}]
  (cond
    (and request wait-for) (recur agent (answered agent run (wait-for request)))
    status run
    (empty? calls) (recur agent (take-turn agent run))
    (map? (:arguments (first calls))) (recur agent (hear-hooks agent run))
    :else (recur agent (close-call run "error: the arguments are not a JSON object"))))

(defn run
  "Works until the :status is :done, with :text, or :pending, with a :request."
  [agent prompt]
  (work agent {:messages [{:role "user", :content prompt}], :turns 0}))

(defn resume
  "Goes on from a pending run, given an Answer: the Request's :id, and :ok."
  [agent pending answer]
  (work agent (answered agent pending answer)))

(defn save
  "A pending run as text, for `restore` in any process. Keep it where only the host can write."
  [pending]
  (binding [*print-length* nil, *print-level* nil]
    (pr-str pending)))

(defn restore [text]
  (edn/read-string text))
