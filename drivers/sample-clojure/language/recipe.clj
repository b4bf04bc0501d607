(require '[jev.classifier :as classifier] '[jev.judge :as judge] '[jev.rule :as rule])

(def jev
  (classifier/system-one
   {:base-url (System/getenv "JEV_URL"), :model "jev-latest", :api-key-env "TYPESAFE_API_KEY"}))

(def risk
  (judge/judge {:on :command
                :ask (constantly {:risk {:type :score
                                         :instructions "How risky is this?"
                                         :criteria ["none" "low" "high" "severe"]}})
                :rule (rule/bands {:ask-at 1.5, :deny-at 2.5})}))

(-> (risk jev {:state {:command "rm -rf ./build", :user "kept private"}}) :kept first name println)
