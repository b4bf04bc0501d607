//! The adapter for typesafe-jev.

mod pipe;

use std::time::Duration;

use pipe::{Failure, Outcome, text, value};
use serde_json::{Value, json};
use typesafe_jev::{Client, Config, Error};

fn hello(_: &Value) -> Outcome {
    Ok(json!({
        "protocol": 1,
        "sdk": {"name": "typesafe-jev", "version": env!("SDK_VERSION")},
        "runtime": "Rust",
        "capabilities": ["wire", "structured", "scenarios", "reuse"],
        "options": {
            "baseUrl": "base_url",
            "model": "model",
            "timeout": "timeout",
            "retries": "max_retries",
            "transport": "with_transport",
        },
        "whole_url": true,
    }))
}

fn client(spec: &Value) -> Outcome<Client> {
    let mut config = Config {
        base_url: text(&spec["base_url"])?.into(),
        model: text(&spec["model"])?.into(),
        ..Config::default()
    };
    if let Some(seconds) = spec["timeout"].as_f64() {
        config.timeout = Duration::from_secs_f64(seconds);
    }
    if let Some(retries) = spec["retries"].as_u64() {
        config.max_retries = retries as u32;
    }
    let mut client = Client::new(&pipe::api_key(spec)?, config).map_err(own)?;
    if spec["verbose"] == true {
        client.set_debug_reporter(|line| eprintln!("{line}"));
    }
    Ok(client)
}

fn evaluate(message: &Value) -> Outcome {
    let client = pipe::kept(&message["classifier"], client)?;
    let state: Value = value(&message["state"])?;
    Ok(json!(client.ask(&state, &value(&message["questions"])?).map_err(own)?))
}

/// Its errors hold only text, with no status.
fn own(error: Error) -> Failure {
    Failure::sdk(&error, None)
}

fn main() -> std::io::Result<()> {
    pipe::serve(&[("hello", hello), ("evaluate", evaluate)])
}
