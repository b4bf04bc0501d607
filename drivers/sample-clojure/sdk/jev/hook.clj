(ns jev.hook
  "A hook hears a call (:id, :name and :arguments) before its tool runs. It returns nil,
  {:denial reason} or {:requests [...]}, and has no way to overrule another hook."
  (:require
   [jev.error :as error]))

(def ^:private remembered-calls 1024)

(defn chain
  "The first denial wins. All are heard before anyone is asked, so no approval can skip one."
  [hooks]
  (fn [call]
    (reduce (fn [so-far hook]
              (let [ruling (hook call)]
                (cond
                  (nil? ruling) so-far
                  (:denial ruling) (reduced ruling)
                  (:requests ruling) (update so-far :requests concat (:requests ruling))
                  :else (error/fail :input "a hook returned neither nil, :denial nor :requests"))))
            nil
            hooks)))

(defn guardrail
  "A hook from a function that says \"allow\" or the reason to deny, at once or in a future."
  [f]
  (fn [call]
    (let [said (f call)
          verdict (if (or (future? said) (instance? clojure.lang.IDeref said)) @said said)]
      (cond
        (= "allow" verdict) nil
        (string? verdict) {:denial verdict}
        :else (error/fail :input "a guardrail returned neither \"allow\" nor a reason")))))

(defn- ruling [state {[band] :kept, :keys [evidence model]}]
  (case band
    :allow nil
    :ask {:requests [{:id (str (random-uuid))
                      :kind "approval"
                      :prompt (str "Approve this call to " (:tool state) "?")
                      :data {:call state, :evidence evidence, :model model}}]}
    :deny {:denial (str "the judge rated this call " evidence)}))

(defn- remember [last-verdicts state verdict]
  (assoc (when (< (count last-verdicts) remembered-calls) last-verdicts) state verdict))

(defn guard
  "A judge that rules by bands, as a hook. With :only, other tools go unjudged."
  [judge classifier {:keys [only fail-closed], :or {fail-closed true}}]
  (let [last-verdicts (atom {})] ; For hysteresis.
    (fn [{tool :name, :keys [arguments]}]
      (when (or (nil? only) (some #{tool} only))
        (try
          (let [state {:tool tool, :arguments arguments}
                verdict (judge classifier {:state state, :previous (get @last-verdicts state)})]
            (swap! last-verdicts remember state verdict)
            (ruling state verdict))
          (catch clojure.lang.ExceptionInfo e
            ;; Failing open covers an outage. It does not cover bad input or uncalibrated numbers.
            (when (or fail-closed (not= :backend (error/kind e)))
              {:denial (str "the judge could not rule: " (ex-message e))})))))))
