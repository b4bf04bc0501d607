alias Jev.{Classifier, Endpoint, Judge, Question, Rule}

Endpoint.start()
endpoint = %Endpoint{base_url: System.fetch_env!("JEV_URL"), api_key_env: "TYPESAFE_API_KEY"}
classifier = Classifier.system_one(endpoint, "jev-latest")
levels = ~w(none low high severe)
question = %Question{type: :score, instructions: "How risky is this?", criteria: levels}
risk = %Judge{on: & &1.command, ask: fn _ -> %{risk: question} end, rule: Rule.bands(1.5, 2.5)}
verdict = Judge.rule(risk, classifier, %{command: "rm -rf ./build", user: "kept private"})
IO.puts(hd(verdict.kept))
