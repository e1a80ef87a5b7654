//! The page's own state, as links and drafts carry it.

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::sort::Sorted;

/// Texts by key. It is stored as a map in order of key, so that one state has one link.
// A `BTreeMap` would do, for 9 KB more of download.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ViewState(Vec<(String, String)>);

impl ViewState {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().rfind(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    /// `None` removes the key.
    pub fn set(&mut self, key: &str, value: Option<&str>) {
        self.0.retain(|(known, _)| known != key);
        let place = self.0.partition_point(|(known, _)| known.as_str() < key);
        if let Some(value) = value {
            self.0.insert(place, (key.to_owned(), value.to_owned()));
        }
    }
}

impl Serialize for ViewState {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de> Deserialize<'de> for ViewState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries)
    }
}

struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = ViewState;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ViewState, A::Error> {
        let mut entries: Vec<(String, String)> = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        entries.order_by(|one, other| one.0.cmp(&other.0));
        Ok(ViewState(entries))
    }
}

#[cfg(test)]
mod tests {
    use super::ViewState;

    #[test]
    fn is_a_map_in_order_of_key_however_it_was_made() {
        let mut view = ViewState::default();
        for (key, value) in [("b", Some("0")), ("c", Some("3")), ("a", Some("1")), ("b", Some("2")), ("c", None)] {
            view.set(key, value);
        }
        assert_eq!((view.get("b"), view.get("c")), (Some("2"), None));
        assert_eq!(serde_json::to_string(&view).unwrap(), r#"{"a":"1","b":"2"}"#);
        assert_eq!(serde_json::from_str::<ViewState>(r#"{"b":"2","a":"1"}"#).unwrap(), view);
    }
}
