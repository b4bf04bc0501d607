import os

from jevjudge import Score, bands, create_classifier, judge

classifier = create_classifier(base_url=os.environ["JEV_URL"], api_key_env="TYPESAFE_API_KEY")
risk = judge(
    on=lambda call: call["command"],
    ask={"risk": Score("How risky is this?", ["none", "low", "high", "severe"])},
    rule=bands(ask_at=1.5, deny_at=2.5),
)
verdict = risk.rule(classifier, {"command": "rm -rf ./build", "user": "kept private"})
print(verdict.kept[0])
