//! Generated recipes with six labels, to be saved in many ways.

use crate::sandbox::{Sandbox, rows};

pub const LABELS: [&str; 6] = ["bread", "cake", "fish", "rice", "soup", "tea"];
const WORDS: [&str; 6] = ["dough", "sponge", "trout", "grain", "ladle", "kettle"];
pub const RECIPES: usize = 90;
/// A fit that holds nothing out, for tests of what is read.
pub const QUICK: &str = "--rule none --sources tree --top 2";

pub struct Recipe {
    pub id: usize,
    pub title: String,
    pub body: String,
    pub shop: &'static str,
    pub labels: Vec<&'static str>,
}

impl Recipe {
    /// Whether one table leaves its labels out.
    pub fn is_unknown(&self) -> bool {
        self.id.is_multiple_of(5)
    }

    /// Its cell in the target of one table.
    pub fn known(&self) -> &[&'static str] {
        if self.is_unknown() { &[] } else { &self.labels }
    }
}

pub fn recipes() -> impl Iterator<Item = Recipe> {
    (0..RECIPES).map(|row| {
        let mut kinds = vec![row % 6, row / 6 % 6];
        kinds.sort_unstable();
        kinds.dedup();
        let words: Vec<&str> = kinds.iter().map(|&kind| WORDS[kind]).collect();
        Recipe {
            id: 100 + row,
            title: format!("Dish n{row}"),
            body: format!("Take the {} and wait", words.join(" and the ")),
            shop: ["north", "south", "east", "west"][row % 4],
            labels: kinds.into_iter().map(|kind| LABELS[kind]).collect(),
        }
    })
}

/// A header, and then the lines of each recipe.
pub fn table(header: &str, lines: impl Fn(&Recipe) -> String) -> String {
    format!("{header}\n{}", recipes().map(|recipe| lines(&recipe) + "\n").collect::<String>())
}

/// A sandbox with all the recipes' `labels.tsv` and `texts.tsv`, and `shop.csv` as one table.
pub fn kitchen() -> Sandbox {
    let sandbox = Sandbox::new();
    let pairs = |recipe: &Recipe| {
        recipe.labels.iter().map(|label| format!("{}\t{label}", recipe.id)).collect::<Vec<_>>()
    };
    sandbox.write("labels.tsv", table("item\tlabel", |recipe| pairs(recipe).join("\n")));
    sandbox.write("texts.tsv", table("item\ttext", |recipe| format!("{}\t{}", recipe.id, recipe.body)));
    let row = |recipe: &Recipe| {
        let Recipe { id, title, body, shop, .. } = recipe;
        format!("{id},{body},{title},{shop},{}", recipe.known().join("|"))
    };
    sandbox.write("shop.csv", table("id,body,title,shop,tags", row));
    sandbox
}

/// Each label that a model learns from these arguments, with its number of examples.
#[track_caller]
pub fn learned(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    sandbox.ok(&format!("train {arguments} {QUICK} -o learned.lp"));
    let mut labels: Vec<String> =
        rows(&sandbox.ok("inspect learned.lp --labels")).iter().map(|row| row[..2].join(" ")).collect();
    labels.sort();
    labels
}
