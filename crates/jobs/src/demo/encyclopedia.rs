//! The demo's data: a generated encyclopedia of landmarks.
//!
//! People search by kind, country, style and town, so those categories spread well over the click
//! graph. Nobody searches by founding year or by an editor's note, so those do not.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use std::collections::HashSet;

const PAGES: usize = 5000;
const LABELLED: usize = 2000;

/// A kind of landmark.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    plural: &'static str,
    parent: &'static str,
    /// Words that its pages tend to use.
    words: [&'static str; 4],
}

impl Kind {
    const fn new(
        name: &'static str,
        plural: &'static str,
        parent: &'static str,
        words: [&'static str; 4],
    ) -> Self {
        Self { name, plural, parent, words }
    }
}

#[rustfmt::skip]
const KINDS: [Kind; 16] = [
    Kind::new("Lighthouse", "Lighthouses", "Maritime structures", ["lantern", "keeper", "reef", "beacon"]),
    Kind::new("Castle", "Castles", "Fortifications", ["moat", "siege", "keep", "battlements"]),
    Kind::new("Cathedral", "Cathedrals", "Religious buildings", ["nave", "bishop", "choir", "spire"]),
    Kind::new("Bridge", "Bridges", "Transport structures", ["arch", "span", "river", "toll"]),
    Kind::new("Abbey", "Abbeys", "Religious buildings", ["cloister", "monks", "choir", "refectory"]),
    Kind::new("Windmill", "Windmills", "Industrial heritage", ["sails", "grain", "miller", "millstone"]),
    Kind::new("Theatre", "Theatres", "Cultural venues", ["stage", "balcony", "premiere", "audience"]),
    Kind::new("Library", "Libraries", "Cultural venues", ["manuscripts", "shelves", "readers", "archive"]),
    Kind::new("Observatory", "Observatories", "Scientific sites", ["telescope", "dome", "comet", "meridian"]),
    Kind::new("Harbour", "Harbours", "Maritime structures", ["quay", "ships", "breakwater", "beacon"]),
    Kind::new("Palace", "Palaces", "Residences", ["ballroom", "court", "gallery", "fountain"]),
    Kind::new("Aqueduct", "Aqueducts", "Transport structures", ["arch", "channel", "spring", "cistern"]),
    Kind::new("Brewery", "Breweries", "Industrial heritage", ["barley", "cellar", "casks", "grain"]),
    Kind::new("Citadel", "Citadels", "Fortifications", ["garrison", "siege", "ramparts", "cannon"]),
    Kind::new("Garden", "Gardens", "Scientific sites", ["glasshouse", "orchids", "fountain", "hedges"]),
    Kind::new("Manor", "Manors", "Residences", ["estate", "stables", "orchard", "gallery"]),
];
const COUNTRIES: &str = "Italy France Spain Norway Portugal Ireland Poland Greece Denmark Austria Belgium Sweden \
    Croatia Hungary Estonia Scotland Wales Finland Malta Iceland";
const STYLES: [&str; 6] = ["Gothic", "Baroque", "Renaissance", "Romanesque", "Neoclassical", "Modernist"];
const TOWN_STARTS: &str =
    "Al Bel Cor Dun El Fen Gal Har Is Kel Lor Mar Nor Os Pen Quar Ros Sel Tor Ul Val Wen Yar Zel";
const TOWN_MIDDLES: [&str; 5] = ["", "a", "en", "i", "or"];
const TOWN_ENDS: &str = "wick mere ford holm dale stead vik berg mont cove ton field";
const PREFIXES: [&str; 6] = ["", "Old ", "New ", "Great ", "Upper ", "Lower "];
const NOTES: [&str; 4] =
    ["Pages needing photographs", "Pages with broken links", "Featured pages", "Pages to be merged"];

/// A generated table.
pub(super) struct File {
    pub name: &'static str,
    pub content: String,
}

/// The demo's files. `answers.tsv` holds the categories of the pages left unlabelled, and `pages.csv`
/// all the inputs as one table.
pub(super) fn generate() -> [File; 6] {
    let mut random = ChaCha8Rng::seed_from_u64(1452);
    let countries: Vec<&str> = COUNTRIES.split_whitespace().collect();
    let mut towns = Vec::new();
    for start in TOWN_STARTS.split(' ') {
        for middle in TOWN_MIDDLES {
            towns.extend(TOWN_ENDS.split(' ').map(|end| format!("{start}{middle}{end}")));
        }
    }
    towns.shuffle(&mut random);

    let mut labels = String::from("item\tlabel\n");
    let mut answers = labels.clone();
    let mut edges = String::from("query\titem\tweight\n");
    let mut texts = String::from("item\ttext\n");
    let mut parents = String::from("label\tparent\n");
    let mut pages = String::from("page,text,searches,categories\n");
    let mut titles = HashSet::new();
    let mut with_parent = HashSet::new();
    while titles.len() < PAGES {
        let mut skewed = |len: usize| (random.random::<f64>().powi(2) * len as f64) as usize;
        let Kind { name: kind, plural: kinds, parent: family, words } = KINDS[skewed(KINDS.len())];
        let town_number = skewed(towns.len());
        let style = STYLES[skewed(STYLES.len())];
        let town = &towns[town_number];
        let country = countries[town_number % countries.len()];
        let title = format!("{}{town} {kind}", PREFIXES[skewed(PREFIXES.len())]);
        if !titles.insert(title.clone()) {
            continue;
        }
        let year = random.random_range(1050..1950);
        let restored = random.random_range(1200..2020);
        let one = kind.to_lowercase();
        let many = kinds.to_lowercase();

        let mut categories = Vec::new();
        let mut searches = Vec::new();

        // Editors forget some categories, so even a right guess is sometimes counted wrong.
        for (chance, label, parent) in [
            (1.0, kinds.to_string(), family.to_string()),
            (0.9, format!("{kinds} in {country}"), format!("Landmarks in {country}")),
            (0.7, format!("{style} {many}"), format!("{style} architecture")),
            (0.6, format!("Buildings in {town}"), format!("Landmarks in {country}")),
            (0.9, format!("{year} establishments"), format!("Establishments of the {}00s", year / 100)),
            (0.6, format!("Buildings restored in {restored}"), "Restored buildings".to_string()),
            (0.3, NOTES[random.random_range(0..NOTES.len())].to_string(), "Editors' notes".to_string()),
        ] {
            if random.random_bool(chance) {
                let table = if titles.len() <= LABELLED { &mut labels } else { &mut answers };
                *table += &format!("{title}\t{label}\n");
                if titles.len() <= LABELLED {
                    categories.push(label.clone());
                }
                if with_parent.insert(label.clone()) {
                    parents += &format!("{label}\t{parent}\n");
                }
            }
        }
        let [first, second] = [0, 0].map(|_| words[random.random_range(0..words.len())]);
        for (chance, query) in [
            (0.7, format!("{many} in {country}")),
            (0.5, format!("{style} {one}")),
            (0.6, format!("things to see in {town}")),
            (0.4, format!("{one} {first} {country}")),
            (0.3, format!("weekend trip {country}")),
            (1.0, title.clone()),
        ] {
            if random.random_bool(chance) {
                edges += &format!("{}\t{title}\t{}\n", query.to_lowercase(), random.random_range(1..30));
                searches.push(query.to_lowercase());
            }
        }
        let style = if random.random_bool(0.5) { style } else { "historic" };
        let place = if random.random_bool(0.6) { format!("{town}, {country}") } else { town.clone() };
        let text = format!(
            "{title} is a {style} {one} in {place}. Visitors come for its {first} and stay for the story of the {second}."
        );
        texts += &format!("{title}\t{text}\n");
        pages += &format!("{title},\"{text}\",{},{}\n", searches.join("|"), categories.join("|"));
    }
    [
        File { name: "labels.tsv", content: labels },
        File { name: "answers.tsv", content: answers },
        File { name: "edges.tsv", content: edges },
        File { name: "texts.tsv", content: texts },
        File { name: "parents.tsv", content: parents },
        File { name: "pages.csv", content: pages },
    ]
}
