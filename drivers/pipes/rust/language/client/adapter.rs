//! The adapter for a Jev client. It only translates: it sorts, checks and retries nothing.

mod pipe;

use pipe::{Failure, Outcome, text, value};
use serde_json::{Value, json};

fn hello(_: &Value) -> Outcome {
    // YOUR SDK: name it. Add "wire.retries" and "wire.timeouts" if it has them.
    Ok(json!({
        "protocol": 1,
        "sdk": {"name": "your-sdk", "version": "0"},
        "runtime": "Rust",
        "capabilities": ["wire.requests", "scenarios", "reuse"],
    }))
}

fn client(spec: &Value) -> Outcome<()> {
    let (_base_url, _model) = (text(&spec["base_url"])?, text(&spec["model"])?);
    let _api_key = pipe::api_key(spec)?;
    // YOUR SDK: build its client, with spec["retries"] and spec["timeout"] (seconds) where given.
    Err(Failure::adapter("adapter.rs does not call an SDK yet"))
}

fn evaluate(message: &Value) -> Outcome {
    let _client = pipe::kept(&message["classifier"], client)?;
    let _state: Value = value(&message["state"])?;
    let _questions: Value = value(&message["questions"])?;
    // YOUR SDK: call it, and return its Decision in the shape of a System One reply.
    // Pass its errors on with `.map_err(|error| Failure::sdk(&error, status))?`.
    Err(Failure::adapter("adapter.rs does not call an SDK yet"))
}

fn main() -> std::io::Result<()> {
    pipe::serve(&[("hello", hello), ("evaluate", evaluate)])
}
