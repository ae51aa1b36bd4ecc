//! Seeded damage to JSON text.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

/// Copies of `text` with one to three of its values, or of its bytes, changed.
pub fn copies(text: &str, count: u64) -> impl Iterator<Item = String> {
    let sound: Value = serde_json::from_str(text).unwrap();
    let mut places = Vec::new();
    list_places(&sound, String::new(), &mut places);
    (0..count).map(move |case| {
        let rng = &mut tipoff_core::stream(0, case);
        let edits = *[1, 1, 2, 3].choose(rng).unwrap();
        if case % 4 == 0 {
            let mut bytes = text.as_bytes().to_vec();
            (0..edits).for_each(|_| change_bytes(&mut bytes, rng));
            return String::from_utf8_lossy(&bytes).into_owned();
        }
        let mut json = sound.clone();
        for _ in 0..edits {
            let donor = sound.pointer(places.choose(rng).unwrap()).unwrap();
            if let Some(value) = json.pointer_mut(places.choose(rng).unwrap()) {
                change_value(value, donor, rng);
            }
        }
        json.to_string()
    })
}

fn list_places(json: &Value, place: String, all: &mut Vec<String>) {
    let mut below =
        |key: &dyn std::fmt::Display, part| list_places(part, format!("{place}/{key}"), all);
    match json {
        Value::Object(fields) => fields.iter().for_each(|(key, part)| below(key, part)),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, part)| below(&at, part)),
        _ => {}
    }
    all.push(place);
}

/// Mostly keeps the type, so that the damage gets past the parser. Small whole numbers make the
/// cycles and shared children in a tree.
fn change_value(value: &mut Value, donor: &Value, rng: &mut tipoff_core::Stream) {
    let whole =
        [0, 1, 2, 3, 4, 5, 6, 129, 1 << 20, (1 << 31) - 1, (1 << 32) - 1, 1 << 62, u64::MAX];
    let real = [0.0, -1.0, 0.5, 5e-324, 1e-300, 3e38, -3e38, 1e100, -1e100, f64::MAX, f64::MIN];
    let (whole, real) = (*whole.choose(rng).unwrap(), *real.choose(rng).unwrap());
    match (&mut *value, rng.random_range(0..10)) {
        (_, 0) => *value = donor.clone(),
        (_, 1) => {
            *value = [json!(null), json!(-1), json!([]), json!("")].choose(rng).unwrap().clone()
        }
        (Value::Number(number), _) if number.is_f64() => *value = real.into(),
        (Value::Number(_), _) => *value = whole.into(),
        // XGBoost keeps numbers as text.
        (Value::String(text), 2..7) => *text = whole.to_string(),
        (Value::String(text), _) => {
            *text = ["NaN", "inf", "-1", "[1E38]"].choose(rng).unwrap().to_string()
        }
        (Value::Bool(truth), _) => *truth ^= true,
        (Value::Array(items), kind) if !items.is_empty() => {
            let at = rng.random_range(0..items.len());
            match kind {
                2..4 => drop(items.remove(at)),
                4..6 => items.push(items[at].clone()),
                6..8 => items.swap(0, at),
                _ => items.truncate(at),
            }
        }
        (Value::Object(fields), _) => fields.retain(|_, _| rng.random_bool(0.8)),
        _ => *value = real.into(),
    }
}

fn change_bytes(bytes: &mut Vec<u8>, rng: &mut tipoff_core::Stream) {
    let at = rng.random_range(0..=bytes.len());
    let end = bytes.len().min(at + rng.random_range(1..20));
    match rng.random_range(0..6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, vec![b'['; 10_000])),
        3 => bytes.insert(at, rng.random()),
        _ => bytes.insert(at, *b"0123456789-e".choose(rng).unwrap()),
    }
}
