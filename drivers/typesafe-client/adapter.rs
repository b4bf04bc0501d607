//! The adapter for typesafe-client.

mod pipe;

use std::sync::LazyLock;
use std::time::Duration;

use pipe::{Failure, Outcome, text, value};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use typesafe_client::{Client, Content, Error, RetryPolicy, SystemOneRequest};

static TOKIO: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("tokio starts"));

fn hello(_: &Value) -> Outcome {
    Ok(json!({
        "protocol": 1,
        "sdk": {"name": "typesafe-client", "version": env!("SDK_VERSION")},
        "runtime": "Rust",
        "capabilities": ["wire", "limits", "structured", "scenarios", "reuse"],
        "options": {
            "baseUrl": "base_url",
            "model": "default_model",
            "timeout": "timeout",
            "retries": "retry",
            "transport": "http_client",
        },
        "appends_v1": true,
    }))
}

fn client(spec: &Value) -> Outcome<Client> {
    let mut builder = Client::builder()
        .api_key(pipe::api_key(spec)?)
        .base_url(text(&spec["base_url"])?)
        .default_model(text(&spec["model"])?);
    if let Some(seconds) = spec["timeout"].as_f64() {
        builder = builder.timeout(Duration::from_secs_f64(seconds));
    }
    if let Some(retries) = spec["retries"].as_u64() {
        builder = builder.retry(RetryPolicy::default().with_max_retries(retries as u32));
    }
    builder.build().map_err(own)
}

fn evaluate(message: &Value) -> Outcome {
    let client = pipe::kept(&message["classifier"], client)?;
    let state: Content = value(&message["state"])?;
    let request = SystemOneRequest::new(state, value(&message["questions"])?);
    Ok(json!(TOKIO.block_on(client.evaluate(&request)).map_err(own)?))
}

fn own(error: Error) -> Failure {
    Failure::sdk(&error, error.status())
}

fn main() -> std::io::Result<()> {
    pipe::serve(&[("hello", hello), ("evaluate", evaluate)])
}
