//! A vocabulary as it is read, whatever its format. Its ids are its own, in the order of first mention.

use labelprune_core::labels::{LabelName, NamesBuilder};
use labelprune_core::store::NameTable;

/// The most keys that a vocabulary may mention.
const KEY_LIMIT: usize = 50_000_000;
/// The most names that it may give.
const NAME_LIMIT: usize = 500_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Relation {
    Broader,
    Related,
    ReplacedBy,
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub relation: Relation,
    pub from: u32,
    pub to: u32,
}

/// What a vocabulary makes of something that it mentions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Standing {
    /// Whether it is one of its concepts, and so a label.
    pub is_listed: bool,
    pub is_deprecated: bool,
}

#[derive(Default)]
pub(crate) struct Concepts {
    keys: NameTable,
    /// The standing of each key.
    pub standings: Vec<Standing>,
    pub names: NamesBuilder,
    pub links: Vec<Link>,
}

impl Concepts {
    /// The number of keys, listed or not.
    pub fn len(&self) -> usize {
        self.standings.len()
    }

    pub fn key(&self, id: u32) -> &str {
        self.keys.list().get(id as usize)
    }

    /// The id of a key, which is added if it is new.
    pub fn id(&mut self, key: &str) -> Result<u32, String> {
        let id = self.keys.intern(key);
        self.standings.resize(self.keys.list().len(), Standing::default());
        if self.len() > KEY_LIMIT {
            return Err(format!("it has more than the limit of {KEY_LIMIT} concepts; give a part of it"));
        }
        Ok(id)
    }

    pub fn add_name(&mut self, name: LabelName) -> Result<(), String> {
        if self.names.iter().len() == NAME_LIMIT {
            return Err(format!("it has more than the limit of {NAME_LIMIT} names; give fewer languages"));
        }
        self.names.push(name);
        Ok(())
    }

    /// The links of one kind between two different concepts that it lists.
    pub fn links_of(&self, relation: Relation) -> impl Iterator<Item = Link> {
        let is_listed = |id: u32| self.standings[id as usize].is_listed;
        self.links.iter().copied().filter(move |link| {
            link.relation == relation && link.from != link.to && is_listed(link.from) && is_listed(link.to)
        })
    }
}
