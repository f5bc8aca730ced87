//! The reasons for which an import leaves something out.

use serde::Serialize;

/// Why something was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`text` says what each is")]
pub enum Skip {
    OtherNamespace,
    Redirect,
    OtherMember,
    HiddenCategory,
    UnknownTarget,
    BrokenRedirect,
    MissingArticle,
    ExternalClick,
}

impl Skip {
    /// What is counted.
    pub fn text(self) -> &'static str {
        match self {
            Self::OtherNamespace => "pages that are neither articles nor categories",
            Self::Redirect => "redirect pages",
            Self::OtherMember => "memberships of redirects, hidden categories, and other or unknown pages",
            Self::HiddenCategory => "memberships in hidden categories",
            Self::UnknownTarget => "memberships whose category is not in linktarget",
            Self::BrokenRedirect => {
                "links to redirects that loop, leave the namespace or have no known target"
            }
            Self::MissingArticle => "links to articles that the dumps lack",
            Self::ExternalClick => "clickstream rows that come from outside the wiki",
        }
    }
}
