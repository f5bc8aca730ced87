//! The kinds of table and their columns.

/// A kind of table. Each has a name column, then maybe a second column, then maybe a number
/// or a language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// `item`, `label`, optional `value`
    Labels,
    /// `query`, `item`, optional `weight`
    Graph,
    /// `item`, `text`
    Texts,
    /// `item`, `label`, optional `score`
    Scores,
    /// `label`, `name`, optional `language`
    Names,
    /// `label`, `parent`
    Parents,
    /// `item`, or an item a line
    Items,
    /// `label`, optional `verdict`, or a label a line
    Drop,
    /// `item`, `vector`, or a row of numbers for each item
    Features,
    /// `label`, `vector`, or a row of numbers for each label
    LabelFeatures,
}

/// A column's own name, then the others that it usually goes by.
pub(crate) type Column = &'static [&'static str];
pub(crate) const ITEM: Column = &["item", "url", "page", "id", "item_id", "document_id"];
pub(crate) const LABEL: Column = &["label", "tag", "category", "subject"];
pub(crate) const VECTOR: Column = &["vector", "embedding"];
/// A column of plain text takes these only if none has a singular name.
pub(crate) const LABEL_LISTS: Column = &["labels", "tags", "categories", "subjects"];
/// The columns that a tagged table gains.
pub(crate) const PREDICTED: &str = "predicted";
pub(crate) const PROBABILITIES: &str = "probabilities";

/// The column that tells emitted labels from those for review.
pub(crate) const ACTION: &str = "action";

/// Whether a row with this action is only a label for a reviewer to look at.
pub(crate) fn is_for_review(action: &str) -> bool {
    is_among(action, &["review"])
}

/// Whether a column's name is one of these.
pub(crate) fn is_among(name: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(name.trim()))
}

/// Whether a column's name promises several values in a cell.
pub(crate) fn is_plural(name: &str) -> bool {
    let name = name.trim().to_lowercase();
    name.ends_with('s') && !name.ends_with("ss") && !name.ends_with("us")
}

/// Whether a column is the index that pandas writes, or has no name at all.
pub(crate) fn is_index(name: &str) -> bool {
    is_among(name, &["", "index"]) || name.starts_with("Unnamed: ") || name.starts_with("__index_level_")
}

/// For each of a table's columns, its place among a file's.
pub(crate) type Places = [Option<usize>; 3];

impl Table {
    pub(crate) const ALL: [Table; 10] = [
        Self::Labels,
        Self::Graph,
        Self::Texts,
        Self::Scores,
        Self::Names,
        Self::Parents,
        Self::Items,
        Self::Drop,
        Self::Features,
        Self::LabelFeatures,
    ];

    /// Its name, its columns, and how many of them a file must have.
    pub(crate) fn shape(self) -> (&'static str, &'static [Column], usize) {
        match self {
            Self::Labels => ("labels", &[ITEM, LABEL, &["value", "decision", "weight"]], 2),
            Self::Graph => ("graph", &[&["query"], ITEM, &["weight", "clicks", "count"]], 2),
            Self::Texts => ("texts", &[ITEM, &["text"]], 2),
            Self::Scores => {
                ("scores", &[ITEM, LABEL, &["score", "probability", "prob", "proba", "confidence"]], 2)
            }
            Self::Names => ("names", &[LABEL, &["name"], &["language", "lang"]], 2),
            Self::Parents => ("parents", &[LABEL, &["parent"]], 2),
            Self::Features => ("features", &[ITEM, VECTOR], 2),
            Self::LabelFeatures => ("label_features", &[LABEL, VECTOR], 2),
            Self::Items => ("items", &[ITEM], 1),
            Self::Drop => ("drop", &[&["label"], &["verdict"]], 1),
        }
    }

    /// The kind of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|table| table.name() == name)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.shape().0
    }

    /// The name of one of its columns.
    pub fn column(self, index: usize) -> &'static str {
        self.shape().1[index][0]
    }

    /// Whether one of its first two columns holds labels.
    #[inline]
    pub(crate) fn has_labels_in(self, column: usize) -> bool {
        matches!(
            (self, column),
            (Self::Labels | Self::Scores, 1)
                | (Self::Names | Self::Drop | Self::LabelFeatures, 0)
                | (Self::Parents, _)
        )
    }

    /// Whether its second column holds vectors.
    pub(crate) fn has_vectors(self) -> bool {
        matches!(self, Self::Features | Self::LabelFeatures)
    }

    /// Whether a file may be a bare list of names.
    pub(crate) fn may_be_bare(self) -> bool {
        matches!(self, Self::Items | Self::Drop)
    }
}
