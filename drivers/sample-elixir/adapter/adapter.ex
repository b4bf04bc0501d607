defmodule Adapter do
  @moduledoc "Our Elixir sample's adapter. It only translates: it sorts and checks nothing."
  import Pipe, only: [fields: 2, kept: 2, value: 1]
  alias Jev.{Agent, Chat, Classifier, Endpoint, Hook, Judge, Question, Rule}

  @types %{"noul" => :noul, "choice" => :choice, "score" => :score}

  def main do
    # YOUR SDK: start it, and name its own exceptions.
    Endpoint.start()

    operations = %{
      "hello" => &hello/1,
      "evaluate" => &evaluate/1,
      "judge" => &judge/1,
      "guard" => &guard/1,
      "agent" => &agent/1
    }

    Pipe.serve(operations, [Jev.Error])
  end

  # YOUR SDK: name it, and claim only what it has. Start with ["wire"].
  defp hello(_message) do
    %{
      protocol: 1,
      sdk: %{name: "sample-elixir", version: "0.1.0", location: Path.expand("sdk")},
      runtime: "Elixir #{System.version()} on OTP #{System.otp_release()}",
      capabilities:
        ~w(wire structured canonical static rules host guard scenarios reuse) ++
          ~w(host.durable guard.on guard.questions rules.hysteresis),
      lacks: %{
        "ordered-maps" => "Elixir's maps do not keep the order in which they were filled",
        "non-finite-numbers" => "The BEAM's floats have no NaN or infinity"
      },
      compositions: [
        %{
          name: "list",
          description: "Agent.run(%Agent{host: host, hooks: [a, b]}, prompt)",
          positions: ~w(first middle last),
          verdicts: ~w(allow deny ask),
          resume: true,
          durable: true,
          wider: true,
          dialect: "openai-chat",
          streams: false
        }
      ]
    }
  end

  # YOUR SDK: build its question types.
  defp questions(%{"questions" => encoded}) do
    Map.new(value(encoded), fn {key, q} ->
      {key,
       %Question{
         type: @types[q["type"]],
         instructions: q["instructions"],
         criteria: q["criteria"]
       }}
    end)
  end

  defp endpoint(spec) do
    endpoint = struct!(Endpoint, fields(spec, [:base_url, :api_key_env, :retries]))
    if spec["timeout"], do: %{endpoint | timeout: round(spec["timeout"] * 1000)}, else: endpoint
  end

  defp classifier(%{"classifier" => spec}), do: kept(spec, fn -> new_classifier(spec) end)

  # YOUR SDK: pass on each option that the message has.
  defp new_classifier(%{"style" => "static", "records" => records}) do
    Classifier.replaying(for r <- records, do: {value(r["state"]), questions(r), r["response"]})
  end

  defp new_classifier(spec) do
    case System.get_env("SAMPLE_ENCODER") do
      # For the suite to catch. It looks right on small maps, which are sorted up to 32 keys.
      "naive" -> Classifier.system_one(endpoint(spec), spec["model"], &JSON.encode!/1)
      _ -> Classifier.system_one(endpoint(spec), spec["model"])
    end
  end

  # YOUR SDK: call it, and return its Decision in the shape of a System One reply.
  defp evaluate(message) do
    Map.from_struct(classifier(message).(value(message["state"]), questions(message)))
  end

  # YOUR SDK: build its judges, and return the Verdict.
  defp judge(message) do
    items = Enum.map(message["items"], &Map.new(fields(&1, [:name, :description])))
    stages = kept(message, fn -> Enum.map(message["judges"], &stage/1) end)
    previous = Pipe.recall(message["subject"]) || []
    verdict = Judge.tree(stages, classifier(message), value(message["state"]), items, previous)
    if message["subject"], do: Pipe.remember(message["subject"], verdict.kept)
    verdict
  end

  defp stage(spec) do
    over = spec["choice_over"]

    %Judge{
      on: &if(spec["on"], do: Map.take(&1, spec["on"]), else: &1),
      ask: &if(over, do: %{pick: Judge.choice_over(over, &1)}, else: questions(spec)),
      rule: rule(spec["rule"])
    }
  end

  defp rule(%{"kind" => "one"}), do: Rule.one()
  defp rule(%{"kind" => "top_k", "k" => k}), do: Rule.top_k(k)
  defp rule(%{"kind" => "at_least", "threshold" => threshold}), do: Rule.at_least(threshold)

  defp rule(%{"ask_at" => ask_at, "deny_at" => deny_at} = spec) do
    options = fields(spec, [:expected, :hysteresis, :allow_uncalibrated])
    Rule.bands(ask_at, deny_at, [warn: &Pipe.warning/1] ++ options)
  end

  # YOUR SDK: build its three-band guard.
  defp new_guard(spec) do
    score = &%Question{type: :score, instructions: &1, criteria: spec["levels"]}
    more = Map.new(spec["more_questions"] || [], &{&1, score.(&1)})

    judge = %Judge{
      on: &if(spec["on"], do: Map.take(&1.arguments, spec["on"]), else: &1),
      ask: fn _items -> Map.put(more, "risk", score.("How risky is this call?")) end,
      rule: rule(spec)
    }

    Hook.guard(judge, classifier(spec), fields(spec, [:only, :fail_closed]))
  end

  defp hook(%{"kind" => "judge"} = spec), do: kept(spec, fn -> new_guard(spec) end)

  # YOUR SDK: build a guardrail, or a host's own hook.
  defp hook(%{"returns" => _} = spec), do: Hook.guardrail(fn _call -> Pipe.guardrail(spec) end)

  defp hook(spec) do
    fn call ->
      case Pipe.ruling(spec, call.name, call.arguments) do
        %{"verdict" => "allow"} -> :pass
        %{"reason" => reason} -> {:deny, reason}
        %{"request" => request} -> {:ask, Map.new(fields(request, [:id, :kind, :prompt, :data]))}
      end
    end
  end

  defp guard(%{"guard" => spec, "call" => call}) do
    case hook(spec).(Map.new(fields(call, [:id, :name, :arguments]))) do
      :pass -> %{verdict: "allow"}
      {:deny, reason} -> %{verdict: "deny", reason: reason}
      {:ask, request} -> %{verdict: "ask", request: request}
    end
  end

  # YOUR SDK: build its agent, with any built-in tools off.
  defp new_agent(%{"chat" => chat} = message) do
    %Agent{
      host: %{
        chat: %Chat{endpoint: endpoint(chat), model: chat["model"]},
        hooks: Enum.map(List.wrap(message["wider_hook"]), &hook/1)
      },
      tools: Enum.map(message["tools"] || [], &tool/1),
      hooks: Enum.map(List.wrap(message["guardrail"]) ++ message["hooks"], &hook/1),
      wait_for: if(message["human"]["via"] == "wait_for", do: &ask(message, &1))
    }
  end

  defp tool(%{"name" => name, "description" => description, "url" => url}) do
    %{name: name, description: description, run: &Pipe.post(url, &1)}
  end

  defp ask(message, request), do: message |> Pipe.ask([request]) |> answer()

  defp answer([nil]), do: nil
  defp answer([given]), do: %{id: given["id"], ok: given["ok"]}

  # YOUR SDK: run it, resume it, and save its halt.
  defp agent(message) do
    agent = kept(message, fn -> new_agent(message) end)

    run =
      case message["resume"] do
        nil -> Agent.run(agent, message["prompt"])
        halt -> Agent.resume(agent, Agent.load(halt["saved"]), answer(halt["answers"]))
      end

    finish(run, agent, message)
  end

  defp finish({:done, text}, _agent, _message), do: %{status: "done", text: text}

  defp finish({:pending, request, halt}, agent, message) do
    if answer = message["human"]["via"] == "resume" && ask(message, request),
      do: agent |> Agent.resume(halt, answer) |> finish(agent, message),
      else: %{
        status: "pending",
        request: request,
        saved: if(message["save"], do: Agent.save(halt))
      }
  end
end
