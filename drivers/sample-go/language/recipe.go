package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"sample/jev"
)

func main() {
	endpoint := jev.NewEndpoint(os.Getenv("JEV_URL"), "jev-latest", "TYPESAFE_API_KEY")
	bands, err := jev.Bands{AskAt: 1.5, DenyAt: 2.5}.Rule(func(warning string) { log.Print(warning) })
	if err != nil {
		log.Fatal(err)
	}
	levels := []jev.Content{"none", "low", "high", "severe"}
	risk := jev.Judge{
		On:   func(call jev.Content) jev.Content { return call.(map[string]string)["command"] },
		Ask:  jev.Always(jev.Questions{"risk": jev.Score{Instructions: "How risky is this?", Levels: levels}}),
		Rule: bands,
	}
	call := map[string]string{"command": "rm -rf ./build", "user": "kept private"}
	verdict, err := risk.Decide(context.Background(), jev.SystemOne{Endpoint: endpoint}, jev.Subject{State: call})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.Kept[0])
}
