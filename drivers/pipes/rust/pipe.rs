//! The adapter protocol for any Rust client. Nothing here needs changing.
//!
//! `serve` reads the messages and calls the adapter's operations. It keeps objects between
//! messages, overlaps the messages that are sent together, and reports each error and panic.
//! It needs serde, and serde_json with the features `preserve_order` and `unbounded_depth`.
#![allow(dead_code)] // No adapter uses all of it.

use std::any::{Any, type_name};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Number, Value, json};

pub type Outcome<T = Value> = Result<T, Failure>;
pub type Operation = fn(&Value) -> Outcome;

/// An operation's error, in the protocol's form.
pub struct Failure(Value);

impl Failure {
    /// The SDK's own error, with the HTTP status if a caller can read one from it.
    pub fn sdk<E: Error>(error: &E, status: Option<u16>) -> Self {
        let mut detail = format!("{error:?}");
        let mut cause = error.source();
        while let Some(inner) = cause {
            detail += &format!("\ncaused by: {inner}");
            cause = inner.source();
        }
        Self(json!({
            "kind": "sdk",
            "type": type_name::<E>(),
            "message": error.to_string(),
            "detail": detail,
            "status": status,
        }))
    }

    /// The adapter's own bug, or something that it cannot do.
    pub fn adapter(why: impl ToString) -> Self {
        Self::plain("adapter", why)
    }

    /// The SDK's types cannot hold an awkward input.
    pub fn unrepresentable(why: impl ToString) -> Self {
        Self::plain("unrepresentable", why)
    }

    fn plain(kind: &str, why: impl ToString) -> Self {
        Self(json!({"kind": kind, "message": why.to_string()}))
    }
}

/// Host data, from the protocol's form, as `Value` or any of the SDK's types that serde can fill.
pub fn value<T: DeserializeOwned>(encoded: &Value) -> Outcome<T> {
    serde_json::from_value(decoded(encoded)?).map_err(Failure::unrepresentable)
}

fn decoded(encoded: &Value) -> Outcome {
    if let Some(items) = encoded.as_array() {
        return items.iter().map(decoded).collect();
    }
    let Some((kind, content)) = encoded.as_object().and_then(|tagged| tagged.iter().next()) else {
        return Ok(encoded.clone());
    };
    match kind.as_str() {
        "map" => (content.as_array().into_iter().flatten())
            .map(|pair| Ok((value::<String>(&pair[0])?, decoded(&pair[1])?)))
            .collect(),
        "symbol" => Ok(content.clone()),
        "int" => text(content)?.parse().map_err(Failure::adapter),
        "float" => {
            // The standard library's parser is exact, and serde_json's is not by default.
            let float = text(content)?.parse().map_err(Failure::adapter)?;
            let number = Number::from_f64(float).map(Value::Number);
            number.ok_or_else(|| Failure::unrepresentable("serde_json has no NaN or infinity"))
        }
        "utf16" => {
            let units = Vec::<u16>::deserialize(content).map_err(Failure::adapter)?;
            let string = String::from_utf16(&units).map(Value::String);
            string.map_err(|_| Failure::unrepresentable("a Rust string holds no lone surrogate"))
        }
        other => Err(Failure::adapter(format!("a value of the unknown kind {other}"))),
    }
}

/// A member of a message that must be a string.
pub fn text(member: &Value) -> Outcome<&str> {
    member.as_str().ok_or_else(|| Failure::adapter(format!("{member} is no string")))
}

/// The key in the variable that a classifier's options name. Empty if that is not set.
pub fn api_key(spec: &Value) -> Outcome<String> {
    Ok(std::env::var(text(&spec["api_key_env"])?).unwrap_or_default())
}

type Memory = BTreeMap<String, Arc<dyn Any + Send + Sync>>;

fn memory() -> MutexGuard<'static, Memory> {
    static MEMORY: Mutex<Memory> = Mutex::new(BTreeMap::new());
    MEMORY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The object that `spec` describes: a new one, unless the spec names one to `keep`.
pub fn kept<T: Any + Send + Sync>(
    spec: &Value,
    build: impl FnOnce(&Value) -> Outcome<T>,
) -> Outcome<Arc<T>> {
    let Some(name) = spec["keep"].as_str() else {
        return build(spec).map(Arc::new);
    };
    let mut memory = memory();
    if !memory.contains_key(name) {
        memory.insert(name.to_owned(), Arc::new(build(spec)?));
    }
    let found = memory[name].clone().downcast();
    found.map_err(|_| Failure::adapter(format!("{name} was kept as another type")))
}

thread_local! {
    static PANICKED_IN_ADAPTER: Cell<bool> = const { Cell::new(false) };
}

/// Answers messages until the input ends.
#[track_caller]
pub fn serve(operations: &[(&str, Operation)]) -> io::Result<()> {
    let adapter_files = [file!(), panic::Location::caller().file()];
    panic::set_hook(Box::new(move |info| {
        let file = info.location().map_or("", |place| place.file());
        PANICKED_IN_ADAPTER.set(adapter_files.contains(&file));
        eprintln!("{info}");
    }));
    let mut replies = take_stdout()?;
    let mut scenario = Value::Null;
    for line in io::stdin().lock().lines() {
        let message = parsed(&line?)?;
        if message["scenario"] != scenario {
            scenario = message["scenario"].clone();
            memory().clear();
        }
        let mut reply = ending_of(operations, &message);
        reply["id"] = message["id"].clone();
        replies.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}

/// From here on, whatever the SDK prints goes to stderr, and cannot spoil a reply.
fn take_stdout() -> io::Result<File> {
    unsafe extern "C" {
        safe fn dup2(from: i32, to: i32) -> i32;
    }
    let replies = io::stdout().as_fd().try_clone_to_owned()?;
    dup2(2, 1);
    Ok(replies.into())
}

fn parsed(line: &str) -> serde_json::Result<Value> {
    // The protocol's form of a map is three levels deep for each of the host's.
    let mut parser = serde_json::Deserializer::from_str(line);
    parser.disable_recursion_limit();
    Value::deserialize(&mut parser)
}

fn ending_of(operations: &[(&str, Operation)], message: &Value) -> Value {
    let caught = panic::catch_unwind(AssertUnwindSafe(|| outcome_of(operations, message)));
    match caught.unwrap_or_else(|payload| Err(panic_as_failure(&*payload))) {
        Ok(ok) => json!({"ok": ok}),
        Err(Failure(error)) => json!({"error": error}),
    }
}

fn outcome_of(operations: &[(&str, Operation)], message: &Value) -> Outcome {
    let op = text(&message["op"])?;
    if op == "together" {
        return Ok(json!({"replies": together(operations, &message["messages"])}));
    }
    match operations.iter().find(|(name, _)| *name == op) {
        Some((_, operation)) => operation(message),
        None => Err(Failure::adapter(format!("this adapter has no operation {op}"))),
    }
}

fn together(operations: &[(&str, Operation)], messages: &Value) -> Vec<Value> {
    thread::scope(|scope| {
        let started: Vec<_> = (messages.as_array().into_iter().flatten())
            .map(|message| scope.spawn(|| ending_of(operations, message)))
            .collect();
        started.into_iter().map(|each| each.join().expect("ending_of catches panics")).collect()
    })
}

/// A panic in the adapter's own lines is the adapter's bug. Any other is the SDK's.
fn panic_as_failure(payload: &(dyn Any + Send)) -> Failure {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    Failure::plain(if PANICKED_IN_ADAPTER.get() { "adapter" } else { "stray" }, message)
}
