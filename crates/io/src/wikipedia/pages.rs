//! What is known of a wiki's articles and categories, by title and by id.

use super::skip::Skip;
use labelprune_core::store::NameTable;
use std::collections::HashMap;

/// A chain of redirects longer than this is taken for a loop.
const HOPS: usize = 32;

/// The namespaces that matter.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Article,
    Category,
}

impl Space {
    pub fn of(namespace: i64) -> Option<Self> {
        match namespace {
            0 => Some(Self::Article),
            14 => Some(Self::Category),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// Only referred to: no dump has shown the page itself.
    Unseen,
    Content,
    Hidden,
    /// A redirect, with its target if that is known and in the same namespace.
    Redirect(Option<u32>),
}

/// A page: its namespace, and its number there.
pub type Page = (Space, u32);

#[derive(Default)]
pub struct Pages {
    titles: [NameTable; 2],
    states: [Vec<State>; 2],
    pub by_id: HashMap<u64, Page>,
    /// The categories among the rows of `linktarget`.
    pub by_target_id: HashMap<u64, Page>,
}

impl Pages {
    pub fn enter(&mut self, space: Space, title: &str) -> Page {
        let (titles, states) = (&mut self.titles[space as usize], &mut self.states[space as usize]);
        let number = titles.intern(title);
        states.resize(titles.list().len(), State::Unseen);
        (space, number)
    }

    /// Enters a page that a dump holds. Returns whether it is the first to.
    pub fn add(&mut self, id: u64, space: Space, title: &str, state: State) -> bool {
        let page = self.enter(space, title);
        self.by_id.insert(id, page);
        let is_new = self.state(page) == State::Unseen;
        self.set(page, state);
        is_new
    }

    pub fn set(&mut self, (space, number): Page, state: State) {
        self.states[space as usize][number as usize] = state;
    }

    pub fn state(&self, (space, number): Page) -> State {
        self.states[space as usize][number as usize]
    }

    pub fn title(&self, (space, number): Page) -> &str {
        self.titles[space as usize].list().get(number as usize)
    }

    pub fn find(&self, space: Space, title: &str) -> Option<Page> {
        Some((space, self.titles[space as usize].find(title)?))
    }

    /// The page that redirects lead to, unless it is hidden.
    pub fn follow(&self, mut page: Page) -> Result<Page, Skip> {
        for _ in 0..HOPS {
            match self.state(page) {
                State::Redirect(target) => page.1 = target.ok_or(Skip::BrokenRedirect)?,
                State::Hidden => return Err(Skip::HiddenCategory),
                State::Unseen | State::Content => return Ok(page),
            }
        }
        Err(Skip::BrokenRedirect)
    }

    /// The title that `title` leads to, which is itself if no dump has shown it.
    pub fn resolve<'a>(&'a self, space: Space, title: &'a str) -> Result<&'a str, Skip> {
        self.find(space, title).map_or(Ok(title), |page| Ok(self.title(self.follow(page)?)))
    }
}
